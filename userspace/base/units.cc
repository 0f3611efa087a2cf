#include "base/units.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace picket {

absl::StatusOr<absl::Duration> ParseDuration(absl::string_view text) {
  const std::string compact = absl::StrReplaceAll(text, {{" ", ""}});
  absl::string_view number = compact;
  uint32_t days = 0;
  if (absl::ConsumeSuffix(&number, "d") && absl::SimpleAtoi(number, &days)) {
    return absl::Hours(24) * days;
  }
  absl::Duration duration;
  if (absl::ParseDuration(compact, &duration) && duration >= absl::ZeroDuration() &&
      duration != absl::InfiniteDuration()) {
    return duration;
  }
  return Invalid("`", text,
                 "` is not a duration; give a number and a unit, as in 30s, 5m, 2h or 1d");
}

absl::StatusOr<uint64_t> ParseSize(absl::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text.substr(digits)));
  uint64_t number = 0;
  if (absl::SimpleAtoi(text.substr(0, digits), &number) && number < (uint64_t{1} << 33)) {
    if (unit.empty() || unit == "b") return number;
    for (const std::string prefix : {"k", "m", "g"}) {
      number *= 1024;
      if (unit == prefix || unit == prefix + "b" || unit == prefix + "ib") return number;
    }
  }
  return Invalid("`", text,
                 "` is not a size; give a whole number and a unit, as in 64KiB or 16MiB");
}

std::string FormatSize(uint64_t bytes) {
  if (bytes >= kMiB && bytes % kMiB == 0) return absl::StrCat(bytes / kMiB, " MiB");
  if (bytes >= kKiB && bytes % kKiB == 0) return absl::StrCat(bytes / kKiB, " KiB");
  return absl::StrCat(bytes, " bytes");
}

std::string FormatTime(absl::Time time) {
  // Every event is stamped, and most share their second with the one before.
  thread_local int64_t last_second = INT64_MIN;
  thread_local std::string prefix;
  const int64_t second = absl::ToUnixSeconds(time);
  if (second != last_second || prefix.empty()) {
    prefix = absl::FormatTime("%E4Y-%m-%dT%H:%M:%S.", time, absl::UTCTimeZone());
    last_second = second;
  }
  const int64_t micros = absl::ToInt64Microseconds(time - absl::FromUnixSeconds(second));
  return absl::StrCat(prefix, absl::Dec(micros, absl::kZeroPad6), "Z");
}

}  // namespace picket

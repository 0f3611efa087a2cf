#include "schema/time_parser.h"

#include "absl/strings/strip.h"

namespace picket {
namespace {

constexpr size_t kMinuteLength = sizeof "2027-01-31T12:00:" - 1;

// Reads "07Z" or "07.250Z".
std::optional<absl::Duration> ParseUtcSeconds(absl::string_view text) {
  if (!absl::ConsumeSuffix(&text, "Z") || text.size() < 2 || text.size() == 3 || text.size() > 12 ||
      text[0] > '5') {
    return std::nullopt;
  }
  int64_t nanoseconds = 0;
  for (size_t i = 0; i < 12; ++i) {
    const char byte = i < text.size() ? text[i] : "00.000000000"[i];
    if (i == 2 ? byte != '.' : byte < '0' || byte > '9') return std::nullopt;
    if (i != 2) nanoseconds = nanoseconds * 10 + (byte - '0');
  }
  return absl::Nanoseconds(nanoseconds);
}

}  // namespace

std::optional<absl::Time> TimeParser::Parse(absl::string_view text) {
  const absl::string_view minute_text = text.substr(0, kMinuteLength);
  const auto seconds = ParseUtcSeconds(text.substr(minute_text.size()));
  if (seconds && minute_text == minute_text_) return minute_ + *seconds;
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) || time == absl::InfinitePast() ||
      time == absl::InfiniteFuture()) {
    return std::nullopt;
  }
  if (seconds) {
    minute_text_ = std::string(minute_text);
    minute_ = time - *seconds;
  }
  return time;
}

}  // namespace picket

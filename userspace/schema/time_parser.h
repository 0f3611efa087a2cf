#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace picket {

// Reads RFC 3339 times as Event::Time() does, but quickly when most share their minute with the
// one before.
class TimeParser {
 public:
  std::optional<absl::Time> Parse(absl::string_view text);

 private:
  std::string minute_text_;  // Such as "2027-01-31T12:00:".
  absl::Time minute_;
};

}  // namespace picket

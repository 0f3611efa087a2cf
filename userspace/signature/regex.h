#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace re2 {
class FilteredRE2;
}

namespace picket {

// A regular expression that runs in linear time, and knows what text a match must hold.
class Regex {
 public:
  // A match holds, ignoring ASCII case, at least one text of each clause.
  using Clauses = std::vector<std::vector<std::string>>;

  // What PCRE has and RE2 lacks, such as lookaround, is an Unimplemented error.
  static absl::StatusOr<Regex> Compile(absl::string_view pattern);

  bool Matches(absl::string_view text) const;
  // The leftmost match.
  std::optional<absl::string_view> Find(absl::string_view text) const;
  Clauses RequiredTexts() const;

 private:
  Clauses ClausesOfAtLeast(size_t characters) const;

  std::shared_ptr<const re2::FilteredRE2> filtered_;
  std::vector<std::string> atoms_;
};

}  // namespace picket

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "re2/re2.h"
#include "re2/set.h"

namespace picket {

struct Span {
  size_t start = 0;
  size_t end = 0;
};

// Regular expressions over bytes. One pass finds which of them match; only those run again.
class PatternSet {
 public:
  PatternSet();

  absl::Status Add(const std::string& pattern);
  // Call once, after the last Add().
  absl::Status Compile();

  // The indexes of the patterns that match, in order.
  std::vector<int> Matching(absl::string_view text) const;
  // For every match of every pattern, adds the span of its first group that took part.
  void FindGroups(absl::string_view text, std::vector<Span>* spans) const;

 private:
  RE2::Set set_;
  std::vector<std::unique_ptr<RE2>> patterns_;
};

}  // namespace picket

#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "signature/detection.h"

namespace picket {

// Parses the conditions of one rule. From loosest to tightest: or, and, not, `x of`, brackets.
class ConditionParser {
 public:
  // `selections` are their names, whose text must outlive this.
  ConditionParser(std::vector<absl::string_view> selections, size_t max_depth);

  absl::StatusOr<Condition> Parse(absl::string_view text);

 private:
  absl::StatusOr<Condition> ParseChain(Condition::Kind kind, size_t depth);
  absl::StatusOr<Condition> ParseOperand(size_t depth);
  absl::StatusOr<Condition> ParseQuantified(absl::string_view quantity);
  absl::Status Spend(size_t steps);
  absl::Status Unexpected(absl::string_view wanted) const;

  // Gives the current token, and moves on.
  absl::string_view Take();
  bool TakeIf(absl::string_view word);

  std::vector<absl::string_view> names_;
  absl::flat_hash_map<absl::string_view, size_t> index_;
  size_t max_depth_;
  size_t steps_ = 0;
  absl::string_view token_;  // Empty at the end.
  absl::string_view rest_;
};

}  // namespace picket

#pragma once

#include <memory>
#include <vector>

#include "engine/rule_engine.h"

namespace picket {

// Matches the blocked rules alone, before the feed sees the event, so that each alert on it can say
// what was done. Filters, `accept` and allow rules apply as they do in the feed.
class Blocker {
 public:
  // It may be made on one thread and used on another.
  static absl::StatusOr<std::unique_ptr<Blocker>> Create(
      const std::vector<std::shared_ptr<const Rule>>& blocked, const RuleSet& rules, Redact redact);

  // For each event in an agent's tree, in order.
  bool Blocks(const Event& event);
  // Whether a program should stay held until its exec's event is made.
  bool judges_execs() const { return judges_execs_; }
  void ContinueFrom(Blocker& previous) { engine_->ContinueFrom(*previous.engine_); }

 private:
  Blocker() = default;
  void OnMatch(const RuleMatch& match);

  std::vector<bool> is_blocked_;  // By the engine's index.
  std::unique_ptr<RuleEngine> engine_;
  bool judges_execs_ = false;
  const Event* event_ = nullptr;
  bool matched_ = false;
};

}  // namespace picket

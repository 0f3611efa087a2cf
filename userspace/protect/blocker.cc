#include "protect/blocker.h"

#include <algorithm>

#include "base/status.h"
#include "base/units.h"

namespace picket {
namespace {

constexpr size_t kCorrelationBytes = 4 * kMiB;

}  // namespace

absl::StatusOr<std::unique_ptr<Blocker>> Blocker::Create(
    const std::vector<std::shared_ptr<const Rule>>& blocked, const RuleSet& rules, Redact redact) {
  RuleSet needed{.accept = rules.accept};
  const auto add = [&](const std::shared_ptr<const Rule>& rule) {
    if (std::ranges::count(needed.rules, rule->info.id, [](const auto& r) { return r->info.id; }) ==
        0)
      needed.rules.push_back(rule);
  };
  std::unique_ptr<Blocker> self(new Blocker);
  for (const auto& rule : blocked) std::ranges::for_each(rules.Only(*rule).rules, add);
  for (const auto& rule : needed.rules) self->judges_execs_ |= (rule->source.types & kOnExec) != 0;
  for (const auto& rule : rules.rules) {
    if (rule->allows()) add(rule);
  }
  const auto on_match = [blocker = self.get()](const RuleMatch& match) { blocker->OnMatch(match); };
  ASSIGN_OR_RETURN(self->engine_, RuleEngine::Create(needed, {absl::UnixEpoch(), kCorrelationBytes,
                                                              std::move(redact), on_match}));
  self->is_blocked_.resize(self->engine_->rules().size());
  for (const auto& rule : blocked) self->is_blocked_[*self->engine_->Find(rule->info.id)] = true;
  return self;
}

bool Blocker::Blocks(const Event& event) {
  event_ = &event;
  engine_->Process(event);
  if (event.has_tool_call()) engine_->Process(event.ToolCall(), /*same_exec=*/true);
  return std::exchange(matched_, false);
}

void Blocker::OnMatch(const RuleMatch& match) {
  if (match.suppressed || !is_blocked_[match.rule]) return;
  if (match.event != nullptr) {
    matched_ |= !engine_->rules()[match.rule]->TellsOfWithheld(*event_);
    return;
  }
  // A correlation that ends with the passing of time is not this event's doing.
  const Event& last = match.evidence.back().kept->event;
  matched_ |= last.time() == event_->time() &&
              last.Text(Field::kProcessGuid) == event_->Text(Field::kProcessGuid);
}

}  // namespace picket

#include "engine/dispatcher.h"

#include "schema/event_json.h"
#include "schema/event_reader.h"

namespace picket {
namespace {

constexpr size_t kFoldBytes = 8 * kMiB;
constexpr size_t kFindingBytes = 320;  // Apart from its evidence.

}  // namespace

Dispatcher::Dispatcher(const std::vector<std::shared_ptr<const Rule>>& rules, RateLimit limit,
                       const EngineOptions& options)
    : options_(options), limit_(limit) {
  for (const std::shared_ptr<const Rule>& rule : rules) {
    by_rule_id_.emplace(rule->info.id, rules_.size());
    rules_.push_back({rule, {.rule = {rule, &rule->info}}});
  }
}

void Dispatcher::Report(size_t rule, absl::Time time, CurrentEvent& event) {
  ReportSuppressed(rule, time, event, "");
}

void Dispatcher::ReportSuppressed(size_t rule, absl::Time time, CurrentEvent& event,
                                  std::string by) {
  const Cause cause = by.empty() ? Cause::kMatch : Cause::kSuppressed;
  Dispatch(
      rule, {.cause = cause, .time = time, .suppressed_by = std::move(by)},
      [&]() -> const Event& { return event.Redacted(); },
      [&] { return Evidence{{rules_[rule].rule, event.Kept()}}; },
      [&](const AlertFacts& facts) {
        return BuildAlert(facts, event.raw(), event.Redacted(), event.serial());
      });
}

void Dispatcher::Report(size_t rule, absl::Time time, const Evidence& evidence) {
  Dispatch(
      rule, {.time = time}, [&]() -> const Event& { return evidence.back().kept->event; },
      [&] { return evidence; },
      [&](const AlertFacts& facts) { return BuildAlert(facts, evidence); });
}

void Dispatcher::Dispatch(size_t rule, AlertFacts facts, absl::FunctionRef<const Event&()> redacted,
                          absl::FunctionRef<Evidence()> evidence,
                          absl::FunctionRef<Alert(const AlertFacts&)> build) {
  facts.rule = rules_[rule].rule;
  const absl::Duration window = facts.rule->fold.window;
  const bool is_match = facts.cause == Cause::kMatch;
  if (options_.fold && is_match && window > absl::ZeroDuration()) {
    facts.finding_id = FindingId(*facts.rule, redacted());
    if (const auto open = by_finding_id_.find(facts.finding_id); open != by_finding_id_.end()) {
      Held& held = open->second->second;
      ++held.count;
      finding_bytes_ -= BytesOf(std::exchange(held.latest, evidence()));
      finding_bytes_ += BytesOf(held.latest);
      return KeepToBudget(facts.time);
    }
  }
  // A finding that the limit holds back isn't opened, so it alerts when it next occurs.
  if (Held* flood = Throttle(rule, facts)) {
    ++flood->count;
    flood->latest = evidence();
    flood->suppressed_by = facts.suppressed_by;
    counts(rule).rate_limited += is_match;
    return;
  }
  counts(rule).alerts += is_match;
  if (options_.on_alert) options_.on_alert(build(facts));
  if (facts.finding_id.empty()) return;
  OpenFinding(facts.time + window, {rule, facts.finding_id});
  KeepToBudget(facts.time);
}

Dispatcher::Held* Dispatcher::Throttle(size_t rule, const AlertFacts& facts) {
  if (!options_.fold) return nullptr;
  Allowance& allowance = rules_[rule].allowances[!facts.suppressed_by.empty()];
  // A clock that was set back must not keep the rule silent until it has caught up.
  if (facts.time >= allowance.end || facts.time < allowance.end - 2 * limit_.window) {
    if (allowance.flood) CloseFlood(*allowance.flood, std::min(allowance.end, facts.time));
    allowance = {.end = facts.time + limit_.window};
  }
  if (++allowance.used <= limit_.alerts) return nullptr;
  if (!allowance.flood) allowance.flood = floods_.insert({allowance.end, {rule}});
  return &(*allowance.flood)->second;
}

absl::Time Dispatcher::NextDeadline() const {
  const auto first = [](const Waiting& waiting) {
    return waiting.empty() ? absl::InfiniteFuture() : waiting.begin()->first;
  };
  return std::min(first(floods_), first(findings_));
}

void Dispatcher::CloseNext() {
  const absl::Time end = NextDeadline();
  if (!floods_.empty() && floods_.begin()->first == end) return CloseFlood(floods_.begin(), end);
  const Held held = findings_.begin()->second;
  CloseFinding(findings_.begin());
  Write(held, Cause::kRepeats, end);
  // A condition that still stands is the same finding: its next repeats wait for the next reminder.
  if (held.count > 0)
    OpenFinding(end + rules_[held.rule].rule->fold.window, {held.rule, held.finding_id});
}

void Dispatcher::FlushFindings(absl::Time now) {
  for (auto& [end, held] : findings_) {
    Write(held, Cause::kRepeatsAtStop, now);
    held.count = 0;
    finding_bytes_ -= BytesOf(std::exchange(held.latest, {}));
  }
}

void Dispatcher::FlushFloods(absl::Time now) {
  while (!floods_.empty()) CloseFlood(floods_.begin(), now);
}

std::vector<Finding> Dispatcher::OpenFindings() const {
  std::vector<Finding> findings;
  for (const auto& [end, held] : findings_) {
    findings.push_back({held.finding_id, rules_[held.rule].rule->info.id, end, held.count});
    JsonWriter json(&findings.back().latest_json);
    if (!held.latest.empty()) WriteEvent(held.latest.back().kept->event, json);
  }
  return findings;
}

void Dispatcher::RestoreFindings(const std::vector<Finding>& findings) {
  EventParser parser;
  Event event;
  for (const Finding& finding : findings) {
    const std::optional<size_t> rule = Find(finding.rule_id);
    if (!rule || by_finding_id_.contains(finding.id)) continue;
    Held held{*rule, finding.id};
    if (finding.repeats > 0 && parser.Parse(finding.latest_json, &event).ok()) {
      held.count = finding.repeats;
      held.latest = {{rules_[*rule].rule, Keep(event, 0)}};
    }
    OpenFinding(finding.window_end, std::move(held));
  }
}

void Dispatcher::ContinueFrom(Dispatcher& previous, absl::Time now) {
  previous.FlushFloods(now);
  for (auto& [end, held] : std::exchange(previous.findings_, {})) {
    const std::optional<size_t> rule = Find(previous.rules_[held.rule].rule->info.id);
    if (!rule) {
      previous.Write(held, Cause::kRepeatsAtStop, now);
      continue;
    }
    held.rule = *rule;
    OpenFinding(end, std::move(held));
  }
  previous.by_finding_id_.clear();
  previous.finding_bytes_ = 0;
  for (const Tracked& old : previous.rules_) {
    const std::optional<size_t> rule = Find(old.rule->info.id);
    if (!rule) continue;
    Tracked& tracked = rules_[*rule];
    tracked.allowances = old.allowances;
    tracked.counts = old.counts;
    tracked.counts.rule = {tracked.rule, &tracked.rule->info};
  }
  evictions_ = previous.evictions_;
}

std::optional<size_t> Dispatcher::Find(const std::string& rule_id) const {
  const auto found = by_rule_id_.find(rule_id);
  return found == by_rule_id_.end() ? std::nullopt : std::optional(found->second);
}

void Dispatcher::OpenFinding(absl::Time end, Held held) {
  finding_bytes_ += kFindingBytes + BytesOf(held.latest);
  const auto finding = findings_.insert({end, std::move(held)});
  by_finding_id_[finding->second.finding_id] = finding;
}

void Dispatcher::CloseFinding(Waiting::iterator finding) {
  finding_bytes_ -= kFindingBytes + BytesOf(finding->second.latest);
  by_finding_id_.erase(finding->second.finding_id);
  findings_.erase(finding);
}

// An evicted finding keeps its count, and alerts anew when it next occurs.
void Dispatcher::KeepToBudget(absl::Time now) {
  for (; finding_bytes_ > kFoldBytes; ++evictions_) {
    Write(findings_.begin()->second, Cause::kRepeatsAtStop, now);
    CloseFinding(findings_.begin());
  }
}

void Dispatcher::CloseFlood(Waiting::iterator flood, absl::Time time) {
  const Held held = std::move(floods_.extract(flood).mapped());
  const bool suppressed = !held.suppressed_by.empty();
  rules_[held.rule].allowances[suppressed].flood.reset();
  Write(held, suppressed ? Cause::kSuppressedFlood : Cause::kFlood, time);
}

void Dispatcher::Write(const Held& held, Cause cause, absl::Time time) {
  if (held.count == 0) return;
  counts(held.rule).alerts += held.suppressed_by.empty();
  if (!options_.on_alert) return;
  options_.on_alert(BuildAlert(
      {rules_[held.rule].rule, cause, time, held.finding_id, held.count, held.suppressed_by},
      held.latest));
}

}  // namespace picket

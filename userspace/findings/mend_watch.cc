#include "findings/mend_watch.h"

#include <algorithm>

namespace picket {
namespace {

constexpr absl::Duration kWaitAfterRestart = absl::Seconds(3);
constexpr absl::Duration kWaitWithoutRestart = absl::Minutes(10);
constexpr int64_t kReopeningsOfAFlappingFinding = 2;

// That secrets are withheld, run after run, must not keep the finding of their leak open.
std::string FaultOf(const Finding& finding) {
  return finding.is_of_withheld() ? finding.rule->id + " withheld" : finding.rule->id;
}

}  // namespace

void MendWatch::Add(const Finding& finding) {
  ++workloads_[finding.workload][FaultOf(finding)].findings;
}

void MendWatch::Remove(const Finding& finding) {
  auto& rules = workloads_.at(finding.workload);
  Watch& watch = rules.at(FaultOf(finding));
  if (--watch.findings > 0) return;
  Schedule({finding.workload, FaultOf(finding)}, watch, std::nullopt);
  rules.erase(FaultOf(finding));
  if (rules.empty()) workloads_.erase(finding.workload);
}

void MendWatch::NoteMatch(const Finding& finding) {
  Watch& watch = workloads_.at(finding.workload).at(FaultOf(finding));
  if (watch.due) Schedule({finding.workload, FaultOf(finding)}, watch, std::nullopt);
  watch.agent_guid = finding.agent_guid;
  if (!finding.runs.empty()) watch.run = finding.runs.back();
  if (finding.reopenings >= kReopeningsOfAFlappingFinding) watch.least_wait = finding.window;
  watch.clean_since.reset();
  watch.restarted = watch.mended = false;
}

void MendWatch::NoteToolRun(const std::string& workload, const Event& entry, absl::Time time) {
  const auto rules = workloads_.find(workload);
  if (rules == workloads_.end()) return;
  for (auto& [rule_id, watch] : rules->second) {
    if (watch.mended || watch.run == StoryOf(entry)) continue;
    watch.clean_since = watch.clean_since.value_or(time);
    watch.restarted |= watch.agent_guid != entry.Text(Field::kAgentGuid);
    const absl::Time due = time + std::max(watch.least_wait, watch.restarted ? kWaitAfterRestart
                                                                             : kWaitWithoutRestart);
    if (!watch.due || due < *watch.due) Schedule({workload, rule_id}, watch, due);
  }
}

bool MendWatch::IsMended(const Finding& finding) const {
  return workloads_.at(finding.workload).at(FaultOf(finding)).mended;
}

bool MendWatch::ConcludeNext(const IsAlive& is_alive) {
  const auto [time, fault] = std::pair(*due_.begin());
  Watch& watch = workloads_.at(fault.first).at(fault.second);
  watch.mended = time >= *watch.clean_since + kWaitWithoutRestart || !watch.restarted ||
                 !is_alive(watch.agent_guid);
  Schedule(fault, watch, watch.mended ? std::nullopt : std::optional(time + kWaitAfterRestart));
  return watch.mended;
}

void MendWatch::ConcludeRestarts(const IsAlive& is_alive) {
  std::erase_if(due_, [&](const auto& entry) {
    Watch& watch = workloads_.at(entry.second.first).at(entry.second.second);
    watch.mended =
        watch.restarted && watch.least_wait <= kWaitAfterRestart && !is_alive(watch.agent_guid);
    if (watch.mended) watch.due.reset();
    return watch.mended;
  });
}

void MendWatch::Schedule(const Fault& fault, Watch& watch, std::optional<absl::Time> due) {
  if (watch.due) due_.erase({*watch.due, fault});
  watch.due = due;
  if (due) due_.emplace(*due, fault);
}

}  // namespace picket

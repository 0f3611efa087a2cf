#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "daemon/snapshot.h"

namespace picket {
namespace {

// Values by their labels as written. Two things of one name must add up, not repeat a series.
using Series = std::map<std::string, int64_t>;

std::string Label(absl::string_view name, absl::string_view value) {
  return absl::StrCat(
      name, "=\"", absl::StrReplaceAll(Printable(value), {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
}

Series Single(int64_t value) { return {{"", value}}; }

Series By(absl::string_view label, const std::map<std::string, int64_t>& counts) {
  Series series;
  for (const auto& [name, count] : counts) series[Label(label, name)] += count;
  return series;
}

Series ByRule(const Snapshot& snapshot, int64_t RuleCounts::* count) {
  Series series;
  for (const RuleCounts& rule : snapshot.engine.rules) {
    series[absl::StrCat(Label("rule", rule.rule->Label()), ",",
                        Label("level", LevelName(rule.rule->level)))] += rule.*count;
  }
  return series;
}

Series ByOutput(const Snapshot& snapshot, int64_t SinkStats::* count) {
  Series series;
  for (const SinkStats& sink : snapshot.sinks) series[Label("output", sink.name)] += sink.*count;
  return series;
}

class Exposition {
 public:
  void Add(absl::string_view name, absl::string_view help, const Series& series) {
    absl::StrAppend(&text_, "# HELP picket_", name, " ", help, "\n# TYPE picket_", name,
                    absl::EndsWith(name, "_total") ? " counter\n" : " gauge\n");
    for (const auto& [labels, value] : series) {
      absl::StrAppend(&text_, "picket_", name, labels.empty() ? "" : "{" + labels + "}", " ", value,
                      "\n");
    }
  }

  std::string Take() { return std::move(text_); }

 private:
  std::string text_;
};

int64_t Sum(const std::map<std::string, int64_t>& counts) {
  int64_t sum = 0;
  for (const auto& [kind, count] : counts) sum += count;
  return sum;
}

void AddSensor(const Snapshot& snapshot, Exposition& page) {
  Series hooks, agents, troubles;
  for (const HookStatus& hook : snapshot.hooks)
    hooks[Label("hook", hook.name)] = hook.error.empty() ? 1 : 0;
  for (const std::string& agent : snapshot.agents_seen) agents[Label("agent", agent)] = 1;
  for (const auto& [kind, message] : snapshot.troubles) ++troubles[Label("kind", kind)];
  const std::string build = absl::StrCat(Label("version", PICKET_VERSION), ",",
                                         Label("hook_path", HookPathName(snapshot.hook_path)), ",",
                                         Label("rules_hash", snapshot.rules_hash));
  page.Add("info", "What is running.", {{build, 1}});
  page.Add("healthy", "1 if there is no trouble.", Single(troubles.empty() ? 1 : 0));
  page.Add("troubles", "What is wrong now.", troubles);
  page.Add("uptime_seconds", "Time since the start.",
           Single(absl::ToInt64Seconds(snapshot.uptime)));
  page.Add("resident_memory_bytes", "Resident memory.", Single(snapshot.resident_bytes));
  page.Add("hook_attached", "1 if the kernel took the hook.", hooks);
  page.Add("agent_seen", "Agent profiles seen since the start.", agents);
  page.Add("processes", "Live processes in scope.", Single(snapshot.processes));
  page.Add("events_total", "Events given to the rules.", Single(snapshot.engine.events));
  page.Add("scripts_total", "Tools' scripts, by whether they could be read.",
           By("status", snapshot.scripts));
  // A series that is born above zero shows no increase, so the sum is always there.
  page.Add("losses_total", "Lost kernel records and evicted state.", Single(Sum(snapshot.losses)));
  page.Add("losses_by_kind_total", "The same, by kind.", By("kind", snapshot.losses));
}

void AddProtection(const ProtectionStatus& protection, Exposition& page) {
  page.Add("protection_info", "The mode in effect, and how tools are kept out of other processes.",
           {{absl::StrCat(Label("mode", ProtectModeName(protection.mode)), ",",
                          Label("guard", protection.GuardName())),
             1}});
  page.Add("enforced_total", "What protection did.", By("enforcement", protection.actions));
  page.Add("fail_open_total", "Programs that protection let start unchanged.",
           Single(Sum(protection.fails_open)));
  page.Add("fail_open_by_cause_total", "The same, by cause.", By("cause", protection.fails_open));
}

}  // namespace

std::string MetricsText(const Snapshot& snapshot) {
  Exposition page;
  AddSensor(snapshot, page);
  AddProtection(snapshot.protection, page);
  page.Add("rule_matches_total", "Matches, before folding.",
           ByRule(snapshot, &RuleCounts::matches));
  page.Add("rule_alerts_total", "Alerts written.", ByRule(snapshot, &RuleCounts::alerts));
  page.Add("rule_suppressed_total", "Matches that a filter or an acceptance silenced.",
           ByRule(snapshot, &RuleCounts::suppressed));
  page.Add("rule_rate_limited_total", "Matches that the rate limit held back.",
           ByRule(snapshot, &RuleCounts::rate_limited));
  page.Add("output_delivered_total", "Alerts delivered.",
           ByOutput(snapshot, &SinkStats::delivered));
  page.Add("output_dropped_total", "Alerts that the output will never get.",
           ByOutput(snapshot, &SinkStats::dropped));
  page.Add("output_backlog", "Alerts that wait.", ByOutput(snapshot, &SinkStats::backlog));
  page.Add("output_set_aside", "Alerts that the output refused.",
           ByOutput(snapshot, &SinkStats::set_aside));
  return page.Take();
}

}  // namespace picket

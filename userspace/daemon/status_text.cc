#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "daemon/snapshot.h"

namespace picket {
namespace {

void AppendFact(absl::string_view name, absl::string_view fact, std::string* out) {
  absl::StrAppendFormat(out, "%-12s %s\n", name, fact.empty() ? "none" : Printable(fact));
}

std::string Counts(const std::map<std::string, int64_t>& counts) {
  return absl::StrJoin(counts, ", ", absl::PairFormatter(" "));
}

void AppendProtection(const ProtectionStatus& protection, std::string* out) {
  const absl::string_view mode = ProtectModeName(protection.mode);
  if (protection.mode != ProtectMode::kEnforce) return AppendFact("Protection", mode, out);
  AppendFact("Protection", absl::StrCat(mode, ": ", protection.Abilities()), out);
  AppendFact("Enforced", Counts(protection.actions), out);
  AppendFact("Failed open", Counts(protection.fails_open), out);
}

void AppendRules(const std::vector<RuleCounts>& rules, std::string* out) {
  std::multimap<int64_t, const RuleCounts*, std::greater<>> busiest_first;
  for (const RuleCounts& counts : rules) {
    if (counts.matches + counts.suppressed > 0) busiest_first.emplace(counts.matches, &counts);
  }
  if (busiest_first.empty()) return absl::StrAppend(out, "\nNo rule has matched.\n");
  absl::StrAppend(out, "\n  MATCHES     ALERTS SUPPRESSED    LIMITED  RULE\n");
  for (const auto& [matches, counts] : busiest_first) {
    absl::StrAppendFormat(out, "%9d %10d %10d %10d  %s\n", matches, counts->alerts,
                          counts->suppressed, counts->rate_limited,
                          Printable(counts->rule->Label()));
  }
}

void AppendSinks(const std::vector<SinkStats>& sinks, std::string* out) {
  absl::StrAppend(out, "\nDELIVERED    BACKLOG  SET ASIDE    DROPPED  OUTPUT\n");
  for (const SinkStats& sink : sinks) {
    absl::StrAppendFormat(out, "%9d %10d %10d %10d  %s\n", sink.delivered, sink.backlog,
                          sink.set_aside, sink.dropped, Printable(sink.name));
  }
}

}  // namespace

std::string StatusText(const Snapshot& snapshot) {
  std::string out = absl::StrCat("picket " PICKET_VERSION " (pid ", snapshot.pid, ") is watching ",
                                 Printable(snapshot.scope), "\n\n");
  AppendFact("Uptime", absl::FormatDuration(absl::Trunc(snapshot.uptime, absl::Seconds(1))), &out);
  AppendFact("Hooks", HookPathName(snapshot.hook_path), &out);
  AppendProtection(snapshot.protection, &out);
  AppendFact("Rules", snapshot.rule_totals, &out);
  AppendFact("Agents seen", absl::StrJoin(snapshot.agents_seen, ", "), &out);
  AppendFact("Processes", absl::StrCat(snapshot.processes), &out);
  AppendFact("Memory", absl::StrCat(snapshot.resident_bytes / kMiB, " MiB"), &out);
  AppendFact("Events", absl::StrCat(snapshot.engine.events), &out);
  AppendFact("Scripts", Counts(snapshot.scripts), &out);
  AppendFact("Losses", Counts(snapshot.losses), &out);
  if (snapshot.troubles.empty()) AppendFact("Trouble", "", &out);
  for (const auto& [kind, message] : snapshot.troubles) AppendFact("Trouble", message, &out);
  AppendRules(snapshot.engine.rules, &out);
  AppendSinks(snapshot.sinks, &out);
  return out;
}

}  // namespace picket

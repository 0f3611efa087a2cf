#include "daemon/health_monitor.h"

#include <unistd.h>

#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "capture/hook_copies.h"
#include "daemon/blind_spots.h"

namespace picket {
namespace {

// A loss is told at once. Those that follow it are summed, so that they can't flood the feed.
constexpr absl::Duration kLossReportPause = absl::Seconds(10);

// Never a command's words, which may hold a secret.
std::string Describe(const Scope& scope) {
  if (scope.kind == Scope::Kind::kHost) return "the host";
  if (scope.kind == Scope::Kind::kCgroup) return "the cgroup " + scope.cgroup;
  return scope.kind == Scope::Kind::kPid ? absl::StrCat("the tree of pid ", scope.pid)
                                         : "a command";
}

int64_t ResidentBytes() {
  int64_t mapped_pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

// What has been added to `totals` since the last call.
std::map<std::string, int64_t> TakeFresh(const std::map<std::string, int64_t>& totals,
                                         std::map<std::string, int64_t>& reported) {
  std::map<std::string, int64_t> fresh;
  for (const auto& [kind, total] : totals) {
    const int64_t count = total - std::exchange(reported[kind], total);
    if (count > 0) fresh[kind] = count;
  }
  return fresh;
}

}  // namespace

void HealthMonitor::Configure(const RuleSet& rules, absl::Duration heartbeat) {
  rules_hash_ = rules.hash;
  rule_totals_ = rules.Totals();
  heartbeat = heartbeat == absl::ZeroDuration() ? absl::InfiniteDuration() : heartbeat;
  if (std::exchange(heartbeat_, heartbeat) != heartbeat) next_heartbeat_ = After(heartbeat);
}

std::map<std::string, int64_t> HealthMonitor::Losses() const {
  std::map<std::string, int64_t> losses;
  for (const auto& [kind, count] : sensor_.losses()) losses["lost_" + kind] = count;
  if (const int64_t evictions = feed_.engine().Stats().evictions + sensor_.tracker().evictions())
    losses["evictions"] = evictions;
  if (const auto overflows = static_cast<int64_t>(sensor_.vault().overflows()))
    losses["vault_overflows"] = overflows;
  return losses;
}

void HealthMonitor::Report(std::string kind, Level level, std::string message) {
  Health health{.kind = std::move(kind),
                .counters = Losses(),
                .rules_hash = rules_hash_,
                .agents = {sensor_.agents_seen().begin(), sensor_.agents_seen().end()}};
  const DetectorStats stats = feed_.engine().Stats();
  health.counters["uptime_seconds"] = absl::ToInt64Seconds(-Until(started_));
  health.counters["events"] = stats.events;
  health.counters["processes"] = static_cast<int64_t>(sensor_.tracker().tree().processes().size());
  for (const RuleCounts& rule : stats.rules) {
    health.counters["alerts"] += rule.alerts;
    health.counters["suppressed"] += rule.suppressed;
    health.counters["rate_limited"] += rule.rate_limited;
  }
  for (const SinkStats& sink : feed_.outputs().Stats())
    health.counters["alerts_dropped"] += sink.dropped;
  health.counters["secret_values_dropped"] = stats.dropped_values;
  health.counters["log_lines_dropped"] = LostLogLines();
  for (const auto& [status, count] : sensor_.tracker().script_counts())
    health.counters["scripts_" + status] = count;
  const ProtectionStatus protection = sensor_.protection();
  for (const auto& [action, count] : protection.actions)
    health.counters["enforced_" + action] = count;
  for (const auto& [cause, count] : protection.fails_open)
    health.counters["fail_open_" + cause] = count;
  feed_.Report(std::move(health), level, std::move(message));
}

void HealthMonitor::ReportTrouble(const std::string& kind, Level level, std::string message) {
  troubles_.emplace(kind, message);
  Report(kind, level, std::move(message));
}

Snapshot HealthMonitor::TakeSnapshot() const {
  Snapshot snapshot{.pid = getpid(),
                    .uptime = -Until(started_),
                    .scope = Describe(sensor_.scope()),
                    .hook_path = sensor_.capture().hook_path(),
                    .hooks = sensor_.capture().hooks(),
                    .rules_hash = rules_hash_,
                    .rule_totals = rule_totals_,
                    .agents_seen = sensor_.agents_seen(),
                    .processes = std::ssize(sensor_.tracker().tree().processes()),
                    .resident_bytes = ResidentBytes(),
                    .engine = feed_.engine().Stats(),
                    .losses = Losses(),
                    .scripts = sensor_.tracker().script_counts(),
                    .sinks = feed_.outputs().Stats(),
                    .protection = sensor_.protection(),
                    .troubles = troubles_};
  for (const SinkStats& sink : snapshot.sinks) {
    if (!sink.last_error.empty())
      snapshot.troubles.emplace("sink_error", absl::StrCat(sink.name, ": ", sink.last_error));
  }
  return snapshot;
}

void HealthMonitor::ReportStart() {
  Report("start", Level::kInformational,
         absl::StrCat("picket " PICKET_VERSION " is watching, with ",
                      HookPathName(sensor_.capture().hook_path()), " hooks and ", rule_totals_));
  for (const HookStatus& hook : sensor_.capture().hooks()) {
    if (hook.error.empty()) continue;
    ReportTrouble("hook_failed", Level::kHigh,
                  absl::StrCat("hook ", hook.name, ": ", hook.error, "; picket sees no ", hook.sees,
                               ". Run `picket doctor`"));
  }
  for (std::string& spot : BlindSpots(!sensor_.scope().has_root()))
    ReportTrouble("blind_spot", Level::kMedium, std::move(spot));
  ReportProtection(/*at_end=*/false);
}

void HealthMonitor::ReportWhatIsDue() {
  const Deadline now = std::chrono::steady_clock::now();
  if (now >= next_loss_report_) ReportLosses();
  ReportProtection(/*at_end=*/false);
  if (now < next_heartbeat_) return;
  next_heartbeat_ = After(heartbeat_);
  Report("heartbeat", Level::kInformational, "picket is watching");
}

void HealthMonitor::ReportLosses() {
  std::map<std::string, int64_t> fresh = TakeFresh(Losses(), reported_losses_);
  if (fresh.empty()) return;
  next_loss_report_ = After(kLossReportPause);
  std::string message = absl::StrCat("something may have been missed: ",
                                     absl::StrJoin(fresh, ", ", absl::PairFormatter(" ")));
  if (fresh.size() >
      fresh.count("evictions") + fresh.count("vault_overflows") + fresh.count("lost_skipped_hook"))
    message += "; if this recurs, raise `limits: {ring: ...}`";
  if (fresh.contains("lost_skipped_hook")) message += "; " + SkippedHookAdvice();
  if (fresh.contains("evictions") || fresh.contains("vault_overflows"))
    message += "; if no flood explains it, raise `limits: {memory: ...}`";
  feed_.Report({.kind = "loss", .counters = std::move(fresh)}, Level::kHigh, std::move(message));
}

void HealthMonitor::ReportProtection(bool at_end) {
  const ProtectionStatus protection = sensor_.protection();
  if (!protection.trouble.empty() && !troubles_.contains("protect_failed"))
    ReportTrouble("protect_failed", Level::kHigh, "nothing is enforced: " + protection.trouble);
  if (!at_end && std::chrono::steady_clock::now() < next_fail_open_report_) return;
  std::map<std::string, int64_t> fresh = TakeFresh(protection.fails_open, reported_fails_open_);
  if (fresh.empty()) return;
  next_fail_open_report_ = After(kLossReportPause);
  std::string message = absl::StrCat("protection let programs start unchanged: ",
                                     absl::StrJoin(fresh, ", ", absl::PairFormatter(" ")),
                                     "; docs/protect.md explains each cause");
  feed_.Report({.kind = "fail_open", .counters = std::move(fresh)}, Level::kHigh,
               std::move(message));
}

void HealthMonitor::ReportStop() {
  ReportLosses();
  ReportProtection(/*at_end=*/true);
  Report("stop", Level::kInformational, "picket has stopped");
}

}  // namespace picket

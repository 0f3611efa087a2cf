#include "audit/live_audit.h"

#include "absl/time/clock.h"
#include "audit/knowledge.h"
#include "audit/observer.h"
#include "audit/verdict.h"
#include "base/host.h"
#include "base/text.h"
#include "findings/detector.h"

namespace picket::audit {
namespace {

// Feeds the sensor's events, and the alerts on them, to an observer.
class LiveAudit {
 public:
  LiveAudit(const Config& config, Sensor& sensor) : config_(config), sensor_(sensor) {}

  absl::Status Begin(const RuleSet& rules) {
    ASSIGN_OR_RETURN(
        detector_,
        Detector::Create(
            rules,
            {.fold = false,
             .redact = [this](const Event& event) { return sensor_.redactor().Redact(event); },
             .on_alert = [this](const Alert& alert) { observer_->OnAlert(alert, actor_); }}));
    SensorOptions watch{.interest = detector_->interest(),
                        .stop_on_interrupt = true,
                        .events = {.on_event = [this](const Activity& seen) { OnEvent(seen); }},
                        .on_change = [this](const Process& process, bool execd) {
                          if (execd) observer_->OnExec(process, absl::Now());
                        }};
    std::ranges::move(AuditKnowledge::Get().Clues(),
                      std::back_inserter(watch.interest.reads.clues));
    if (config_.scope.has_root()) {
      watch.root_agent = RootAgent{config_.agent, /*may_be_wrapper=*/config_.agent.empty()};
    }
    start_ = absl::Now();
    ASSIGN_OR_RETURN(Policy policy, sensor_.CompilePolicy(config_, rules));
    RETURN_IF_ERROR(sensor_.Begin(std::move(watch), std::move(policy)));
    observer_.emplace(sensor_.tracker().tree(), sensor_.redactor());
    observer_->Survey(start_);
    return absl::OkStatus();
  }

  void WatchFor(absl::Duration duration) {
    absl::Time stop_at = absl::Now() + duration;
    for (Sensor::Wake wake = Sensor::Wake::kGoOn; wake != Sensor::Wake::kEnd;) {
      wake = sensor_.Watch(stop_at - absl::Now());
      if (wake == Sensor::Wake::kGoOn && absl::Now() >= stop_at) {
        sensor_.RequestStop();
        stop_at = absl::InfiniteFuture();
      }
    }
    detector_->Finish();
  }

  Report Conclude(const std::optional<Baseline>& baseline) const {
    Circumstances circumstances{.hostname = HostName(),
                                .key_id = sensor_.key().id(),
                                .start = start_,
                                .end = absl::Now(),
                                .losses = sensor_.losses()};
    for (const HookStatus& hook : sensor_.capture().hooks()) {
      if (!hook.error.empty()) circumstances.missing_hooks.push_back(hook.sees);
    }
    circumstances.missing_signatures = AuditKnowledge::Get().file_signatures;
    for (const RuleCounts& counts : detector_->Stats().rules) {
      std::erase(circumstances.missing_signatures, counts.rule->name);
    }
    return Judge(observer_->Close(), std::move(circumstances), baseline);
  }

 private:
  void OnEvent(const Activity& seen) {
    observer_->OnEvent(seen);
    actor_ = &seen.process;
    detector_->Process(seen.event);
    actor_ = nullptr;
  }

  const Config& config_;
  Sensor& sensor_;
  std::unique_ptr<Detector> detector_;
  std::optional<Observer> observer_;
  const Process* actor_ = nullptr;  // Of the event that the engine has.
  absl::Time start_;
};

}  // namespace

absl::StatusOr<Report> WatchAndJudge(const Config& config, const RuleSet& rules, Sensor& sensor,
                                     std::optional<absl::Duration> duration,
                                     const std::optional<Baseline>& baseline) {
  LiveAudit live(config, sensor);
  RETURN_IF_ERROR(live.Begin(rules));
  Log(absl::StrCat(
      "auditing; make the agent run a tool",
      duration ? " within " + absl::FormatDuration(*duration) : ", then press Ctrl-C"));
  live.WatchFor(duration.value_or(absl::InfiniteDuration()));
  return live.Conclude(baseline);
}

}  // namespace picket::audit

#include "sensor/feed.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "config/state_path.h"
#include "schema/health.h"
#include "secrets/redactor.h"

namespace picket {
namespace {

constexpr absl::Duration kLossReportPause = absl::Seconds(10);

// A replay that needs neither findings nor the spool runs beside the sensor that has the folder.
absl::StatusOr<StateFolder> OpenStateFolder(const Config& config) {
  absl::StatusOr<StateFolder> folder =
      StateFolder::Open(StatePath(config), OwnsStateFolder(config));
  if (absl::IsUnavailable(folder.status()) && config.leaves_findings_alone &&
      std::ranges::none_of(config.sinks, UsesSpool)) {
    return StateFolder::Open(StatePath(config), /*own=*/false);
  }
  return folder;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Feed>> Feed::Open(const Options& options, const Config& config,
                                                 const RuleSet& rules, const Redactor& redactor,
                                                 const FingerprintKey* key,
                                                 std::unique_ptr<Recorder> recorder) {
  std::unique_ptr<Feed> feed(new Feed);
  feed->recorder_ = std::move(recorder);
  feed->redactor_ = &redactor;
  if (!options.config_file.empty())
    feed->rule_flags_ = " --config " + ShellWord(options.config_file);
  for (const std::string& path : options.rules) feed->rule_flags_ += " --rules " + ShellWord(path);
  feed->engine_options_ = {
      .fold = !options.no_fold,
      .show_suppressed = options.show_suppressed,
      .redact = [&redactor](const Event& event) { return redactor.Redact(event); },
      .on_alert = [self = feed.get()](Alert& alert) { self->Write(alert); },
      .on_repeat =
          [self = feed.get()](const Repeat& repeat) {
            if (self->keeper_) self->keeper_->AddRepeat(repeat);
          }};
  if (key != nullptr) {
    feed->engine_options_.digest = [key](absl::string_view text) {
      return key->FingerprintOfPart(text);
    };
  }
  const MemoryBudget& memory = config.tracker_limits.memory;
  feed->engine_options_.finding_bytes = memory.findings();
  feed->engine_options_.correlation_bytes = memory.correlations();
  ASSIGN_OR_RETURN(feed->engine_, feed->Compile(rules));
  ASSIGN_OR_RETURN(feed->state_, OpenStateFolder(config));
  feed->output_options_ = {.state_dir = feed->state_.path(),
                           .wait_for_sinks = options.name == "replay",
                           .owns_state_dir = feed->state_.owned()};
  feed->output_options_.queue_bytes = memory.output_queues();
  ASSIGN_OR_RETURN(feed->outputs_, Outputs::Open(feed->OutputOptionsFor(config)));
  feed->drain_timeout_ = config.drain_timeout;
  if (feed->state_.owned() && !options.no_fold && !config.leaves_findings_alone) {
    ASSIGN_OR_RETURN(feed->keeper_, FindingKeeper::Open(config, /*live=*/options.name == "run",
                                                        *feed->engine_, *feed->outputs_, redactor));
  }
  return feed;
}

absl::StatusOr<std::unique_ptr<Detector>> Feed::Compile(const RuleSet& rules) {
  return Detector::Create(rules, engine_options_);
}

OutputOptions Feed::OutputOptionsFor(const Config& config) const {
  OutputOptions options = output_options_;
  options.sinks = config.sinks;
  options.spool = config.spool;
  options.labels = config.labels;
  return options;
}

void Feed::Write(Alert& alert) {
  if (keeper_) keeper_->AddRecord(alert);
  if (alert.more.empty())
    alert.more = absl::StrCat(
        "picket rules ", ShellWord(alert.rule->name.empty() ? alert.rule->id : alert.rule->name),
        rule_flags_);
  outputs_->Write(alert);
}

void Feed::Process(const Event& event) {
  if (recorder_) recorder_->Add(redactor_->Redact(event));
  if (recorder_ && event.has_tool_call()) recorder_->Add(redactor_->Redact(event.ToolCall()));
  const Detector::Outcome outcome = engine_->Process(event);
  if (keeper_) keeper_->AddEvent(event, outcome);
}

void Feed::ReportRecordingLoss(const absl::Status& status, bool last) {
  if (!status.ok()) {
    Report({.kind = "loss", .counters = {{"recordings_ended", 1}}}, Level::kHigh,
           std::string(status.message()));
  }
  if (!last && std::chrono::steady_clock::now() < next_loss_report_) return;
  if (const int64_t lost = recorder_->TakeLostEvents()) {
    Report({.kind = "loss", .counters = {{"unrecorded_events", lost}}}, Level::kHigh,
           absl::StrCat("the recording lacks ", Counted(lost, "event"),
                        ", since it could not be written fast enough"));
    next_loss_report_ = After(kLossReportPause);
  }
}

void Feed::Flush() {
  if (recorder_) ReportRecordingLoss(recorder_->Flush(), /*last=*/false);
  if (keeper_) return keeper_->Flush(*engine_);
  for (const std::string& finding_id : outputs_->TakeUndeliveredFindings())
    engine_->book().MarkUntold(finding_id);
}

void Feed::Report(Health health, Level level, std::string message) {
  if (level >= Level::kMedium) Log(message);
  outputs_->Write(MakeHealth(std::move(health), level, std::move(message)));
}

absl::Status Feed::Replace(std::unique_ptr<Detector> engine, const Config& config) {
  if (!state_.owned() && std::ranges::any_of(config.sinks, UsesSpool)) {
    return Invalid(
        "a first network output needs a restart, or a state folder named with --state-dir");
  }
  RETURN_IF_ERROR(outputs_->Reconfigure(OutputOptionsFor(config)));
  drain_timeout_ = config.drain_timeout;
  if (keeper_) keeper_->Configure(config.history);
  engine->ContinueFrom(*engine_);
  engine_ = std::move(engine);
  return absl::OkStatus();
}

void Feed::Finish() {
  engine_->Finish();
  if (!keeper_) engine_->ReportOpenFindings();
  Flush();
  if (keeper_) keeper_->CloseHistory(*engine_);
  if (recorder_) ReportRecordingLoss(recorder_->Close(), /*last=*/true);
  recorder_.reset();
}

int64_t Feed::Close() {
  const int64_t undelivered = outputs_->Close(drain_timeout_);
  if (keeper_) keeper_->Close(*engine_);
  return undelivered;
}

}  // namespace picket

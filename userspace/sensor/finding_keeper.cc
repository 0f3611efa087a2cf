#include "sensor/finding_keeper.h"

#include <filesystem>

#include "absl/time/clock.h"
#include "base/status.h"
#include "base/text.h"
#include "config/state_path.h"
#include "schema/health.h"
#include "secrets/redactor.h"

namespace picket {
namespace {

// A new finding is stored almost at once, so that it won't page again after a kill. Counts can
// wait.
constexpr absl::Duration kShortestSavePause = absl::Milliseconds(200);
constexpr absl::Duration kCountSavePeriod = absl::Seconds(5);
constexpr absl::Duration kHistoryLossPause = absl::Minutes(1);

// A date ahead of the clock would keep a finding from ever being quiet, and a value from being
// rotated.
void PutNoLaterThan(absl::Time now, SavedFindings& saved) {
  for (Finding& finding : saved.findings) {
    if (finding.is_legacy() || finding.state.last_seen <= now) continue;
    finding.state.first_seen = std::min(finding.state.first_seen, now);
    finding.state.last_seen = now;
    finding.resolved_at = std::min(finding.resolved_at, now);
    if (finding.window_end) finding.window_end = now;
    finding.told = false;
  }
  for (Exposure& value : saved.exposures) {
    for (absl::Time* time : {&value.first_exposed, &value.last_exposed, &value.status_since})
      *time = std::min(*time, now);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<FindingKeeper>> FindingKeeper::Open(const Config& config, bool live,
                                                                   Detector& detector,
                                                                   Outputs& outputs,
                                                                   const Redactor& redactor) {
  std::unique_ptr<FindingKeeper> keeper(new FindingKeeper(outputs, redactor));
  const std::string folder = StatePath(config);
  if (std::error_code ignored; !config.state_dir.empty())
    keeper->show_flags_ =
        " --state-dir " + ShellWord(std::filesystem::absolute(folder, ignored).string());
  ASSIGN_OR_RETURN(keeper->store_, FindingStore::Open(folder));
  if (keeper->store_->damage()) outputs.Write(*keeper->store_->damage());
  SavedFindings saved = keeper->store_->Load();
  if (live) PutNoLaterThan(absl::Now(), saved);
  detector.Restore(std::move(saved));
  if (config.history.enabled) {
    ASSIGN_OR_RETURN(keeper->history_,
                     History::Open(folder, config.history, detector.book().OpenRuns(), !live));
  }
  return keeper;
}

void FindingKeeper::AddEvent(const Event& event, const Detector::Outcome& outcome) {
  // The history is read with a tool_call after each tool run's first exec.
  if (!history_ || StoryOf(event).empty() || event.type() == EventType::kToolCall ||
      !history_->HasRoomFor(StoryOf(event))) {
    return;
  }
  if (outcome.redacted) return history_->Add(*outcome.redacted);
  Event view = event.View();
  if (!outcome.matched) view.Remove(Field::kScript);
  history_->Add(redactor_.Redact(view));
}

void FindingKeeper::AddRecord(Alert& record) {
  if (record.type == Alert::Type::kSuppressed) return;
  has_news_ = true;
  if (!history_) return;
  history_->Add(record);
  const std::string& id = record.is_change() ? record.finding_id : record.id;
  record.more = absl::StrCat("picket show ", id.substr(0, kShortIdDigits), show_flags_);
}

void FindingKeeper::AddRepeat(const Repeat& repeat) {
  if (history_ && !repeat.run.empty()) history_->Add(repeat);
}

void FindingKeeper::Configure(const HistoryConfig& config) {
  if (history_) history_->Configure(config);
}

void FindingKeeper::NoteUndelivered(Detector& detector) {
  for (const std::string& finding_id : outputs_.TakeUndeliveredFindings()) {
    detector.book().MarkUntold(finding_id);
    has_news_ = true;
  }
}

void FindingKeeper::Flush(Detector& detector) {
  const Deadline now = std::chrono::steady_clock::now();
  if (history_) history_->Flush();
  if (history_ && now >= next_loss_report_) ReportHistoryLoss();
  const bool is_due = now >= (has_news_ ? earliest_save_ : next_count_save_);
  // A finding that is stored before its alert could silence one that was never written. Once the
  // outputs have settled, each alert is either safe or among the undelivered.
  const bool is_settled = is_due && outputs_.Settled();
  NoteUndelivered(detector);
  if (!is_due) return;
  earliest_save_ = After(kShortestSavePause);
  next_count_save_ = After(kCountSavePeriod);
  uint64_t changes = detector.book().ledger().revision();
  for (const RuleCounts& counts : detector.Stats().rules) changes += counts.matches;
  if (changes == changes_at_save_ && !has_news_) return;
  if (history_) history_->Pin(detector.book().OpenRuns());
  if (!is_settled) return;
  changes_at_save_ = changes;
  Save(detector);
}

void FindingKeeper::Save(Detector& detector) {
  has_news_ = false;
  if (const absl::Status saved = store_->Save(detector.book().Save()); !saved.ok())
    Log(saved.message());
}

void FindingKeeper::ReportHistoryLoss() {
  const auto [cause, lost] = history_->TakeLoss();
  if (lost == 0) return;
  outputs_.Write(
      MakeHealth({.kind = "history_incomplete", .counters = {{"items", lost}}}, Level::kLow,
                 absl::StrCat("the history lacks ", Counted(lost, "item"), ": ", cause.message())));
  next_loss_report_ = After(kHistoryLossPause);
}

void FindingKeeper::CloseHistory(Detector& detector) {
  if (!history_) return;
  history_->Pin(detector.book().OpenRuns());
  history_->Close();
  ReportHistoryLoss();
}

void FindingKeeper::Close(Detector& detector) {
  NoteUndelivered(detector);
  Save(detector);
  if (const absl::Status saved = store_->Flush(); !saved.ok()) Log(saved.message());
}

}  // namespace picket

#pragma once

#include <memory>
#include <string>

#include "base/threads.h"
#include "config/config.h"
#include "findings/detector.h"
#include "output/outputs.h"
#include "store/finding_store.h"
#include "store/history.h"

namespace picket {

class Redactor;

// Keeps a detector's findings, and the history behind them, in a state folder that the caller owns.
class FindingKeeper {
 public:
  // Gives `detector` the saved findings. `outputs` and `redactor` must outlive the keeper.
  static absl::StatusOr<std::unique_ptr<FindingKeeper>> Open(const Config& config, bool live,
                                                             Detector& detector, Outputs& outputs,
                                                             const Redactor& redactor);

  // Takes a raw event. A script is kept only if a rule matched: masking it costs too much.
  void AddEvent(const Event& event, const Detector::Outcome& outcome);
  // Takes each record of the feed, and gives it the command that shows its story.
  void AddRecord(Alert& record);
  void AddRepeat(const Repeat& repeat);

  // Stores the findings if that is due. Cheap; call it when idle.
  void Flush(Detector& detector);
  // Call it before the outputs close.
  void CloseHistory(Detector& detector);
  // Call it after they have.
  void Close(Detector& detector);

  void Configure(const HistoryConfig& config);
  bool has_history() const { return history_ != nullptr; }

 private:
  FindingKeeper(Outputs& outputs, const Redactor& redactor)
      : outputs_(outputs), redactor_(redactor) {}
  void NoteUndelivered(Detector& detector);
  void Save(Detector& detector);
  void ReportHistoryLoss();

  Outputs& outputs_;
  const Redactor& redactor_;
  std::string show_flags_;
  std::unique_ptr<FindingStore> store_;
  std::unique_ptr<History> history_;
  bool has_news_ = false;  // Since the last save.
  uint64_t changes_at_save_ = 0;
  Deadline earliest_save_;
  Deadline next_count_save_;
  Deadline next_loss_report_;
};

}  // namespace picket

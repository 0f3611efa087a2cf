#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/threads.h"
#include "store/history_file.h"

namespace picket {

// Writes the history on a thread of its own. Unless it was opened to `wait`, no call but Close()
// waits: what finds no room is left out, and counted. For one thread.
class History {
 public:
  // Refuses the file of a newer picket. A damaged one is started anew.
  static absl::StatusOr<std::unique_ptr<History>> Open(const std::string& state_dir,
                                                       const HistoryConfig& config,
                                                       std::vector<std::string> pinned, bool wait);
  ~History() { Close(); }

  // False, and the event counts as missing, if its run has used up its share of this hour or the
  // disk lags. Ask before the work of redacting it.
  bool HasRoomFor(absl::string_view run);
  void Add(const RedactedEvent& event);
  void Add(const Repeat& repeat);
  void Add(const Alert& record);

  // See HistoryFile::Pin().
  void Pin(std::vector<std::string> runs);
  void Configure(const HistoryConfig& config);

  // Hands the counts of missing events to the writer. Call it when idle.
  void Flush();
  // Why items were lost since the last call, and how many.
  std::pair<absl::Status, int64_t> TakeLoss();
  // Waits a few seconds at most, unless it was opened to `wait`.
  void Close();

 private:
  class Writer;
  struct Share {
    size_t bytes = 0;
    int64_t missing = 0;
  };

  History() = default;
  size_t ShareBytes() const;
  void WriteGaps();

  std::shared_ptr<Writer> writer_;  // A thread that is stuck keeps it alive.
  HistoryConfig config_;
  absl::flat_hash_map<std::string, Share> shares_;  // By run.
  Deadline shares_end_;
  Deadline next_gaps_;
  std::vector<std::string> pinned_;
  bool has_gaps_ = false;
  bool closed_ = false;
};

}  // namespace picket

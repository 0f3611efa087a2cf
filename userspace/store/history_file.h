#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/units.h"
#include "schema/finding.h"
#include "store/database.h"

namespace picket {

struct HistoryConfig {
  bool operator==(const HistoryConfig&) const = default;

  bool enabled = true;
  bool all_events = false;  // Otherwise a few of each tool run, and those that a rule could match.
  uint64_t max_size = 256 * kMiB;
  absl::Duration max_age = absl::Hours(7 * 24);
};

// One item on its way into the history.
struct HistoryItem {
  // These numbers are stored.
  enum class Kind : uint8_t { kEvents, kRecord, kGap };

  Kind kind = Kind::kEvents;
  std::string run;  // See StoryOf().
  std::string record_id;
  std::string finding_id;
  bool pins_run = false;  // Until the next Pin().
  std::string body;       // stored.proto's Events or Record. Of a gap: how many events are missing.
};

// What the history has of one tool run, or of an agent itself.
struct RunHistory {
  std::vector<RedactedEvent> events;  // In order.
  std::vector<Alert> records;
  std::vector<Repeat> repeats;
  int64_t missing_events = 0;
};

// `history.db` in the state folder. Not thread-safe.
class HistoryFile {
 public:
  static std::string PathIn(const std::string& state_dir) { return state_dir + "/history.db"; }

  // Both refuse the file of a newer picket, and give DataLoss for a damaged one.
  static absl::StatusOr<std::unique_ptr<HistoryFile>> OpenForWriting(const std::string& path,
                                                                     const HistoryConfig& limits);
  // NotFound if there is no file.
  static absl::StatusOr<std::unique_ptr<HistoryFile>> OpenForReading(const std::string& path);

  // These runs go last, when there is no more room.
  absl::Status Pin(const std::vector<std::string>& runs);
  // Drops what is too old, and makes room. With no items it only keeps to the limits.
  absl::Status Add(const std::vector<HistoryItem>& items, const HistoryConfig& limits,
                   absl::Time now);

  struct Ids {
    std::vector<std::string> runs;
    std::vector<std::string> records;
    std::vector<std::string> findings;
  };
  // A few of each kind that begin with `prefix`.
  absl::StatusOr<Ids> FindIds(const std::string& prefix);
  // Of a very long one, its latest part.
  absl::StatusOr<RunHistory> ReadRun(const std::string& run);
  absl::StatusOr<std::vector<Alert>> ReadRecord(const std::string& record_id);
  // Its first records and its latest, in order.
  absl::StatusOr<std::vector<Alert>> ReadFinding(const std::string& finding_id);

 private:
  explicit HistoryFile(std::string path) : path_(std::move(path)) {}
  absl::Status Check(bool may_create);
  absl::StatusOr<int64_t> UsedBytes();
  absl::StatusOr<int64_t> Room(uint64_t max_size);
  absl::Status DropOldest(int64_t down_to_bytes);
  absl::Status DropOlderThan(absl::Time time);
  absl::StatusOr<std::vector<Alert>> ReadRecords(const char* sql, const std::string& id);

  const std::string path_;
  std::unique_ptr<Database> database_;
  int64_t page_bytes_ = 0;  // Only for writing.
};

}  // namespace picket

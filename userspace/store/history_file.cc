#include "store/history_file.h"

#include <fcntl.h>
#include <sys/statvfs.h>

#include <algorithm>

#include "absl/strings/numbers.h"
#include "base/status.h"
#include "store/part_codec.h"
#include "store/record_codec.h"
#include "store/state_folder.h"

namespace picket {
namespace {

constexpr int64_t kHistoryApplicationId = 0x50434B48;  // "PCKH"
constexpr int64_t kHistoryVersion = 1;
// A short tool run takes just over half of a small page, so large ones hold far more in the same
// room, and need fewer writes. But a small history has too few of them to drop a little at a time.
constexpr int64_t kSmallPageBytes = 4 * kKiB;
constexpr int64_t kLargePageBytes = 32 * kKiB;
constexpr uint64_t kSmallestWithLargePages = 128 * kMiB;
constexpr int64_t kShrinkStepBytes = 128 * kKiB;  // The journal keeps its largest size.
constexpr size_t kLongestRunRead = 8 * kMiB;
// The history leaves the spool more room than that keeps free itself.
constexpr uint64_t kDiskReserve = 64 * kMiB;

// `stored` is the sensor's own clock, so that an event with a wrong date ages like any other.
constexpr char kHistoryTables[] = R"(
CREATE TABLE items (
  seq INTEGER PRIMARY KEY, stored INTEGER NOT NULL, kind INTEGER NOT NULL, run TEXT NOT NULL,
  record_id TEXT NOT NULL, finding_id TEXT NOT NULL, body BLOB NOT NULL);
CREATE INDEX by_age ON items (stored, run);
CREATE INDEX by_run ON items (run);
CREATE INDEX by_record ON items (record_id) WHERE kind = 1;
CREATE INDEX by_finding ON items (finding_id) WHERE kind = 1;
)";

// A write-ahead log grows for as long as a reader lingers, and can't be read on a full disk. This
// journal keeps its blocks, so old items can be dropped there too.
constexpr char kHistorySettings[] = R"(
PRAGMA journal_mode = PERSIST; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -1024;
PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON;
CREATE TEMP TABLE pinned (run TEXT PRIMARY KEY) WITHOUT ROWID;
)";

constexpr char kPinRun[] = "INSERT OR IGNORE INTO pinned VALUES (?)";

}  // namespace

absl::StatusOr<std::unique_ptr<HistoryFile>> HistoryFile::OpenForWriting(
    const std::string& path, const HistoryConfig& limits) {
  RETURN_IF_ERROR(RefuseLink(path + "-journal"));
  if (!OpenGuarded(path, O_RDWR | O_CREAT).valid()) return OpenError(path);
  std::unique_ptr<HistoryFile> file(new HistoryFile(path));
  file->page_bytes_ = limits.max_size < kSmallestWithLargePages ? kSmallPageBytes : kLargePageBytes;
  RETURN_IF_ERROR(file->Check(/*may_create=*/true));
  ASSIGN_OR_RETURN(file->page_bytes_, file->database_->Number("PRAGMA page_size"));
  RETURN_IF_ERROR(file->database_->Script(kHistorySettings));
  return file;
}

absl::StatusOr<std::unique_ptr<HistoryFile>> HistoryFile::OpenForReading(const std::string& path) {
  RETURN_IF_ERROR(RefuseLink(path + "-journal"));
  if (!OpenGuarded(path, O_RDONLY | O_NONBLOCK).valid()) return OpenError(path);
  std::unique_ptr<HistoryFile> file(new HistoryFile(path));
  RETURN_IF_ERROR(file->Check(/*may_create=*/false));
  return file;
}

absl::Status HistoryFile::Check(bool may_create) {
  // A reader too may have to roll back what a kill left half written.
  ASSIGN_OR_RETURN(database_, Database::Open(path_, /*read_only=*/false));
  ASSIGN_OR_RETURN(const int64_t objects, database_->Number("SELECT count(*) FROM sqlite_master"));
  if (objects == 0) {
    if (!may_create) return absl::NotFoundError(path_ + ": it is empty");
    RETURN_IF_ERROR(database_->Script(
        absl::StrCat("PRAGMA page_size = ", page_bytes_, "; PRAGMA auto_vacuum = INCREMENTAL")));
    return database_->Transaction([&] {
      return database_->Script(absl::StrCat(kHistoryTables,
                                            "PRAGMA application_id = ", kHistoryApplicationId,
                                            "; PRAGMA user_version = ", kHistoryVersion));
    });
  }
  ASSIGN_OR_RETURN(const int64_t application, database_->Number("PRAGMA application_id"));
  ASSIGN_OR_RETURN(const int64_t version, database_->Number("PRAGMA user_version"));
  if (application != kHistoryApplicationId)
    return absl::DataLossError(path_ + ": not a picket history");
  return version > kHistoryVersion ? NewerFormat(path_, version, kHistoryVersion)
                                   : absl::OkStatus();
}

absl::Status HistoryFile::Pin(const std::vector<std::string>& runs) {
  RETURN_IF_ERROR(database_->Run("DELETE FROM pinned"));
  for (const std::string& run : runs) RETURN_IF_ERROR(database_->Run(kPinRun, {run}));
  return absl::OkStatus();
}

absl::Status HistoryFile::Add(const std::vector<HistoryItem>& items, const HistoryConfig& limits,
                              absl::Time now) {
  int64_t needed = 0;
  for (const HistoryItem& item : items) needed += std::ssize(item.body) * 9 / 8 + kSmallPageBytes;
  if (!items.empty()) needed += page_bytes_ - kSmallPageBytes;
  for (const HistoryItem& item : items) {
    if (item.pins_run) RETURN_IF_ERROR(database_->Run(kPinRun, {item.run}));
  }
  ASSIGN_OR_RETURN(const int64_t room, Room(limits.max_size));
  RETURN_IF_ERROR(DropOlderThan(now - limits.max_age));
  if (needed > room) return absl::UnavailableError(path_ + ": the disk is full, or nearly");
  RETURN_IF_ERROR(DropOldest(room - needed));
  // After the limit was lowered, or others have filled the disk.
  ASSIGN_OR_RETURN(int64_t pages, database_->Number("PRAGMA page_count"));
  for (int64_t before = INT64_MAX; pages * page_bytes_ > room && pages < before;) {
    before = pages;
    RETURN_IF_ERROR(database_->Script(
        absl::StrCat("PRAGMA incremental_vacuum(", kShrinkStepBytes / page_bytes_, ")")));
    ASSIGN_OR_RETURN(pages, database_->Number("PRAGMA page_count"));
  }
  if (items.empty()) return absl::OkStatus();
  return database_->Transaction([&] {
    for (const HistoryItem& item : items) {
      RETURN_IF_ERROR(database_->Run(
          "INSERT INTO items (stored, kind, run, record_id, finding_id, body) VALUES (?,?,?,?,?,?)",
          {absl::ToUnixMicros(now), static_cast<int64_t>(item.kind), item.run, item.record_id,
           item.finding_id, Database::Blob{item.body}}));
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<int64_t> HistoryFile::UsedBytes() {
  ASSIGN_OR_RETURN(const int64_t pages, database_->Number("PRAGMA page_count"));
  ASSIGN_OR_RETURN(const int64_t free, database_->Number("PRAGMA freelist_count"));
  return (pages - free) * page_bytes_;
}

// A quarter of a small limit, and an eighth of a large one, is left for the journal and the
// findings.
absl::StatusOr<int64_t> HistoryFile::Room(uint64_t max_size) {
  int64_t room = max_size - std::max(max_size / 8, std::min(max_size / 4, 16 * kMiB));
  struct statvfs disk{};
  if (statvfs(path_.c_str(), &disk) != 0 || disk.f_blocks == 0) return room;
  ASSIGN_OR_RETURN(const int64_t pages, database_->Number("PRAGMA page_count"));
  const int64_t reserve = std::min<uint64_t>(kDiskReserve, disk.f_blocks * disk.f_frsize / 2);
  const int64_t spare = static_cast<int64_t>(disk.f_bavail * disk.f_frsize) - reserve;
  // It stops growing there, but another's files don't cost it what it has.
  return std::min(room, pages * page_bytes_ + std::max<int64_t>(spare, 0));
}

// Each step is a transaction of its own, so that the journal stays small.
absl::Status HistoryFile::DropOldest(int64_t down_to_bytes) {
  constexpr int64_t kUsualItemBytes = 32 * kKiB;
  for (int64_t spare_pinned = 1; spare_pinned >= 0;) {
    ASSIGN_OR_RETURN(const int64_t used, UsedBytes());
    if (used <= down_to_bytes) break;
    RETURN_IF_ERROR(database_->Run(
        "DELETE FROM items WHERE seq IN (SELECT seq FROM items INDEXED BY by_age "
        "WHERE NOT (? AND run IN pinned) ORDER BY stored LIMIT ?)",
        {spare_pinned, std::clamp<int64_t>((used - down_to_bytes) / kUsualItemBytes, 8, 64)}));
    if (database_->changes() == 0) --spare_pinned;
  }
  return absl::OkStatus();
}

absl::Status HistoryFile::DropOlderThan(absl::Time time) {
  do {
    RETURN_IF_ERROR(database_->Run(
        "DELETE FROM items WHERE seq IN (SELECT seq FROM items WHERE stored < ? LIMIT 64)",
        {absl::ToUnixMicros(time)}));
  } while (database_->changes() > 0);
  return absl::OkStatus();
}

absl::StatusOr<HistoryFile::Ids> HistoryFile::FindIds(const std::string& prefix) {
  Ids ids;
  const std::string end = prefix + '\xff';
  const auto find = [&](const char* sql, std::vector<std::string>& found) {
    return database_->Query(sql, {prefix, end}, [&](Database::Row row) {
      found.push_back(row.Bytes(0));
      return true;
    });
  };
  RETURN_IF_ERROR(
      find("SELECT DISTINCT run FROM items WHERE run >= ? AND run < ? LIMIT 4", ids.runs));
  RETURN_IF_ERROR(
      find("SELECT DISTINCT record_id FROM items "
           "WHERE kind = 1 AND record_id >= ? AND record_id < ? LIMIT 4",
           ids.records));
  RETURN_IF_ERROR(
      find("SELECT DISTINCT finding_id FROM items "
           "WHERE kind = 1 AND finding_id >= ? AND finding_id < ? LIMIT 4",
           ids.findings));
  return ids;
}

absl::StatusOr<RunHistory> HistoryFile::ReadRun(const std::string& run) {
  // The file is let go before the items are unpacked, since the sensor can't write meanwhile.
  std::vector<HistoryItem> items;
  size_t bytes = 0;
  RETURN_IF_ERROR(database_->Query("SELECT kind, body FROM items WHERE run = ? ORDER BY seq DESC",
                                   {run}, [&](Database::Row row) {
                                     items.push_back(
                                         {.kind = static_cast<HistoryItem::Kind>(row.Number(0)),
                                          .body = row.Bytes(1)});
                                     return (bytes += items.back().body.size()) < kLongestRunRead;
                                   }));
  std::ranges::reverse(items);
  RunHistory history;
  stored::Events events;
  for (const HistoryItem& item : items) {
    int64_t missing = 0;
    if (item.kind == HistoryItem::Kind::kEvents && events.ParseFromString(item.body)) {
      for (stored::Event& event : *events.mutable_events()) history.events.push_back(Unpack(event));
      for (const stored::Events::Repeat& kept : events.repeats()) {
        history.repeats.push_back(
            {run, kept.process_guid(), absl::FromUnixMicros(kept.unix_micros()), kept.finding_id(),
             std::make_shared<RuleInfo>(
                 RuleInfo{.name = kept.rule_name(), .level = UnpackLevel(kept.level())})});
      }
    } else if (item.kind == HistoryItem::Kind::kGap && absl::SimpleAtoi(item.body, &missing)) {
      history.missing_events += missing;
    } else if (std::optional<LabelledAlert> record = UnpackRecord(item.body)) {
      history.records.push_back(std::move(record->alert));
    } else {
      ++history.missing_events;
    }
  }
  return history;
}

absl::StatusOr<std::vector<Alert>> HistoryFile::ReadRecord(const std::string& record_id) {
  return ReadRecords("SELECT body FROM items WHERE kind = 1 AND record_id = ? LIMIT 1", record_id);
}

absl::StatusOr<std::vector<Alert>> HistoryFile::ReadFinding(const std::string& finding_id) {
  return ReadRecords(
      "WITH own AS (SELECT seq FROM items WHERE kind = 1 AND finding_id = ?) "
      "SELECT body FROM items WHERE seq IN (SELECT * FROM (SELECT seq FROM own ORDER BY seq LIMIT "
      "10) "
      "UNION SELECT * FROM (SELECT seq FROM own ORDER BY seq DESC LIMIT 10)) ORDER BY seq",
      finding_id);
}

absl::StatusOr<std::vector<Alert>> HistoryFile::ReadRecords(const char* sql,
                                                            const std::string& id) {
  std::vector<Alert> records;
  RETURN_IF_ERROR(database_->Query(sql, {id}, [&](Database::Row row) {
    if (auto record = UnpackRecord(row.Bytes(0))) records.push_back(std::move(record->alert));
    return true;
  }));
  return records;
}

}  // namespace picket

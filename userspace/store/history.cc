#include "store/history.h"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "absl/time/clock.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "format/truncate_record.h"
#include "schema/finding.h"
#include "store/history_entries.h"
#include "store/record_codec.h"

namespace picket {
namespace {

constexpr size_t kHistoryQueueBytes = 4 * kMiB;
constexpr size_t kLargestRunShare = 4 * kMiB;
constexpr size_t kMostShares = 8192;
constexpr size_t kLongestRun = 64;  // A replayed id may have any length.
constexpr size_t kLongestKeptField = 64 * kKiB;
constexpr size_t kChunkBytes = 32 * kKiB;
constexpr absl::Duration kGatherTime = absl::Milliseconds(500);
constexpr absl::Duration kAgeCheckPeriod = absl::Minutes(1);
constexpr absl::Duration kHistoryCloseTime = absl::Seconds(3);

std::string RunOf(const Event& event) { return std::string(StoryOf(event).substr(0, kLongestRun)); }

}  // namespace

class History::Writer {
 public:
  Writer(std::string path, bool wait) : path_(std::move(path)), wait_(wait) {}

  absl::Status OpenFile(const HistoryConfig& config) {
    absl::StatusOr<std::unique_ptr<HistoryFile>> file = HistoryFile::OpenForWriting(path_, config);
    if (absl::IsDataLoss(file.status())) {
      Discard(file.status());
      file = HistoryFile::OpenForWriting(path_, config);
    }
    ASSIGN_OR_RETURN(file_, std::move(file));
    pins_applied_ = nullptr;
    return absl::OkStatus();
  }

  // Records may use room that events can't.
  bool HasRoom(bool for_record) {
    std::unique_lock lock(mutex_);
    const size_t limit = for_record ? kHistoryQueueBytes * 5 / 4 : kHistoryQueueBytes;
    if (wait_) changed_.wait(lock, [&] { return bytes_ < limit; });
    if (bytes_ < limit) return true;
    loss_.first.Update(absl::UnavailableError("the disk takes them more slowly than they come"));
    ++loss_.second;
    return false;
  }

  void Push(HistoryItem item) {
    const std::lock_guard lock(mutex_);
    const bool was_calm = !IsHurried();
    bytes_ += sizeof item + item.run.size() + item.body.size();
    queue_.push_back(std::move(item));
    if (queue_.size() == 1 || (was_calm && IsHurried())) changed_.notify_all();
  }

  void Change(
      absl::FunctionRef<void(HistoryConfig&, std::shared_ptr<std::vector<std::string>>&)> edit) {
    const std::lock_guard lock(mutex_);
    edit(config_, pins_);
  }

  std::pair<absl::Status, int64_t> TakeLoss() {
    const std::lock_guard lock(mutex_);
    return std::exchange(loss_, {});
  }

  void Close() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
    changed_.wait_until(lock, After(wait_ ? absl::Hours(1) : kHistoryCloseTime),
                        [&] { return done_; });
  }

  void Run() {
    std::unique_lock lock(mutex_);
    for (bool last = false; !last;) {
      std::vector<HistoryItem> batch = std::exchange(queue_, {});
      const HistoryConfig config = config_;
      const auto pins = pins_;
      last = closing_;
      bytes_ = 0;
      changed_.notify_all();
      lock.unlock();
      int64_t lost = std::ssize(batch);
      const absl::Status stored = Store(batch, config, pins, lost);
      lock.lock();
      if (lost > 0) loss_.first.Update(stored);
      loss_.second += lost;
      changed_.wait_until(lock, After(kAgeCheckPeriod),
                          [&] { return closing_ || !queue_.empty(); });
      changed_.wait_until(lock, After(kGatherTime), [&] { return closing_ || IsHurried(); });
    }
    file_.reset();
    done_ = true;
    changed_.notify_all();
  }

 private:
  bool IsHurried() const { return bytes_ >= kHistoryQueueBytes / 4; }

  // A history is not worth the room of a second copy.
  void Discard(const absl::Status& damage) {
    Log(absl::StrCat(damage.message(), "; the history starts anew"));
    file_.reset();
    const Descriptor folder = OpenFolderOf(path_);
    for (const char* suffix : {"-journal", ""})
      unlinkat(folder.get(), absl::StrCat(BaseName(path_), suffix).c_str(), 0);
  }

  // Counts `unwritten` down.
  absl::Status Store(std::vector<HistoryItem>& batch, const HistoryConfig& config,
                     const std::shared_ptr<std::vector<std::string>>& pins, int64_t& unwritten) {
    if (file_ == nullptr) RETURN_IF_ERROR(OpenFile(config));
    if (std::exchange(pins_applied_, pins) != pins) RETURN_IF_ERROR(file_->Pin(*pins));
    size_t next = 0;
    do {
      const size_t first = next;
      const absl::Status added =
          file_->Add(TakeItems(batch, next, config.max_size / 32), config, absl::Now());
      if (absl::IsDataLoss(added)) Discard(added);
      RETURN_IF_ERROR(added);
      unwritten -= next - first;
    } while (next < batch.size());
    return absl::OkStatus();
  }

  // About `limit` bytes from `next` on, with the events of each run joined.
  static std::vector<HistoryItem> TakeItems(std::vector<HistoryItem>& batch, size_t& next,
                                            size_t limit) {
    constexpr size_t kItemBytes = 4 * kKiB;  // What each may add to the journal.
    std::vector<HistoryItem> items;
    absl::flat_hash_map<std::string, size_t> open_chunks;
    for (size_t bytes = 0; next < batch.size() && bytes + items.size() * kItemBytes < limit;
         ++next) {
      HistoryItem& item = batch[next];
      bytes += item.body.size();
      if (item.kind == HistoryItem::Kind::kEvents) {
        const auto [chunk, is_new] = open_chunks.try_emplace(item.run);
        if (!is_new && items[chunk->second].body.size() < kChunkBytes) {
          items[chunk->second].body += std::exchange(item.body, {});
          continue;
        }
        chunk->second = items.size();
      }
      items.push_back(std::move(item));
    }
    return items;
  }

  const std::string path_;
  const bool wait_;
  std::unique_ptr<HistoryFile> file_;
  std::shared_ptr<std::vector<std::string>> pins_applied_;

  std::mutex mutex_;
  std::condition_variable changed_;
  HistoryConfig config_;
  std::shared_ptr<std::vector<std::string>> pins_ = std::make_shared<std::vector<std::string>>();
  std::vector<HistoryItem> queue_;
  size_t bytes_ = 0;
  std::pair<absl::Status, int64_t> loss_;
  bool closing_ = false;
  bool done_ = false;
};

absl::StatusOr<std::unique_ptr<History>> History::Open(const std::string& state_dir,
                                                       const HistoryConfig& config,
                                                       std::vector<std::string> pinned, bool wait) {
  const auto writer = std::make_shared<Writer>(HistoryFile::PathIn(state_dir), wait);
  // A full disk must not stop the sensor: the writer tries again.
  absl::Status opened = writer->OpenFile(config);
  if (absl::IsFailedPrecondition(opened) || absl::IsInvalidArgument(opened)) return opened;
  std::unique_ptr<History> history(new History);
  history->writer_ = writer;
  history->Configure(config);
  history->Pin(std::move(pinned));
  StartThread("picket-history", [writer] { writer->Run(); }).detach();
  return history;
}

size_t History::ShareBytes() const { return std::min(kLargestRunShare, config_.max_size / 32); }

bool History::HasRoomFor(absl::string_view run) {
  Share& share = shares_[run.substr(0, kLongestRun)];
  const bool has_room = share.bytes < ShareBytes() && writer_->HasRoom(/*for_record=*/false);
  share.missing += !has_room;
  has_gaps_ |= !has_room;
  return has_room;
}

// Packed here, while it is in the cache.
void History::Add(const RedactedEvent& event) {
  HistoryItem item{.run = RunOf(event)};
  const Event::Size size = event->size();
  const size_t longest = std::min(kLongestKeptField, config_.max_size / 256);
  const size_t bytes =
      size.bytes + 2 * size.texts + event->secret_details().size() * sizeof(SecretDetail);
  bytes > longest ? AppendToItem(event.Cut(longest), item.body) : AppendToItem(event, item.body);
  shares_[item.run].bytes += item.body.size();
  writer_->Push(std::move(item));
}

void History::Add(const Repeat& repeat) {
  HistoryItem item{.run = repeat.run.substr(0, kLongestRun)};
  Share& share = shares_[item.run];
  if (share.bytes >= ShareBytes() || !writer_->HasRoom(/*for_record=*/false)) return;
  AppendToItem(repeat, item.body);
  share.bytes += item.body.size();
  writer_->Push(std::move(item));
}

void History::Add(const Alert& record) {
  // Twice its share, so that a run's alerts outlast its events.
  Share& share = shares_[RunOf(record.event)];
  const bool is_over = share.bytes >= 2 * ShareBytes();
  if ((is_over && !StoryOf(record.event).empty()) || !writer_->HasRoom(/*for_record=*/true)) {
    share.missing += is_over;
    return;
  }
  const auto pack = [](const Alert& cut) { return PackRecord(cut, {}); };
  std::optional<std::string> body =
      TruncateRecord(record, std::min(kLongestKeptField, config_.max_size / 64), pack);
  if (!body) return;
  share.bytes += body->size();
  writer_->Push({HistoryItem::Kind::kRecord, RunOf(record.event), record.id, record.finding_id,
                 record.finding && !record.is_update, *std::move(body)});
}

void History::Pin(std::vector<std::string> runs) {
  if (runs == pinned_) return;
  pinned_ = runs;
  writer_->Change([&](HistoryConfig&, auto& pins) {
    pins = std::make_shared<std::vector<std::string>>(std::move(runs));
  });
}

void History::Configure(const HistoryConfig& config) {
  config_ = config;
  writer_->Change([&](HistoryConfig& limits, auto&) { limits = config; });
}

void History::Flush() {
  const Deadline now = std::chrono::steady_clock::now();
  const bool renew = now >= shares_end_ || shares_.size() > kMostShares;
  if (has_gaps_ && (renew || now >= next_gaps_)) WriteGaps();
  if (!renew) return;
  // Those that have used the most are remembered for their whole hour.
  absl::erase_if(shares_, [&](const auto& share) {
    return now >= shares_end_ || share.second.bytes < kLargestRunShare / 4;
  });
  if (shares_.size() > kMostShares / 2) shares_.clear();
  if (now >= shares_end_) shares_end_ = After(absl::Hours(1));
}

void History::WriteGaps() {
  for (auto& [run, share] : shares_) {
    if (share.missing == 0) continue;
    writer_->Push({.kind = HistoryItem::Kind::kGap,
                   .run = run,
                   .body = absl::StrCat(std::exchange(share.missing, 0))});
  }
  has_gaps_ = false;
  next_gaps_ = After(absl::Seconds(5));
}

std::pair<absl::Status, int64_t> History::TakeLoss() { return writer_->TakeLoss(); }

void History::Close() {
  if (std::exchange(closed_, true)) return;
  WriteGaps();
  writer_->Close();
}

}  // namespace picket

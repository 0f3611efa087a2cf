#include "output/record_queue.h"

#include "base/units.h"

namespace picket {
namespace {

constexpr size_t kRoomWhenWaiting = 4 * kMiB;
constexpr size_t kRoomForAll = 12 * kMiB;
constexpr size_t kRoomForUrgent = 16 * kMiB;
constexpr size_t kRoomForHealth = 17 * kMiB;

// After a batch the worker pauses this long, so that a flood costs one wake-up and one write a
// millisecond, not one a record. The first record after a lull is taken at once.
constexpr std::chrono::milliseconds kGatherTime(1);

}  // namespace

bool RecordQueue::Push(PackedRecord record, bool wait) {
  const size_t room = record.health                  ? kRoomForHealth
                      : record.level >= Level::kHigh ? kRoomForUrgent
                                                     : kRoomForAll;
  std::unique_lock lock(mutex_);
  if (wait) drained_.wait(lock, [&] { return bytes_ < kRoomWhenWaiting; });
  if (closed_ || bytes_ >= room) return false;
  bytes_ += record.bytes.capacity();
  records_.push_back(std::move(record));
  const bool first = records_.size() == 1;
  lock.unlock();
  if (first) filled_.notify_one();
  return true;
}

bool RecordQueue::Next(std::vector<PackedRecord>& batch, Deadline deadline) {
  batch.clear();
  std::unique_lock lock(mutex_);
  if (batch_bytes_ > 0) {
    bytes_ -= batch_bytes_;
    drained_.notify_all();
    if (bytes_ < kMiB) {
      lock.unlock();
      std::this_thread::sleep_for(kGatherTime);
      lock.lock();
    }
  }
  filled_.wait_until(lock, deadline, [&] { return !records_.empty() || woken_ || closed_; });
  woken_ = false;
  batch.swap(records_);
  batch_bytes_ = bytes_;
  return !closed_ || !batch.empty();
}

void RecordQueue::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  filled_.notify_one();
}

void RecordQueue::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  filled_.notify_one();
}

bool RecordQueue::WaitUntilIdle(Deadline deadline) {
  std::unique_lock lock(mutex_);
  return drained_.wait_until(lock, deadline, [&] { return idle(); });
}

}  // namespace picket

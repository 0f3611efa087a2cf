#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "bpf/abi.h"

namespace picket {

inline constexpr uint64_t kLongestHoldNanoseconds = 500'000'000;

// Lets the slot's process go on, if the slot still has that state. Gives whether it had.
bool EndHold(HoldSlot& slot, uint64_t state);

// A process that ends each hold that is overdue, and all of them once the sensor is gone. A thread
// would die or stop with the sensor.
class Watchdog {
 public:
  // `holds` is memory that a fork shares.
  static absl::StatusOr<std::unique_ptr<Watchdog>> Start(HoldTable& holds);
  // Turns holding off, and waits until no process is held.
  ~Watchdog();

  pid_t pid() const { return pid_; }
  // Continues it, if something has stopped it. False if it is dead.
  bool KeepRunning();
  // Starts another in a dead one's place.
  absl::Status Fork();

 private:
  explicit Watchdog(HoldTable& holds) : holds_(holds) {}

  HoldTable& holds_;
  pid_t pid_ = 0;
  Descriptor lifeline_;
};

}  // namespace picket

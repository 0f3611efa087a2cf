#pragma once

#include <array>
#include <cstdint>

#include "absl/time/time.h"
#include "bpf/abi.h"

namespace picket {

// The reader's side of ExecBatching. Times are in nanoseconds since boot.
class ExecBatcher {
 public:
  // The longest that a plain program's exec waits in the ring, by ExecOrigin.
  static constexpr absl::Duration kPeriods[kExecOrigins] = {absl::Milliseconds(30),
                                                            absl::Milliseconds(7)};

  explicit ExecBatcher(ExecBatching& shared) : shared_(shared) {}

  bool IsPlain(uint64_t program_key) const;
  void MarkPlain(uint64_t program_key);
  void ForgetProgram(uint64_t program_key);
  void ForgetPrograms();

  // For each exec of a plain program.
  void Count(ExecOrigin origin) { ++bursts_[origin].execs; }
  void OnDrained(uint64_t now);
  // How long the reader may now sleep.
  absl::Duration longest_wait() const { return longest_wait_; }

 private:
  struct Burst {
    uint64_t execs = 0;  // Since `counted_at`.
    uint64_t counted_at = 0;
    uint64_t end = 0;
    uint64_t changed_at = 0;  // The kernel's flag.
  };

  ExecBatching& shared_;
  std::array<Burst, kExecOrigins> bursts_;
  absl::Duration longest_wait_ = absl::InfiniteDuration();
};

}  // namespace picket

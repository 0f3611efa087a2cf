#include "capture/exec_batcher.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace picket {

bool ExecBatcher::IsPlain(uint64_t program_key) const {
  return shared_.plain_programs[PlainProgramSlot(program_key)] == program_key;
}

void ExecBatcher::MarkPlain(uint64_t program_key) {
  std::atomic_ref(shared_.plain_programs[PlainProgramSlot(program_key)]).store(program_key);
}

void ExecBatcher::ForgetProgram(uint64_t program_key) {
  std::atomic_ref(shared_.plain_programs[PlainProgramSlot(program_key)]).store(0);
}

void ExecBatcher::ForgetPrograms() {
  for (__u64& key : shared_.plain_programs) std::atomic_ref(key).store(0);
}

void ExecBatcher::OnDrained(uint64_t now) {
  longest_wait_ = absl::InfiniteDuration();
  for (int origin = 0; origin < kExecOrigins; ++origin) {
    Burst& burst = bursts_[origin];
    const uint64_t period = absl::ToInt64Nanoseconds(kPeriods[origin]);
    if (const uint64_t execs = std::exchange(burst.execs, 0); execs > 0) {
      // Slower execs would each be alone in their period, and be delayed for nothing.
      if (now - burst.counted_at < execs * period / 2) burst.end = now + period;
      burst.counted_at = now;
    }
    const bool in_burst = now < burst.end;
    if (in_burst != (shared_.in_burst[origin] != 0)) {
      std::atomic_ref(shared_.in_burst[origin]).store(in_burst);
      burst.changed_at = now;
    }
    // For one more period, since a hook may have read the flag just before it fell.
    if (in_burst || now < burst.changed_at + period)
      longest_wait_ = std::min(longest_wait_, kPeriods[origin]);
  }
}

}  // namespace picket

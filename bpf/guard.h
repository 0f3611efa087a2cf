// Keeps a tool out of processes that hold secrets, by ending it. Where the kernel allows, the
// programs of refusal.bpf.c act first, and this is only their backstop.
#pragma once

#include "hold.h"
#include "protection_marks.h"
#include "task_state.h"

// Ends the current process if it may not reach that one, and then gives `action`.
__noinline int Guard(__u64 pid_address, __u32 reach, __u32 action) {
  if (!protects || !holds.enforcing || !IsForbidden(TaskOf((void*)pid_address), reach))
    return kGuardIdle;
  if (reach == kReachEnviron && ProtectionOf(CurrentTgid()) & kListsProcesses) return kGuardIdle;
  return bpf_send_signal(kSignalKill) == 0 ? action : kGuardIdle;
}

// Whoever shares the table of descriptors has had a moment in which to use the new one.
static __always_inline __u32 GuardOpenFile(__u64 pid_address, enum Reach reach) {
  if (!protects) return kGuardIdle;
  const bool alone = LOAD(CurrentTask(), files, count.counter) == 1;
  return Guard(pid_address, reach, alone ? kGuardPrevented : kGuardKilled);
}

// For a call that was refused: whether by the guard.
static __always_inline __u32 TakeRefusal(void) {
  struct TaskState* state = protects ? FindState(CurrentTask()) : NULL;
  if (!state || !state->guard_refused) return kGuardIdle;
  state->guard_refused = false;
  return kGuardPrevented;
}

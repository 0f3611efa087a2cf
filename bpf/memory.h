// Reads of another process's memory, for both hook paths.
#pragma once

#include "arch.h"
#include "file_filter.h"
#include "guard.h"
#include "identity.h"
#include "ring.h"

// Gives whether it is PID 1 of the current process's namespace. Leaves `ref` alone if it is gone.
TAKES_POINTER int IdentifyTarget(struct ProcessRef* ref, __u64 pid_address) {
  struct task_struct* target = TaskOf((void*)pid_address);
  if (!ref || !target) return false;
  Identify(ref, target);
  struct upid* theirs = InnermostUpid(target);
  struct upid* ours = InnermostUpid(CurrentTask());
  return BPF_CORE_READ(theirs, nr) == 1 && BPF_CORE_READ(theirs, ns) == BPF_CORE_READ(ours, ns);
}

// A scan of memory takes thousands of calls. About one a second is told.
static __always_inline bool RepeatsLastRead(const struct MemoryRecord* record) {
  struct TaskState* state = MakeState(CurrentTask());
  const __u64 read = record->head.time >> 30 << 32 | record->target.tgid << 1 | record->denied;
  if (!state) return false;
  const bool repeats = state->last_memory_read == read;
  state->last_memory_read = read;
  return repeats;
}

enum MemoryOutcome { kMemoryReached, kMemoryDenied, kMemoryTargetStopped };

__noinline int ReportMemory(__u32 method, __u64 pid_address, __u32 outcome, __u32 guard) {
  if (!Wants(filter.process_accesses)) return 0;
  struct MemoryRecord record = {
      .guard = guard, .method = method, .denied = outcome == kMemoryDenied};
  record.target_is_init = IdentifyTarget(&record.target, pid_address);
  FillHead(&record.head, kRecordMemory, CurrentTask());
  if (record.target.tgid == record.head.self.tgid) return 0;
  if (method == kMemoryVmRead && guard != kGuardKilled && RepeatsLastRead(&record)) return 0;
  record.stopped_target = outcome == kMemoryTargetStopped;
  record.stopped_target ? SendUrgently(&record.head, sizeof record, kRecordMemory)
                        : Send(&record.head, sizeof record, kRecordMemory);
  return 0;
}

// For ptrace and process_vm_readv.
TAKES_POINTER int OnMemorySyscall(const struct Call* call) {
  if (!call) return 0;
  const bool is_ptrace = call->syscall == kSysPtrace;
  const __u64 first = call->arguments[0];
  if (is_ptrace && first != kPtraceAttach && first != kPtraceSeize) return 0;
  const bool denied = IsRefusal(call->result);
  if (!denied && (is_ptrace ? call->result != 0 : call->result <= 0)) return 0;
  const __u64 target = (__u64)FindPid(is_ptrace ? call->arguments[1] : first);
  // Only the thread that attached can use ptrace, and it won't return from this call.
  const __u32 guard = denied
                          ? TakeRefusal()
                          : Guard(target, kReachMemory, is_ptrace ? kGuardPrevented : kGuardKilled);
  const bool stopped = is_ptrace && first == kPtraceAttach && guard != kGuardIdle;
  return ReportMemory(is_ptrace ? kMemoryPtrace : kMemoryVmRead, target,
                      denied    ? kMemoryDenied
                      : stopped ? kMemoryTargetStopped
                                : kMemoryReached,
                      guard);
}

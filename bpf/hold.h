// Stops a new program before its first instruction, so that user space can edit or end it.
#pragma once

#include "identity.h"
#include "ring.h"

struct HoldTable holds;

static __always_inline __u32 HoldSlotIndex(__u32 tgid, __u32 probe) {
  __u32 index = tgid + probe;
  barrier_var(index);
  return index & (kHoldSlots - 1);
}

// A process that was killed while it was held must not be continued under its next owner's pid.
__noinline int ForgetHold(__u32 tgid) {
  for (__u32 probe = 0; probe < kHoldProbes; ++probe) {
    struct HoldSlot* slot = &holds.slots[HoldSlotIndex(tgid, probe)];
    const __u64 state = slot->state;
    if ((state & kPhaseMask) == kPhaseStopped && slot->tgid == tgid)
      SwapIfEqual(&slot->state, state, 0, &slot->lock);
  }
  return 0;
}

// A shell with job control puts each job in a process group of its own, within its session.
static __always_inline bool ParentWouldNotice(struct task_struct* task) {
  struct task_struct* parent = LOAD(task, real_parent);
  const __u32 marks = ProtectionOf(LOAD(parent, tgid));
  if (marks & kNoticesStops) return true;
  return marks & kMayControlJobs &&
         BPF_CORE_READ(task, signal, pids[kPidTypeGroup]) !=
             BPF_CORE_READ(parent, signal, pids[kPidTypeGroup]) &&
         BPF_CORE_READ(task, signal, pids[kPidTypeSession]) ==
             BPF_CORE_READ(parent, signal, pids[kPidTypeSession]);
}

static __always_inline __u64 PageFaults(struct task_struct* task) {
  return BPF_CORE_READ(task, min_flt) + BPF_CORE_READ(task, maj_flt);
}

static __always_inline enum HoldOutcome Hold(struct task_struct* task, struct ExecRecord* record) {
  if (LOAD(task, ptrace)) return kHoldTraced;
  if (ParentWouldNotice(task)) return kHoldWouldShow;
  if (record->head.self.pid == 0) return kHoldUnavailable;
  const __u64 since = record->head.time & ~(__u64)kPhaseMask;
  for (__u32 probe = 0; probe < kHoldProbes; ++probe) {
    const __u32 index = HoldSlotIndex(LOAD(task, tgid), probe);
    struct HoldSlot* slot = &holds.slots[index];
    if (!SwapIfEqual(&slot->state, 0, since | kPhaseStopping, &slot->lock)) continue;
    slot->tgid = LOAD(task, tgid);
    slot->pid = record->head.self.pid;
    // Read after the slot is taken: a watchdog that has cleared it will then see the slot.
    const bool stopped = *(volatile __u64*)&holds.enforcing && bpf_send_signal(kSignalStop) == 0;
    Publish(&slot->state, stopped ? since | kPhaseStopped : 0);
    if (!stopped) break;
    struct mm_struct* mm = LOAD(task, mm);
    record->hold = (struct HoldTicket){.slot = index,
                                       .state = since | kPhaseStopped,
                                       .stack_start = LOAD(mm, start_stack),
                                       .argv_start = LOAD(mm, arg_start),
                                       .environment_start = LOAD(mm, env_start),
                                       .environment_end = LOAD(mm, env_end),
                                       .page_faults = PageFaults(task)};
    return kHeld;
  }
  return kHoldUnavailable;
}

// The usual way to ask ps for environments is an e in an argument that has no dash.
__noinline int MayAskForEnvironments(__u64 argument) {
  char word[16] = {};
  bpf_probe_read_user_str(word, sizeof word, (void*)argument);
  for (__u32 i = 0; i < sizeof word && word[0] != '-'; ++i) {
    if (word[i] == 'e') return true;
  }
  return false;
}

__noinline int IsSystemPs(void) {
  enum { kPsWord = 0x007370 };
  struct task_struct* task = CurrentTask();
  struct file* exe = BPF_CORE_READ(task, mm, exe_file);
  __u32 name = 0;
  bpf_probe_read_kernel(&name, 3, BPF_CORE_READ(exe, f_path.dentry, d_name.name));
  return name == kPsWord && BPF_CORE_READ(exe, f_inode, i_uid.val) == 0 && !LOAD(task, ptrace);
}

// Whether ps seems told to print no environment. It doesn't wait, so this guess stands until user
// space has read all its arguments. It is refused while user space is behind.
__noinline int PsLooksHarmless(void) {
  enum { kMostArguments = 8 };
  struct task_struct* task = CurrentTask();
  if (bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) > Share(kLevelFlow)) return false;
  const __u64* argv = (__u64*)LOAD(task, mm, start_stack) + 1;
  for (int i = 1; i <= kMostArguments; ++i) {
    __u64 argument = 0;
    bpf_probe_read_user(&argument, sizeof argument, argv + i);
    if (argument == 0) return true;
    if (MayAskForEnvironments(argument)) break;
  }
  return false;
}

// For an exec whose record has its head.
__noinline int ProtectExec(__u32 slot) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch) return 0;
  struct task_struct* task = CurrentTask();
  const __u32 before = ProtectionOf(LOAD(task, tgid));
  __u32 marks = before & (kHoldChildExecs | kGuarded | kSecretSetMask);
  if (before & kHoldOwnExec) marks &= kGuarded;
  // An agent's new program may be a shell. User space will say.
  if (marks & kHoldChildExecs) marks |= kMayControlJobs;
  // It may come to hold any secret, so no tool may reach into it from now on.
  if (marks & kGuarded && IsSystemPs())
    marks = kGuarded | (PsLooksHarmless() ? kListsProcesses : 0);
  SetProtection(LOAD(task, tgid), marks);
  scratch->exec.hold.outcome = before & kHoldOwnExec ? Hold(task, &scratch->exec) : kHoldNotAsked;
  return 0;
}

// User space runs this itself. Unlike a write to the table, it can't hit a pid's next owner.
SEC("raw_tp")
int mark_process_0(struct MarkRequest* request) {
  struct task_struct* task = (void*)bpf_get_current_task();
  if (request->pid != 0) {
    task = TaskOf(FindPid(request->pid));
    struct ProcessRef found = {};
    Identify(&found, task);
    if (found.pid != request->pid || found.start != request->start ||
        BPF_CORE_READ(task, signal, live.counter) == 0) {
      return kProcessGone;
    }
    if (BPF_CORE_READ(task, self_exec_id) != request->exec_id) return kProcessExeced;
  }
  if (request->marks != kKeepMarks) SetProtection(BPF_CORE_READ(task, tgid), request->marks);
  return PageFaults(task) == request->page_faults ? kProcessNeverRan : kProcessRan;
}

// What the BPF programs and user space agree on for protection. docs/protect.md describes it.
#pragma once

#include <linux/types.h>

// Sixteen bits of marks for each thread group id. User space decides them, and the kernel carries
// them across forks and execs until it does.
enum {
  kHoldOwnExec = 1 << 0,     // Its next program is stopped before its first instruction.
  kHoldChildExecs = 1 << 1,  // So are those of its forks.
  kNoticesStops = 1 << 2,    // It stops itself when a child stops, as sudo does.
  kMayControlJobs = 1 << 3,  // A shell, which reports the stop of a job.
  kGuarded = 1 << 4,         // It is kept out of processes that hold other secrets.
  kListsProcesses = 1 << 5,  // ps, which reads every environ file and was told to print none.
  kCleanEnviron = 1 << 6,    // Its environ file holds no secret, whatever its memory does.
};

// The high byte says which secrets the process holds. Equal sets have equal numbers.
enum { kSecretSetShift = 8, kSecretSetMask = 0xFF00 };
enum { kAnySecrets, kNoSecrets, kFirstSecretSet, kSecretSets = 256 };

enum Reach { kReachEnviron, kReachMemory };

// For two different processes.
static inline int GuardForbids(__u32 reader, __u32 target, enum Reach reach) {
  const __u32 held = target >> kSecretSetShift;
  if (!(reader & kGuarded) || held == kNoSecrets) return 0;
  if (reach == kReachEnviron && target & kCleanEnviron) return 0;
  return held == kAnySecrets || held != reader >> kSecretSetShift;
}

static inline __u32 ProtectionOfFork(__u32 parent) {
  return (parent & ~(kListsProcesses | kHoldOwnExec)) |
         (parent & kHoldChildExecs ? kHoldOwnExec : 0);
}

// Prevented: the reader can't have seen a byte. Killed: it, or one of its threads, may have.
enum GuardAction { kGuardIdle, kGuardPrevented, kGuardKilled };

// A slot's state is the time of the hold in nanoseconds, with a phase in its low bits. So a late
// compare-and-swap can't take the slot's next hold. 0 is free.
enum { kHoldSlots = 1024, kHoldProbes = 8 };
enum { kPhaseStopping = 1, kPhaseStopped, kPhaseMask = 3 };

struct HoldSlot {
  __u64 state;
  __u32 tgid;
  __u32 pid;   // In the sensor's PID namespace.
  __u64 lock;  // Only on a kernel without compare-and-swap.
};

struct HoldTable {
  __u64 enforcing;  // No new hold and no kill without it. The watchdog clears it at the end.
  __u64 overdue;    // How many holds the watchdog has ended.
  struct HoldSlot slots[kHoldSlots];
};

enum HoldOutcome {
  kHoldNotAsked,
  kHeld,
  kHoldTraced,       // A debugger would show the stop.
  kHoldWouldShow,    // So would its parent.
  kHoldUnavailable,  // No slot, no pid in the sensor's namespace, or the signal failed.
};

// The rest is set only if the outcome is kHeld.
struct HoldTicket {
  __u32 outcome;
  __u32 slot;
  __u64 state;
  __u64 stack_start;
  __u64 argv_start;
  __u64 environment_start;
  __u64 environment_end;
  __u64 page_faults;  // A program's first instruction always adds one.
};

// The arguments of the program `mark_process`, and its result.
enum { kKeepMarks = 1 << 16 };

struct MarkRequest {
  __u64 pid;  // 0 for the caller, which is not checked.
  __u64 start;
  __u64 exec_id;
  __u64 page_faults;
  __u64 marks;  // Set only if the process still runs that exec's program.
};

enum MarkResult { kProcessGone, kProcessExeced, kProcessRan, kProcessNeverRan };

// For kernels that can't refuse a call. A call goes on after SIGKILL, but the kernel then pins no
// page of another process, so it reads nothing. This also meets a descriptor that a tool inherited.
#pragma once

#include "copies.h"
#include "descriptors.h"
#include "open.h"

// Whether another thread has taken this number for a file that it is still opening.
__noinline int IsBeingOpened(__u32 descriptor) {
  struct fdtable* table = LOAD(CurrentTask(), files, fdt);
  if (descriptor >= LOAD(table, max_fds) || FileOfDescriptor(descriptor)) return false;
  __u64 taken = 0;
  bpf_probe_read_kernel(&taken, sizeof taken,
                        BPF_CORE_READ(table, open_fds) + descriptor / kDescriptorsInWord);
  return taken >> descriptor % kDescriptorsInWord & 1;
}

__noinline int GuardRead(__u32 slot, __u32 descriptor) {
  // The kernel looks the number up again after this hook, so a thread that reads it in a loop would
  // get a file that arrives in between. A short wait makes that rare, not impossible.
  enum { kLooks = 2048 };
  struct file* file = FileOfDescriptor(descriptor);
  if (!file) {
    for (int look = 0; look < kLooks && IsBeingOpened(descriptor); ++look) {
    }
    file = FileOfDescriptor(descriptor);
  }
  const int reach = ReachOfFile(file);
  if (reach < 0) return 0;
  const __u64 owner = (__u64)OwnerOf(BPF_CORE_READ(file, f_inode));
  const __u32 guard = Guard(owner, reach, kGuardPrevented);
  if (guard == kGuardIdle) return 0;
  if (reach == kReachMemory) return ReportMemory(kMemoryFile, owner, kMemoryReached, guard);
  return ReportOpen(slot, (__u64)file, kAccessRead, kIsEnviron | guard << kGuardShift, 0);
}

static __always_inline void OnSyscallEnter(__u64* ctx, __u32 copy) {
  struct pt_regs* regs = (void*)ctx[0];
  const __u16 meanings = MeaningsOf(regs, kGuardedCalls);
  if (meanings == 0 || !IsGuarded()) return;
  const enum GuardedCall kind = SyscallOf(meanings, CurrentTask());
  if (kind == kCallOther || !ClaimInScope(ctx, kHookSyscallEnter, copy)) return;
  struct Call call;
  ReadCall(&call, regs, kSysOther, 0);
  if (kind == kCallRead) {
    GuardRead(ScratchSlot(kGuardScratch, copy), call.arguments[0]);
    return;
  }
  const __u64 target = (__u64)FindPid(call.arguments[0]);
  if (Guard(target, kReachMemory, kGuardPrevented) != kGuardIdle)
    ReportMemory(kind == kCallVmRead ? kMemoryVmRead : kMemoryVmWrite, target, kMemoryReached,
                 kGuardPrevented);
}
HOOK("tp_btf/sys_enter", on_syscall_enter, OnSyscallEnter)

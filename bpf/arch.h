// The header of the architecture that picket is built for, and what follows from it. User space
// sees only its macros: the CPU feature that Vectorscan needs, and the kernel's functions for the
// system calls that have an fexit hook.
#pragma once

#if defined(__aarch64__) || defined(__TARGET_ARCH_arm64)
#include "arch_arm64.h"
#else
#include "arch_x86.h"
#endif

#ifdef __bpf__
// Runs for every syscall on the host, so the usual answer, 0, takes two loads.
static __always_inline __u16 MeaningsOf(struct pt_regs* regs, const union Meanings* table) {
  __u64 number = SyscallNumber(regs);
  barrier_var(number);
  return number < kSyscallNumbers ? table[number].either : 0;
}

static __always_inline __u8 SyscallOf(__u16 meanings, struct task_struct* task) {
  return IsCompat(task) ? meanings >> 8 : meanings & 0xFF;
}

static __always_inline long SyscallResult(__u64 raw) {
  return IsCompat(CurrentTask()) ? (int)raw : (long)raw;
}
#endif  // __bpf__

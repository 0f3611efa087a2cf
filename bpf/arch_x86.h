// All that is particular to x86-64, which also runs 32-bit code. Include arch.h instead.
#pragma once

#define CPU_FEATURE "SSE4.2"
#define HAS_CPU_FEATURE() __builtin_cpu_supports("sse4.2")

#define PTRACE_FUNCTION "__x64_sys_ptrace"
#define PTRACE32_FUNCTION "__ia32_compat_sys_ptrace"
#define VM_READ_FUNCTION "__x64_sys_process_vm_readv"
#define VM_READ32_FUNCTION "__ia32_sys_process_vm_readv"

#ifdef __bpf__
#include "syscalls.h"

// NOLINTBEGIN(readability-identifier-naming): the names must be the kernel's.
struct pt_regs {
  unsigned long bx, cx, dx, si, di, bp, r8, r9, r10, orig_ax;
} __attribute__((preserve_access_index));

struct thread_info {
  __u32 status;
} __attribute__((preserve_access_index));
// NOLINTEND(readability-identifier-naming)

enum { kOpenDirectory = 0200000 };

// clang-format off
static const union Meanings kSyscalls[kSyscallNumbers] = {
    [0].native = kSysRead, [3].compat = kSysRead,
    [19].native = kSysReadv, [145].compat = kSysReadv,
    [45].native = kSysRecvfrom, [371].compat = kSysRecvfrom,
    [47].native = kSysRecvmsg, [372].compat = kSysRecvmsg,
    [299].native = kSysRecvmmsg,
    [337].compat = kSysRecvmmsg, [417].compat = kSysRecvmmsg,
    [1].native = kSysWrite, [4].compat = kSysWrite,
    [20].native = kSysWritev, [328].native = kSysWritev,
    [146].compat = kSysWritev, [379].compat = kSysWritev,
    [40].native = kSysSendfile,
    [187].compat = kSysSendfile, [239].compat = kSysSendfile,
    [275].native = kSysSplice, [313].compat = kSysSplice,
    [44].native = kSysSendto, [369].compat = kSysSendto,
    [46].native = kSysSendmsg, [370].compat = kSysSendmsg,
    [307].native = kSysSendmmsg, [345].compat = kSysSendmmsg,
    [42].native = kSysConnect, [362].compat = kSysConnect,
    [102].compat = kSysSocketcall,
    [101].native = kSysPtrace, [26].compat = kSysPtrace,
    [310].native = kSysVmRead, [347].compat = kSysVmRead,
    [87].native = kSysUnlink, [84].native = kSysUnlink,
    [10].compat = kSysUnlink, [40].compat = kSysUnlink,
    [263].native = kSysUnlinkat, [301].compat = kSysUnlinkat,
    [82].native = kSysRename, [38].compat = kSysRename,
    [264].native = kSysRenameat, [302].compat = kSysRenameat,
    [316].native = kSysRenameat2, [353].compat = kSysRenameat2,
    [86].native = kSysLink, [9].compat = kSysLink,
    [265].native = kSysLinkat, [303].compat = kSysLinkat,
    [88].native = kSysSymlink, [83].compat = kSysSymlink,
    [266].native = kSysSymlinkat, [304].compat = kSysSymlinkat,
    [2].native = kSysOpen, [5].compat = kSysOpen,
    [85].native = kSysCreat, [8].compat = kSysCreat,
    [257].native = kSysOpenat, [295].compat = kSysOpenat,
    [437].native = kSysOpenat2, [437].compat = kSysOpenat2,
    [304].native = kSysOpenByHandle, [342].compat = kSysOpenByHandle,
};

static const union Meanings kGuardedCalls[kSyscallNumbers] = {
    [0].native = kCallRead, [3].compat = kCallRead,      // read
    [17].native = kCallRead, [180].compat = kCallRead,   // pread64
    [19].native = kCallRead, [145].compat = kCallRead,   // readv
    [295].native = kCallRead, [333].compat = kCallRead,  // preadv
    [327].native = kCallRead, [378].compat = kCallRead,  // preadv2
    [310].native = kCallVmRead, [347].compat = kCallVmRead,
    [311].native = kCallVmWrite, [348].compat = kCallVmWrite,
};
// clang-format on

static __always_inline bool IsCompat(struct task_struct* task) {
  const __u32 ts_compat = 0x2;
  return LOAD(ThreadInfoOf(task), status) & ts_compat;
}

static __always_inline __u32 SyscallNumber(struct pt_regs* regs) {
  const __u32 x32_bit = 0x40000000;
  return (__u32)regs->orig_ax & ~x32_bit;
}

static __always_inline void ReadCall(struct Call* call, struct pt_regs* regs, enum Syscall syscall,
                                     long result) {
  const __u64 dx = regs->dx, si = regs->si, di = regs->di;
  if (IsCompat(CurrentTask())) {
    *call = (struct Call){
        {(__u32)regs->bx, (__u32)regs->cx, (__u32)dx, (__u32)si, (__u32)di, (__u32)regs->bp},
        result,
        syscall,
        true};
    // Or the compiler picks a member at run time, which CO-RE can't relocate.
    barrier();
  } else {
    *call = (struct Call){{di, si, dx, regs->r10, regs->r8, regs->r9}, result, syscall, false};
  }
}
#endif  // __bpf__

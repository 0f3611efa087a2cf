// All that is particular to arm64, which may also run 32-bit Arm code. Include arch.h instead.
#pragma once

// Every such CPU that runs Linux has it.
#define CPU_FEATURE "NEON"
#define HAS_CPU_FEATURE() true

#define PTRACE_FUNCTION "__arm64_sys_ptrace"
#define PTRACE32_FUNCTION "__arm64_compat_sys_ptrace"
#define VM_READ_FUNCTION "__arm64_sys_process_vm_readv"
// There is no VM_READ32_FUNCTION: 32-bit code goes through the same function.

#ifdef __bpf__
#include "syscalls.h"

// NOLINTBEGIN(readability-identifier-naming): the names must be the kernel's.
struct pt_regs {
  __u64 regs[31];
  __u64 orig_x0;
  __s32 syscallno;
} __attribute__((preserve_access_index));

struct thread_info {
  unsigned long flags;
} __attribute__((preserve_access_index));
// NOLINTEND(readability-identifier-naming)

enum { kOpenDirectory = 040000 };

// In 32-bit code: sendto and recvfrom, without their last two arguments.
enum { kCompatSend = 289, kCompatRecv = 291 };

// clang-format off
static const union Meanings kSyscalls[kSyscallNumbers] = {
    [63].native = kSysRead, [3].compat = kSysRead,
    [65].native = kSysReadv, [145].compat = kSysReadv,
    [207].native = kSysRecvfrom,
    [kCompatRecv].compat = kSysRecvfrom, [292].compat = kSysRecvfrom,
    [212].native = kSysRecvmsg, [297].compat = kSysRecvmsg,
    [243].native = kSysRecvmmsg,
    [365].compat = kSysRecvmmsg, [417].compat = kSysRecvmmsg,
    [64].native = kSysWrite, [4].compat = kSysWrite,
    [66].native = kSysWritev, [287].native = kSysWritev,
    [146].compat = kSysWritev, [393].compat = kSysWritev,
    [71].native = kSysSendfile,
    [187].compat = kSysSendfile, [239].compat = kSysSendfile,
    [76].native = kSysSplice, [340].compat = kSysSplice,
    [206].native = kSysSendto,
    [kCompatSend].compat = kSysSendto, [290].compat = kSysSendto,
    [211].native = kSysSendmsg, [296].compat = kSysSendmsg,
    [269].native = kSysSendmmsg, [374].compat = kSysSendmmsg,
    [203].native = kSysConnect, [283].compat = kSysConnect,
    [117].native = kSysPtrace, [26].compat = kSysPtrace,
    [270].native = kSysVmRead, [376].compat = kSysVmRead,
    [10].compat = kSysUnlink, [40].compat = kSysUnlink,
    [35].native = kSysUnlinkat, [328].compat = kSysUnlinkat,
    [38].compat = kSysRename,
    [38].native = kSysRenameat, [329].compat = kSysRenameat,
    [276].native = kSysRenameat2, [382].compat = kSysRenameat2,
    [9].compat = kSysLink,
    [37].native = kSysLinkat, [330].compat = kSysLinkat,
    [83].compat = kSysSymlink,
    [36].native = kSysSymlinkat, [331].compat = kSysSymlinkat,
    [5].compat = kSysOpen,
    [8].compat = kSysCreat,
    [56].native = kSysOpenat, [322].compat = kSysOpenat,
    [437].native = kSysOpenat2, [437].compat = kSysOpenat2,
    [265].native = kSysOpenByHandle, [371].compat = kSysOpenByHandle,
};

static const union Meanings kGuardedCalls[kSyscallNumbers] = {
    [63].native = kCallRead, [3].compat = kCallRead,     // read
    [67].native = kCallRead, [180].compat = kCallRead,   // pread64
    [65].native = kCallRead, [145].compat = kCallRead,   // readv
    [69].native = kCallRead, [361].compat = kCallRead,   // preadv
    [286].native = kCallRead, [392].compat = kCallRead,  // preadv2
    [270].native = kCallVmRead, [376].compat = kCallVmRead,
    [271].native = kCallVmWrite, [377].compat = kCallVmWrite,
};
// clang-format on

static __always_inline bool IsCompat(struct task_struct* task) {
  const __u64 tif_32bit = 1 << 22;
  return LOAD(ThreadInfoOf(task), flags) & tif_32bit;
}

static __always_inline __u32 SyscallNumber(struct pt_regs* regs) { return regs->syscallno; }

static __always_inline void ReadCall(struct Call* call, struct pt_regs* regs, enum Syscall syscall,
                                     long result) {
  // x0 holds the result by now.
  *call = (struct Call){
      {regs->orig_x0, regs->regs[1], regs->regs[2], regs->regs[3], regs->regs[4], regs->regs[5]},
      result,
      syscall,
      IsCompat(CurrentTask())};
  if (!call->compat) return;
#pragma unroll
  for (int i = 0; i < 6; ++i) call->arguments[i] = (__u32)call->arguments[i];
  const __u32 number = SyscallNumber(regs);
  if (number == kCompatSend || number == kCompatRecv) call->arguments[4] = 0;
}
#endif  // __bpf__

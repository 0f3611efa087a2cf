// The system calls that picket reads, under names that every architecture shares.
#pragma once

#include "portability.h"

enum Syscall {
  kSysOther,
  // From here, calls that matter only with kMarkDatagrams.
  kSysRead,
  kSysReadv,
  kSysRecvfrom,
  kSysRecvmsg,
  kSysRecvmmsg,
  kSysWrite,
  kSysWritev,
  kSysSendfile,
  kSysSplice,
  // From here, the other calls on sockets.
  kSysSendto,
  kSysSendmsg,
  kSysSendmmsg,
  kSysConnect,
  kSysSocketcall,
  // From here, memory.
  kSysPtrace,
  kSysVmRead,
  // From here, changes. This one is rmdir too.
  kSysUnlink,
  kSysUnlinkat,
  kSysRename,
  kSysRenameat,
  kSysRenameat2,
  kSysLink,
  kSysLinkat,
  kSysSymlink,
  kSysSymlinkat,
  // From here, opens.
  kSysOpen,
  kSysCreat,
  kSysOpenat,
  kSysOpenat2,
  kSysOpenByHandle,
};

// The calls that the guard looks at as they begin.
enum GuardedCall { kCallOther, kCallRead, kCallVmRead, kCallVmWrite };

// What a syscall number means to 64-bit code, and to 32-bit code.
union Meanings {
  struct {
    __u8 native;
    __u8 compat;
  };
  __u16 either;
};

enum { kSyscallNumbers = 512 };

// A system call that has returned.
struct Call {
  __u64 arguments[6];
  long result;
  __u32 syscall;
  bool compat;
};

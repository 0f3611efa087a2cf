// The hook path that every kernel allows. The raw sys_exit tracepoint also sees 32-bit calls, which
// the per-syscall ones skip. It doesn't see io_uring.
#pragma once

#include "change.h"
#include "copies.h"
#include "open.h"
#include "socket_calls.h"

TAKES_POINTER int HandleUsualDescriptor(__u32 slot, __u32 descriptor,
                                        const struct Request* request) {
  struct files_struct* files = LOAD(CurrentTask(), files);
  return request && IsEmbedded(files, descriptor) &&
         HandleUsualOpen(slot, EmbeddedFile(files, descriptor), request);
}

TAKES_POINTER int OnOpenSyscall(__u32 slot, const struct Call* call) {
  if (!call) return 0;
  const enum Syscall syscall = call->syscall;
  const __u64* arguments = call->arguments;
  const bool has_dirfd = syscall == kSysOpenat || syscall == kSysOpenat2;
  struct Request request = {arguments[0], kAtFdCwd, true, false};
  if (has_dirfd) request = (struct Request){arguments[1], arguments[0], true, false};
  if (syscall == kSysOpenByHandle) request.name = 0;
  if (call->result >= 0) {
    if (kHasQuickFilter && HandleUsualDescriptor(slot, call->result, &request)) return 0;
    return OnOpened(slot, (__u64)FileOfDescriptor(call->result), &request);
  }
  __u64 flags = has_dirfd ? arguments[2] : arguments[1];
  if (syscall == kSysCreat) flags = kOpenCreate | kOpenWriteOnly;
  if (syscall == kSysOpenat2) bpf_probe_read_user(&flags, sizeof flags, (void*)arguments[2]);
  return OnOpenRefused(slot, &request, flags);
}

TAKES_POINTER int SetPlace(struct Place* place, int dirfd, __u64 name) {
  struct path* folder = (void*)StartingFolder(dirfd);
  if (!place) return 0;
  *place =
      (struct Place){name, (__u64)BPF_CORE_READ(folder, dentry), (__u64)BPF_CORE_READ(folder, mnt)};
  return 0;
}

static __always_inline enum ChangeKind KindOfChange(const struct Call* call) {
  if (call->syscall == kSysRenameat2 && call->arguments[4] & kRenameExchange)
    return kChangeExchange;
  if (call->syscall < kSysRename) return kChangeDelete;
  if (call->syscall < kSysLink) return kChangeRename;
  return call->syscall < kSysSymlink ? kChangeLink : kChangeSymlink;
}

TAKES_POINTER int OnChangeSyscall(__u32 slot, const struct Call* call) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!call || !scratch) return 0;
  const __u64* arguments = call->arguments;
  struct Change change = {.kind = KindOfChange(call), .in_user_memory = true};
  if (!WantsChange(change.kind)) return 0;
  switch (call->syscall) {
    case kSysUnlinkat:
    case kSysRenameat:
    case kSysRenameat2:
    case kSysLinkat:
      change.follows_link = call->syscall == kSysLinkat && arguments[4] & kAtSymlinkFollow;
      SetPlace(&change.from, arguments[0], arguments[1]);
      SetPlace(&change.to, arguments[2], arguments[3]);
      break;
    case kSysSymlinkat:
      change.from.name = arguments[0];
      SetPlace(&change.to, arguments[1], arguments[2]);
      break;
    default:
      SetPlace(&change.from, kAtFdCwd, arguments[0]);
      SetPlace(&change.to, kAtFdCwd, arguments[1]);
  }
  if (BuildChange(slot, &change)) SendChange(&scratch->change, call->result != 0);
  return 0;
}

static __always_inline void OnSyscallExit(__u64* ctx, __u32 copy) {
  struct pt_regs* regs = (void*)ctx[0];
  const __u16 meanings = MeaningsOf(regs, kSyscalls);
  if (meanings == 0) return;
  struct task_struct* task = CurrentTask();
  const enum Syscall syscall = SyscallOf(meanings, task);
  if (syscall == kSysOther ||
      (syscall < kSysSendto && !(*MarksOf(LOAD(task, tgid)) & kMarkDatagrams)))
    return;
  const long result = SyscallResult(ctx[1]);
  // A failed send may have tried to connect.
  const bool is_attempt = syscall < kSysPtrace ? syscall >= kSysSendto : IsRefusal(result);
  if (result < 0 && !is_attempt) return;
  if (!ClaimInScope(ctx, kHookSyscallExit, copy)) return;

  struct Call call;
  ReadCall(&call, regs, syscall, result);
  const __u32 slot = ScratchSlot(kOpenScratch, copy);
  if (syscall >= kSysOpen) {
    OnOpenSyscall(slot, &call);
  } else if (syscall >= kSysUnlink) {
    OnChangeSyscall(slot, &call);
  } else if (syscall >= kSysPtrace) {
    OnMemorySyscall(&call);
  } else {
    OnSocketSyscall(&call);
  }
}
HOOK("tp_btf/sys_exit", on_syscall_exit, OnSyscallExit)

// The hook path for kernels that allow fexit. It costs other syscalls nothing, and sees io_uring.
#pragma once

#include "copies.h"
#include "open.h"
#include "transfer.h"

// security_file_open would miss refusals by mode bits, and environ's own ptrace check. do_filp_open
// would miss opens by handle. A lookup that must be tried again ends here with neither result.
static __always_inline void OnFileOpen(__u64* ctx, __u32 copy) {
  if (!ClaimInScope(ctx, kHookFileOpen, copy)) return;
  const __u32 slot = ScratchSlot(kOpenScratch, copy);
  struct nameidata* lookup = (void*)ctx[0];
  const __u32 flags = ((struct open_flags*)ctx[1])->open_flag;
  // exec opens its program and loader here too; the exec record tells of those.
  if (flags & kFlagsOpenedForExec) return;
  const __u64 result = Address((void*)ctx[3]);
  const bool opened = result < (__u64)-kMaxErrno;
  if (!opened && !IsRefusal(result)) return;
  const struct Request request = {.name = (__u64)BPF_CORE_READ(lookup, name, name),
                                  .dirfd = lookup->dfd,
                                  .followed_no_link = lookup->total_link_count == 0};
  if (!opened) {
    OnOpenRefused(slot, &request, flags);
  } else if (!HandleUsualOpen(slot, (void*)ctx[3], &request)) {
    OnOpened(slot, result, &request);
  }
}
HOOK("fexit/path_openat", on_file_open, OnFileOpen)

// The arguments are the socket, the kernel's copy of the address, its size and the flags.
static __always_inline void OnConnect(__u64* ctx, enum HookId hook, __u32 copy) {
  if (!ClaimInScope(ctx, hook, copy)) return;
  struct socket* socket = (void*)ctx[0];
  OnConnectReturned((__u64)BPF_CORE_READ(socket, sk), Address((void*)ctx[1]), false, (int)ctx[4]);
}

// These two are called through a pointer, so unlike __sys_connect_file they are never inlined.
SHARED_HOOK("fexit/inet_stream_connect", on_stream_connect, OnConnect, kHookStreamConnect)
SHARED_HOOK("fexit/inet_dgram_connect", on_datagram_connect, OnConnect, kHookDatagramConnect)

// The connects that reach neither of those: what an LSM refuses, and SCTP, which is a module.
static __always_inline void OnSocketConnect(__u64* ctx, __u32 copy) {
  struct socket* socket = (void*)ctx[0];
  struct sock* sock = BPF_CORE_READ(socket, sk);
  const bool refused = (int)ctx[3] != 0;
  if (!refused && BPF_CORE_READ(sock, sk_protocol) != kProtocolSctp) return;
  if (IsUdp(sock) || !ClaimInScope(ctx, kHookSocketConnect, copy)) return;
  struct SocketAddress peer = {};
  bpf_probe_read_kernel(&peer, sizeof peer, (void*)ctx[1]);
  ReportConnect((__u64)sock, &peer, refused ? kConnectFailed : kConnectPending);
}
HOOK("fexit/security_socket_connect", on_socket_connect, OnSocketConnect)

// The call has moved its iterator past the message, so this goes back to the start.
static __always_inline void LocateMessage(struct Transfer* transfer, struct msghdr* message) {
  const __u8 type = BPF_CORE_READ(message, msg_iter.iter_type);
  const __u64 offset = BPF_CORE_READ(message, msg_iter.iov_offset);
  __u64 data = (__u64)BPF_CORE_READ(message, msg_iter.kvec);
  if (bpf_core_enum_value_exists(enum iter_type, ITER_UBUF) &&
      type == bpf_core_enum_value(enum iter_type, ITER_UBUF)) {
    transfer->data = data + (offset > (__u64)transfer->result ? offset - transfer->result : 0);
    transfer->layout = kLayoutFlat;
    return;
  }
  if (type != bpf_core_enum_value(enum iter_type, ITER_IOVEC)) return;
  long before = transfer->result - offset;
  for (int i = 0; i < kMaxSegments && before > 0; ++i) {
    struct Segment segment = {};
    data -= sizeof segment;
    bpf_probe_read_kernel(&segment, sizeof segment, (void*)data);
    before -= segment.size;
  }
  transfer->data = data;
  if (before == 0) transfer->layout = kLayoutKernelVector;
}

__noinline int OnMessageReturned(__u64 sock, __u64 message_address, int result, int received) {
  struct msghdr* message = (void*)message_address;
  struct Transfer transfer = {.sock = sock, .result = result, .received = received != 0};
  transfer.fast_open = BPF_CORE_READ(message, msg_flags) & kSendFastOpen;
  if (BPF_CORE_READ(message, msg_namelen) != 0)
    transfer.address = (__u64)BPF_CORE_READ(message, msg_name);
  if (result > 0) LocateMessage(&transfer, message);
  return OnTransfer(&transfer);
}

// The arguments are the socket, the message, its size and, for a receive, the flags. All traffic
// of the host comes by here, so a stream is sent on its way with a few loads.
static __always_inline void OnTraffic(__u64* ctx, enum HookId hook, __u32 copy) {
  struct sock* sock = ((struct socket*)ctx[0])->sk;
  struct msghdr* message = (void*)ctx[1];
  const bool received = hook == kHookReceive || hook == kHookReceive6;
  if (sock->sk_protocol != kProtocolUdp && sock->__sk_common.skc_dport != kDnsPort &&
      (received || !(message->msg_flags & kSendFastOpen))) {
    return;
  }
  if ((received && !HasMark(kMarkDatagrams)) || !ClaimInScope(ctx, hook, copy)) return;
  OnMessageReturned(Address(sock), Address(message), (int)ctx[received ? 4 : 3], received);
}
SHARED_HOOK("fexit/inet_sendmsg", on_send, OnTraffic, kHookSend)
SHARED_HOOK("fexit/inet6_sendmsg", on_send6, OnTraffic, kHookSend6)
SHARED_HOOK("fexit/inet_recvmsg", on_receive, OnTraffic, kHookReceive)
SHARED_HOOK("fexit/inet6_recvmsg", on_receive6, OnTraffic, kHookReceive6)

// What lies below these system calls is static, and may be inlined.
static __always_inline void OnMemoryCall(__u64* ctx, enum HookId hook) {
  if (!InScope(CurrentTask())) return;
  struct Call call;
  ReadCall(&call, (void*)ctx[0],
           hook == kHookPtrace || hook == kHookPtrace32 ? kSysPtrace : kSysVmRead,
           SyscallResult(ctx[1]));
  OnMemorySyscall(&call);
}
SINGLE_HOOK("fexit/" PTRACE_FUNCTION, on_ptrace, OnMemoryCall, kHookPtrace)
SINGLE_HOOK("fexit/" PTRACE32_FUNCTION, on_ptrace32, OnMemoryCall, kHookPtrace32)
SINGLE_HOOK("fexit/" VM_READ_FUNCTION, on_vm_read, OnMemoryCall, kHookVmRead)
#ifdef VM_READ32_FUNCTION
SINGLE_HOOK("fexit/" VM_READ32_FUNCTION, on_vm_read32, OnMemoryCall, kHookVmRead32)
#endif

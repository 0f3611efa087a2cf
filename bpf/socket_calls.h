// The arguments of the system calls on sockets, for the tracepoint path.
#pragma once

#include "arch.h"
#include "transfer.h"

enum { kMaxMessages = 1024 };  // The most that one sendmmsg takes.

// The user's struct mmsghdr. A struct msghdr ends before `size`.
struct Header {
  __u64 address;
  __u32 address_size;
  __u64 vector;
  __u64 unread[4];
  __u64 size;
};

struct Header32 {
  __u32 address;
  __u32 address_size;
  __u32 vector;
  __u32 unread[4];
  __u32 size;
};

// `transfer` has all that doesn't depend on the header.
static __always_inline int ReadMessage(const struct Call* call, struct Transfer* transfer,
                                       __u32 index) {
  const bool has_size =
      (call->syscall == kSysSendmmsg || call->syscall == kSysRecvmmsg) && call->result > 0;
  if (call->compat) {
    const struct Header32* header = (struct Header32*)call->arguments[1] + index;
    __u32 start[3] = {};
    bpf_probe_read_user(start, sizeof start, header);
    transfer->address = start[1] != 0 ? start[0] : 0;
    transfer->data = start[2];
    if (has_size) bpf_probe_read_user(&transfer->result, sizeof(int), &header->size);
  } else {
    const struct Header* header = (struct Header*)call->arguments[1] + index;
    __u64 start[3] = {};
    bpf_probe_read_user(start, sizeof start, header);
    transfer->address = (__u32)start[1] != 0 ? start[0] : 0;
    transfer->data = start[2];
    if (has_size) bpf_probe_read_user(&transfer->result, sizeof(int), &header->size);
  }
  return OnTransfer(transfer);
}

// A function that a long loop calls must be global, so that it is verified once.
#ifdef BASIC_KERNEL
struct MessageArguments {
  struct Call call;
  struct Transfer transfer;
};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct MessageArguments);
} message_arguments SEC(".maps");

// Not on the stack, of which this chain of calls has none to spare.
static const __u32 kOnlyEntry = 0;

__noinline int OnStoredMessage(__u32 index) {
  struct MessageArguments* stored = bpf_map_lookup_elem(&message_arguments, &kOnlyEntry);
  return stored ? ReadMessage(&stored->call, &stored->transfer, index) : 0;
}

static __always_inline int OnMessage(const struct Call* call, struct Transfer* transfer,
                                     __u32 index) {
  struct MessageArguments* stored =
      index == 0 ? bpf_map_lookup_elem(&message_arguments, &kOnlyEntry) : NULL;
  if (stored) {
    stored->call = *call;
    stored->transfer = *transfer;
  }
  return OnStoredMessage(index);
}
#else
__noinline int OnMessage(const struct Call* call, struct Transfer* transfer, __u32 index) {
  return call && transfer ? ReadMessage(call, transfer, index) : 0;
}
#endif

static __always_inline int OnMessages(const struct Call* call, struct Transfer* transfer) {
  // A call that failed may still have tried to connect.
  for (int i = 0; i < kMaxMessages && (i == 0 || i < call->result); ++i)
    OnMessage(call, transfer, i);
  return 0;
}

// 32-bit code may make any of the calls through socketcall, with its arguments in memory.
TAKES_POINTER int UnpackSocketcall(struct Call* call) {
  static const struct {
    __u8 syscall;
    __u8 arguments;
  } kCalls[32] = {[3] = {kSysConnect, 3},  [9] = {kSysSendto, 4},    [10] = {kSysRecvfrom, 4},
                  [11] = {kSysSendto, 6},  [12] = {kSysRecvfrom, 6}, [16] = {kSysSendmsg, 3},
                  [17] = {kSysRecvmsg, 3}, [19] = {kSysRecvmmsg, 4}, [20] = {kSysSendmmsg, 4}};
  if (!call) return false;
  __u64 number = (__u32)call->arguments[0];
  CLAMP(number, 31);
  __u32 packed[6] = {};
  __u64 size = kCalls[number].arguments * sizeof packed[0];
  CLAMP(size, sizeof packed);
  if (size == 0 || bpf_probe_read_user(packed, size, (void*)call->arguments[1])) return false;
  call->syscall = kCalls[number].syscall;
  for (int i = 0; i < 6; ++i) call->arguments[i] = packed[i];
  return true;
}

TAKES_POINTER int OnSocketSyscall(struct Call* call) {
  if (!call || (call->syscall == kSysSocketcall && !UnpackSocketcall(call))) return 0;
  const enum Syscall syscall = call->syscall;
  const __u64* arguments = call->arguments;
  if (syscall == kSysSendto && arguments[4] == 0 && !HasMark(kMarkDatagrams)) return 0;
  struct Transfer transfer = {
      .sock = InetSocketOf(syscall == kSysSplice ? arguments[2] : arguments[0]),
      .data = arguments[1],
      .result = call->result,
      .layout = call->compat ? kLayoutVector32 : kLayoutVector,
      .address_in_user_memory = true,
      .received = syscall < kSysWrite};
  if (transfer.sock == 0) return 0;
  switch (syscall) {
    case kSysConnect:
      return OnConnectReturned(transfer.sock, arguments[1], true, call->result);
    case kSysSendmsg:
      transfer.fast_open = arguments[2] & kSendFastOpen;
      return OnMessage(call, &transfer, 0);
    case kSysRecvmsg:
      return OnMessage(call, &transfer, 0);
    case kSysSendmmsg:
    case kSysRecvmmsg:
      transfer.fast_open = arguments[3] & kSendFastOpen;
      return OnMessages(call, &transfer);
    case kSysSendto:
    case kSysRecvfrom:
      transfer.fast_open = arguments[3] & kSendFastOpen;
      transfer.address = arguments[4];
      transfer.layout = kLayoutFlat;
      break;
    case kSysRead:
    case kSysWrite:
      transfer.layout = kLayoutFlat;
      break;
    case kSysSendfile:
    case kSysSplice:
      transfer.layout = kLayoutUnreadable;
      break;
    default:
      break;
  }
  return OnTransfer(&transfer);
}

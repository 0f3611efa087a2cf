// IPv4 and IPv6 connects, for both hook paths, whether or not they succeed. A UDP socket counts
// once it sends: see transfer.h.
#pragma once

#include "file_filter.h"
#include "identity.h"
#include "ring.h"

// sockaddr_in and sockaddr_in6, up to the address.
struct SocketAddress {
  __u16 family;
  __u16 port;
  __u8 inet[4];
  __u8 inet6[16];
};

enum { kInetAddressSize = 8, kDnsPort = 53 << 8 };  // In network order.

static __always_inline bool IsUdp(struct sock* sock) {
  return BPF_CORE_READ(sock, sk_protocol) == kProtocolUdp &&
         BPF_CORE_READ(sock, sk_type) == kSocketDatagram;
}

static __always_inline void ReadAddress(struct SocketAddress* peer, __u64 address,
                                        bool in_user_memory) {
  if (!in_user_memory) {
    bpf_probe_read_kernel(peer, sizeof *peer, (void*)address);
    return;
  }
  bpf_probe_read_user(peer, kInetAddressSize, (void*)address);
  if (peer->family == kFamilyInet6) bpf_probe_read_user(peer, sizeof *peer, (void*)address);
}

// The peer that the socket has, if any: the caller may have changed its own copy since the call.
static __always_inline bool ReadPeer(struct sock* sock, struct SocketAddress* peer) {
  peer->family = BPF_CORE_READ(sock, __sk_common.skc_family);
  if (peer->family == kFamilyInet) {
    bpf_core_read(peer->inet, sizeof peer->inet, &sock->__sk_common.skc_daddr);
  } else if (peer->family == kFamilyInet6 &&
             bpf_core_field_exists(sock->__sk_common.skc_v6_daddr)) {
    bpf_core_read(peer->inet6, sizeof peer->inet6, &sock->__sk_common.skc_v6_daddr);
  } else {
    return false;
  }
  peer->port = BPF_CORE_READ(sock, __sk_common.skc_dport);
  return peer->port != 0;
}

// A call that didn't wait, or that only polled, says nothing of the handshake. The socket does.
static __always_inline enum ConnectOutcome OutcomeOf(struct sock* sock, int result) {
  if (result == 0) return kConnectSucceeded;
  if (result != -kErrorInProgress && result != -kErrorAlready && result != -kErrorIsConnected &&
      result != -kErrorInterrupted && result != -kErrorRestart) {
    return kConnectFailed;
  }
  const __u8 state = BPF_CORE_READ(sock, __sk_common.skc_state);
  if (state == kTcpListening) return kConnectFailed;
  if (state == kTcpSynSent || state == kTcpSynReceived) return kConnectPending;
  if (state != kTcpClosed || result == -kErrorIsConnected) return kConnectSucceeded;
  // Only a connection that was made can be reset. Another thread may have taken the error.
  const int error = BPF_CORE_READ(sock, sk_err);
  if (error == kErrorReset || error == kErrorBrokenPipe) return kConnectSucceeded;
  return error == 0 ? kConnectPending : kConnectFailed;
}

// All but the head. False unless `peer` is IPv4 or IPv6.
static __always_inline bool FillPeer(struct ConnectRecord* record, struct sock* sock,
                                     const struct SocketAddress* peer) {
  record->family = peer->family;
  record->port = peer->port;
  record->protocol = BPF_CORE_READ(sock, sk_protocol);
  if (peer->family == kFamilyInet6) {
    __builtin_memcpy(record->address, peer->inet6, sizeof peer->inet6);
    return true;
  }
  __builtin_memcpy(record->address, peer->inet, sizeof peer->inet);
  return peer->family == kFamilyInet;
}

TAKES_POINTER int ReportConnect(__u64 sock, const struct SocketAddress* peer, __u32 outcome) {
  struct ConnectRecord record = {.outcome = outcome};
  if (!peer || !Wants(filter.connects) || !FillPeer(&record, (void*)sock, peer)) return 0;
  FillHead(&record.head, kRecordConnect, CurrentTask());
  Send(&record.head, sizeof record, kRecordConnect);
  return 0;
}

// `address` is the caller's, and `peer` is zeroed room to work in. Inline, since Linux 6.1 allows a
// chain of calls only eight frames and 512 bytes of stack.
static __always_inline void OnHandshakeBegun(struct sock* sock, __u64 address, bool in_user_memory,
                                             int result, struct SocketAddress* peer) {
  const enum ConnectOutcome outcome = OutcomeOf(sock, result);
  if (outcome == kConnectFailed || !ReadPeer(sock, peer))
    ReadAddress(peer, address, in_user_memory);
  if (peer->port == kDnsPort) SetMark(kMarkDatagrams, true);
  ReportConnect((__u64)sock, peer, outcome);
}

__noinline int OnConnectReturned(__u64 sock, __u64 address, int in_user_memory, int result) {
  struct SocketAddress peer = {};
  if (IsUdp((void*)sock)) {
    SetMark(kMarkDatagrams, true);
  } else {
    OnHandshakeBegun((void*)sock, address, in_user_memory, result, &peer);
  }
  return 0;
}

// What is sent and received, for both hook paths: a UDP socket's first datagram and TCP Fast Open,
// which are connects, and DNS messages. No other traffic is read.
#pragma once

#include "connect.h"
#include "descriptors.h"

// The connected UDP sockets that have sent. One that is evicted is only told of again.
struct Conversation {
  __u64 sock;
  __u64 inode;  // A freed socket's address is soon used again.
  struct SocketAddress peer;
};

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 4096);
  __type(key, struct Conversation);
  __type(value, __u8);
} conversations SEC(".maps");

enum Layout { kLayoutUnreadable, kLayoutFlat, kLayoutVector, kLayoutVector32, kLayoutKernelVector };
enum { kMaxSegments = 16 };

struct Segment {
  __u64 base;
  __u64 size;
};

// One message. Its bytes are in user memory.
struct Transfer {
  __u64 sock;
  __u64 data;     // The buffer, or the vector of its segments.
  __u64 address;  // Of the peer that the call names, or 0.
  int result;
  __u8 layout;
  bool address_in_user_memory;
  bool received;
  bool fast_open;
};

static __always_inline struct Segment SegmentAt(const struct Transfer* transfer, __u64 index) {
  struct Segment segment = {transfer->data, transfer->result};
  const void* vector = (void*)transfer->data;
  if (transfer->layout == kLayoutVector) {
    bpf_probe_read_user(&segment, sizeof segment, (struct Segment*)vector + index);
  } else if (transfer->layout == kLayoutKernelVector) {
    bpf_probe_read_kernel(&segment, sizeof segment, (struct Segment*)vector + index);
  } else if (transfer->layout == kLayoutVector32) {
    __u32 narrow[2] = {};
    bpf_probe_read_user(narrow, sizeof narrow, (__u64*)vector + index);
    segment = (struct Segment){narrow[0], narrow[1]};
  }
  return segment;
}

// False once there is nothing more to copy.
TAKES_POINTER int CopySegment(struct DnsRecord* record, const struct Transfer* transfer,
                              __u32 index) {
  if (!record || !transfer || transfer->layout == kLayoutUnreadable) return false;
  const struct Segment segment = SegmentAt(transfer, index);
  const __u64 wanted = transfer->result < kMaxDnsBytes ? transfer->result : kMaxDnsBytes;
  __u64 at = record->size;
  __u64 size = segment.size < wanted - at ? segment.size : wanted - at;
  CLAMP(at, kMaxDnsBytes);
  CLAMP(size, kMaxDnsBytes);
  if (bpf_probe_read_user(record->bytes + at, size, (void*)segment.base)) return false;
  record->size = at + size;
  return at + size < wanted;
}

TAKES_POINTER int ReportDns(const struct Transfer* transfer, const struct SocketAddress* peer) {
  struct ConnectRecord server = {};
  if (!transfer || !peer || !FillPeer(&server, (void*)transfer->sock, peer)) return 0;
  FillHead(&server.head, kRecordDns, CurrentTask());
  struct DnsRecord* record = NULL;
  if (Admit(&server.head, kRecordDns, sizeof *record,
            bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA))) {
    record = bpf_ringbuf_reserve(&ring, sizeof *record, 0);
    if (!record) Charge(&server.head.charge, -(int)sizeof *record);
  }
  if (!record) {
    __sync_fetch_and_add(&lost[kRecordDns], 1);
    return 0;
  }
  record->server = server;
  record->size = 0;
  record->received = transfer->received;
  for (int i = 0; i < kMaxSegments && CopySegment(record, transfer, i); ++i) {
  }
  record->cut = record->size < (__u32)transfer->result;
  // An answer matches no rule, so it waits for the connect that follows.
  bpf_ringbuf_submit(record, transfer->received ? BPF_RB_NO_WAKEUP : BPF_RB_FORCE_WAKEUP);
  return 0;
}

TAKES_POINTER int IsFirstDatagram(__u64 sock, const struct SocketAddress* peer) {
  if (!peer || !Wants(filter.connects)) return false;
  const struct Conversation key = {
      sock, BPF_CORE_READ((struct sock*)sock, sk_socket, file, f_inode, i_ino), *peer};
  const __u8 sent = true;
  if (bpf_map_lookup_elem(&conversations, &key)) return false;
  bpf_map_update_elem(&conversations, &key, &sent, BPF_ANY);
  return true;
}

// A datagram goes where its call says, even on a connected socket.
static __always_inline void ReadNamedPeer(const struct Transfer* transfer,
                                          struct SocketAddress* peer) {
  struct SocketAddress named = {};
  ReadAddress(&named, transfer->address, transfer->address_in_user_memory);
  // An IPv4 socket takes AF_UNSPEC for AF_INET, and an IPv6 one for no address.
  if (named.family == 0 && peer->family == kFamilyInet) named.family = kFamilyInet;
  if (named.family == kFamilyInet) __builtin_memset(named.inet6, 0, sizeof named.inet6);
  if (named.family != 0) *peer = named;
}

TAKES_POINTER int OnTransfer(const struct Transfer* transfer) {
  if (!transfer) return 0;
  struct sock* sock = (void*)transfer->sock;
  const __u16 protocol = BPF_CORE_READ(sock, sk_protocol);
  const bool is_stream = protocol == kProtocolTcp || protocol == kProtocolMptcp;
  struct SocketAddress peer = {};
  if (is_stream && transfer->fast_open && !transfer->received && transfer->address) {
    // That the data was taken says nothing of the handshake.
    OnHandshakeBegun(sock, transfer->address, transfer->address_in_user_memory,
                     transfer->result >= 0 ? -kErrorInProgress : transfer->result, &peer);
  }
  if (transfer->result < 0 || !(is_stream || IsUdp(sock))) return 0;
  const bool connected = ReadPeer(sock, &peer);
  if (!is_stream && transfer->address) ReadNamedPeer(transfer, &peer);
  if (!is_stream && connected && !transfer->received && IsFirstDatagram(transfer->sock, &peer))
    ReportConnect(transfer->sock, &peer, kConnectSucceeded);
  if (peer.port != kDnsPort || transfer->result == 0) return 0;
  if (!transfer->received) SetMark(kMarkDatagrams, true);
  if (Wants(transfer->received ? filter.connects : filter.dns_queries)) ReportDns(transfer, &peer);
  return 0;
}

enum { kMaxDescriptorWords = 16 };

__noinline int IsDatagramDescriptor(__u32 descriptor) {
  struct sock* sock = (void*)InetSocketOf(descriptor);
  return sock && (IsUdp(sock) || BPF_CORE_READ(sock, __sk_common.skc_dport) == kDnsPort);
}

__noinline int WordHasDatagramDescriptor(__u32 first, __u64 open) {
  for (int i = 0; i < kDescriptorsInWord && open != 0; ++i, open >>= 1) {
    if (open & 1 && IsDatagramDescriptor(first + i)) return true;
  }
  return false;
}

// After an exec. Without this, all that descends from a process that once looked up a name would
// pay for kMarkDatagrams with each read and write.
__noinline int DropNeedlessDatagramMark(void) {
  struct fdtable* table = LOAD(CurrentTask(), files, fdt);
  const __u32 words = LOAD(table, max_fds) / kDescriptorsInWord;
  if (!HasMark(kMarkDatagrams) || words > kMaxDescriptorWords) return 0;
  const unsigned long* open_words = BPF_CORE_READ(table, open_fds);
  for (__u32 i = 0; i < kMaxDescriptorWords && i < words; ++i) {
    __u64 open = 0;
    bpf_probe_read_kernel(&open, sizeof open, open_words + i);
    if (WordHasDatagramDescriptor(i * kDescriptorsInWord, open)) return 0;
  }
  SetMark(kMarkDatagrams, false);
  return 0;
}

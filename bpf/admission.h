// Decides who may write to a ring that is backed up, so that a flood loses only its own records.
#pragma once

#include "flow.h"
#include "identity.h"

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, kMaxFloods);
  __type(key, __u32);
  __type(value, struct Flood);
} floods SEC(".maps");

const volatile __u64 ring_size = 0;

// The backlog that user space can handle in its longest wanted delay.
__u64 backlog_limit;
struct Account accounts[kAccountRows][kAccountColumns];

// Times here are in units of 2^20 ns, and wrap.
enum { kTimeShift = 20, kOneSecond = 954 };

// Twice a process's share for a flow, so that no one process uses up its flow's. A flow's shares
// of all kinds fit between the two highest ceilings below.
static __always_inline __u64 Share(enum AccountLevel level) {
  return ring_size / (level == kLevelProcess ? 128 : level == kLevelFlow ? 64 : 16);
}

// How far an account that is over its share may fill the ring. Attribution depends on the records
// of processes, so they get the most.
static __always_inline __u64 Ceiling(enum AccountLevel level, enum RecordType kind) {
  // A group's flow that is within its share must get through while another one floods.
  if (level == kLevelGroup) return ring_size / 16 * 15;
  const bool bulk =
      kind == kRecordOpen || kind == kRecordConnect || kind == kRecordChange || kind == kRecordDns;
  const __u64 room = ring_size / 16 *
                     (bulk                                              ? 8
                      : kind == kRecordEnviron || kind == kRecordMemory ? 12
                                                                        : 13);
  return room < backlog_limit ? room : backlog_limit;
}

static __always_inline struct Account* AccountOf(const struct RingCharge* charge,
                                                 enum AccountLevel level, __u32 row) {
  return &accounts[row][AccountColumn(charge, level, row)];
}

// A negative `size` is a refund.
TAKES_POINTER int Charge(const struct RingCharge* charge, int size) {
  if (!charge) return 0;
#pragma unroll
  for (int level = 0; level < kAccountLevels; ++level) {
    if (level >= charge->levels) break;
    __sync_fetch_and_add(&AccountOf(charge, level, 0)->bytes, size);
    __sync_fetch_and_add(&AccountOf(charge, level, 1)->bytes, size);
  }
  return 0;
}

// Counts a drop, and once a second makes `head` the record that names the flooding process.
TAKES_POINTER int CountFlood(struct RecordHead* head, __u32 flow, __u32 now) {
  if (!head) return 0;
  struct Flood* flood = bpf_map_lookup_elem(&floods, &flow);
  if (!flood) {
    const struct Flood first = {.announced_at = now - kOneSecond};
    bpf_map_update_elem(&floods, &flow, &first, BPF_NOEXIST);
    flood = bpf_map_lookup_elem(&floods, &flow);
    if (!flood) return 0;
  }
  __sync_fetch_and_add(&flood->dropped, 1);
  const __u32 before = flood->announced_at;
  // Another CPU may have read the clock later, and still have come first.
  if (now - before + kOneSecond < 2 * kOneSecond) return 0;
  flood->announced_at = now;
  FillHead(head, kRecordFlood, CurrentTask());
  head->charge = (struct RingCharge){.owners[kLevelFlow] = flow};
  if (bpf_ringbuf_output(&ring, head, sizeof *head, BPF_RB_FORCE_WAKEUP))
    flood->announced_at = before;
  return 0;
}

// The innermost account that is over its share answers for the record, and those around it are not
// charged. Once it has hit its ceiling it is held to its share, until a second passes with no drop.
TAKES_POINTER int AdmitToBacklog(struct RecordHead* head, __u32 size, __u64 used) {
  if (!head) return false;
  struct RingCharge* charge = &head->charge;
  FillFlow(charge);
#pragma unroll
  for (int level = 0; level < kAccountLevels; ++level) {
    charge->levels = level + 1;
    struct Account* first = AccountOf(charge, level, 0);
    struct Account* second = AccountOf(charge, level, 1);
    if (first->bytes < Share(level) || second->bytes < Share(level)) continue;
    const __u32 now = head->time >> kTimeShift;
    const bool held =
        first->held_until - now < 2 * kOneSecond && second->held_until - now < 2 * kOneSecond;
    if (!held && used + size <= Ceiling(level, charge->kind)) break;
    first->held_until = second->held_until = now + kOneSecond;
    CountFlood(head, charge->owners[level == kLevelGroup ? kLevelGroup : kLevelFlow], now);
    return false;
  }
  Charge(charge, (int)size);
  return true;
}

// Whether the current thread may add a record to the `used` bytes that wait. If not, `head` is
// overwritten. If so, and the ring then has no room, the caller refunds the charge.
static __always_inline bool Admit(struct RecordHead* head, enum RecordType kind, __u32 size,
                                  __u64 used) {
  head->charge = (struct RingCharge){.kind = kind};
  // While the reader keeps up, nothing is accounted.
  return used < Share(kLevelFlow) || AdmitToBacklog(head, size, used);
}

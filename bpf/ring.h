// The one ordered ring, and the scratch buffers in which records of varying size are put together.
#pragma once

#include "admission.h"

__u64 lost[kRecordTypes];

// A per-CPU value holds 32 KiB at most, and the verifier must see that the largest offset plus the
// largest size fits. So both are held to kScratchLimit.
enum { kScratchLimit = 15 * 1024 };

// The search of a path's names for the filter's clues.
struct Scan {
  __u32 name_start;
  __u32 at;
  __u32 end;
  __u32 names;
  __u64 last_word;  // The start of the last name.
  __u8 bits;
  bool climbs;  // It has the name "..".
};

struct Scratch {
  // Loops keep their state here: the verifier doesn't track map memory, so it checks a step once.
  __u32 size;
  __u32 field_start;
  __u64 dentry;
  __u64 mount;
  struct Scan scan;
  __u64 slot;  // Only with BASIC_KERNEL.
  __u64 busy;  // Only of kChangeScratch.
  union {
    struct ExecRecord exec;
    struct OpenRecord open;
    struct ChangeRecord change;
    char bytes[2 * kScratchLimit + 64];
  };
};

// A program never interrupts itself on a CPU, but another may. So each has its own buffer, but for
// the fexit hooks of deletes, renames and links, which take turns.
enum ScratchUse { kExecScratch, kOpenScratch, kChangeScratch, kGuardScratch, kScratchUses };

static __always_inline __u32 ScratchSlot(enum ScratchUse use, __u32 copy) {
  return copy * kScratchUses + use;
}

// User space multiplies the size by the number of copies that it loads.
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, kScratchUses);
  __type(key, __u32);
  __type(value, struct Scratch);
} scratch_buffers SEC(".maps");

// A ScratchHandle is how a global function gets a scratch buffer, with no lookup where it can.
#ifdef BASIC_KERNEL
typedef __u32 ScratchHandle;

static __always_inline struct Scratch* ScratchAt(__u32 slot) {
  struct Scratch* scratch = bpf_map_lookup_elem(&scratch_buffers, &slot);
  if (scratch) scratch->slot = slot;
  return scratch;
}
static __always_inline ScratchHandle HandleOf(struct Scratch* scratch) { return scratch->slot; }
static __always_inline struct Scratch* ScratchOf(ScratchHandle handle) { return ScratchAt(handle); }
#else
typedef struct Scratch* ScratchHandle;

static __always_inline struct Scratch* ScratchAt(__u32 slot) {
  return bpf_map_lookup_elem(&scratch_buffers, &slot);
}
static __always_inline ScratchHandle HandleOf(struct Scratch* scratch) { return scratch; }
static __always_inline struct Scratch* ScratchOf(ScratchHandle handle) { return handle; }
#endif

// Lowers `value` to the constant `limit`, in a form that the verifier can follow.
#define CLAMP(value, limit) asm volatile("if %0 <= %1 goto +1\n%0 = %1" : "+r"(value) : "i"(limit))

static __always_inline __u64 ClampToScratch(__u64 value) {
  CLAMP(value, kScratchLimit);
  return value;
}

static __always_inline __u64 ScratchWord(const struct Scratch* scratch, __u32 at) {
  return *(const __u64*)&scratch->bytes[ClampToScratch(at)];
}

static __always_inline char* ScratchEnd(struct Scratch* scratch) {
  return &scratch->bytes[ClampToScratch(scratch->size)];
}

static __always_inline void BeginField(struct Scratch* scratch) {
  scratch->field_start = scratch->size;
  scratch->size += sizeof(struct FieldHead);
}

static __always_inline __u32 FieldSize(struct Scratch* scratch) {
  return scratch->size - scratch->field_start - sizeof(struct FieldHead);
}

static __always_inline void EndField(struct Scratch* scratch, enum FieldTag tag, bool cut) {
  const struct FieldHead head = {.tag = tag, .cut = cut, .size = FieldSize(scratch)};
  __builtin_memcpy(&scratch->bytes[ClampToScratch(scratch->field_start)], &head, sizeof head);
}

// How many bytes may be in the ring before a record wakes the reader. One that can't wait stands
// behind them all, and a tool's exec takes the reader several times as long as any other record.
enum Patience { kWakeAtOnce, kWaitBehindFew = 40 * 1024, kWaitBehindMany = 160 * 1024 };

// `head` starts a record of `size` bytes.
static __always_inline void SendRecord(struct RecordHead* head, __u64 size, enum RecordType kind,
                                       enum Patience patience) {
  const __u64 used = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA);
  const bool can_wait = used < patience && used < ring_size / 16;
  if (Admit(head, kind, size, used)) {
    const __u64 flags = can_wait ? BPF_RB_NO_WAKEUP : BPF_RB_FORCE_WAKEUP;
    if (bpf_ringbuf_output(&ring, head, size, flags) == 0) return;
    Charge(&head->charge, -(int)size);
  }
  __sync_fetch_and_add(&lost[kind], 1);
}

static __always_inline void Send(struct RecordHead* head, __u64 size, enum RecordType kind) {
  SendRecord(head, size, kind, kWakeAtOnce);
}

// For a record on which a stopped process waits. Its sender is stopped or killed, so it can't
// flood.
static __always_inline void SendUrgently(struct RecordHead* head, __u64 size,
                                         enum RecordType kind) {
  head->charge = (struct RingCharge){.kind = kind};
  if (bpf_ringbuf_output(&ring, head, size, BPF_RB_FORCE_WAKEUP))
    __sync_fetch_and_add(&lost[kind], 1);
}

static __always_inline void SendScratch(struct Scratch* scratch, enum RecordType kind) {
  Send(&scratch->open.head, ClampToScratch(scratch->size), kind);
}

// Which processes are watched. Nothing outside the scope gives a record.
#pragma once

#include "abi.h"
#include "portability.h"

const volatile __u32 scope_kind = kScopeTree;
__u64 scope_cgroup_id;  // It changes when the cgroup is made again.

// Flat tables, not hash maps: they can't fill up, and a lookup is one load. Each is a map of its
// own, since before Linux 6.0 a value has 4 MiB at most.
struct PidTable {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(map_flags, BPF_F_MMAPABLE);
  __uint(max_entries, 1);
  __uint(key_size, sizeof(__u32));
  __uint(value_size, kPidLimit);
} marks SEC(".maps"), project_ids SEC(".maps");

// Only for the verifier: the lookups can't fail.
static __u8 no_entry;

static __always_inline __u8* TableOf(struct PidTable* table) {
  const __u32 first = 0;
  return bpf_map_lookup_elem(table, &first);
}

static __always_inline __u8* EntryOf(struct PidTable* table, __u32 tgid) {
  __u8* entries = TableOf(table);
  return entries ? &entries[tgid & (kPidLimit - 1)] : &no_entry;
}

// Set by the first run of the task iterator, which is on the sensor's own thread.
__u32 sensor_tgid;
__u32 sensor_pid_level;
__u64 sensor_pid_ns;

enum { kMaxScopeLevel = 32 };

static __always_inline __u8* MarksOf(__u32 tgid) { return EntryOf(&marks, tgid); }

// Of the current process.
static __always_inline void SetMark(__u32 mark, bool value) {
  __u8* entries = TableOf(&marks);
  if (entries) SetBits(entries, CurrentTgid() & (kPidLimit - 1), mark, value);
}

static __always_inline bool HasMark(__u32 mark) { return *MarksOf(CurrentTgid()) & mark; }

static __always_inline __u8* ProjectIdOf(__u32 tgid) { return EntryOf(&project_ids, tgid); }

static __always_inline bool MayBeUnderAgent(void) {
  return *ProjectIdOf(CurrentTgid()) != kNoAgent;
}

static __always_inline __u8 InheritableMarks(__u32 tgid) {
  return *MarksOf(tgid) & ~(kMarkAgent | kMarkReadsTold | kMarkWritesTold);
}

static __always_inline struct kernfs_node* CgroupParent(struct kernfs_node* node) {
  if (bpf_core_field_exists(node->parent)) return BPF_CORE_READ(node, parent);
  struct kernfs_node___since_6_15* renamed = (void*)node;
  return BPF_CORE_READ(renamed, __parent);
}

// Only before Linux 6.1, when a cgroup had no pointers to its ancestors.
__noinline __u64 ClimbCgroups(__u64 node, int steps) {
  enum { kMostSteps = 512 };
  for (int step = 0; step < kMostSteps && step != steps; ++step)
    node = (__u64)CgroupParent((void*)node);
  return node;
}

// The node of `cgroup`, or of its ancestor at `max_level` if it lies deeper. A walk to the root
// must be bounded, and a process may nest cgroups below its own as deep as it likes.
static __always_inline struct kernfs_node* CgroupNode(struct cgroup* cgroup, int max_level) {
  const int excess = BPF_CORE_READ(cgroup, level) - max_level;
  if (excess <= 0) return BPF_CORE_READ(cgroup, kn);
  if (!bpf_core_field_exists(cgroup->ancestors))
    return (void*)ClimbCgroups((__u64)BPF_CORE_READ(cgroup, kn), excess);
  const char* ancestors = (char*)cgroup + OFFSET_OF(struct cgroup, ancestors);
  bpf_probe_read_kernel(&cgroup, sizeof(void*), ancestors + max_level * sizeof(void*));
  return BPF_CORE_READ(cgroup, kn);
}

__noinline int UnderScopeCgroup(__u64 cgroup_address) {
  struct kernfs_node* node = CgroupNode((void*)cgroup_address, kMaxScopeLevel);
  for (int step = 0; step <= kMaxScopeLevel && node; ++step) {
    if (BPF_CORE_READ(node, id) == scope_cgroup_id) return true;
    node = CgroupParent(node);
  }
  return false;
}

static __always_inline bool InScope(struct task_struct* task) {
  const __u32 tgid = LOAD(task, tgid);
  if (scope_kind == kScopeTree) return *MarksOf(tgid) & kMarkInTree;
  if (sensor_tgid == 0 || tgid == sensor_tgid || LOAD(task, flags) & kTaskKernelThread)
    return false;
  return scope_kind == kScopeHost || UnderScopeCgroup(Address(LOAD(task, cgroups, dfl_cgrp)));
}

// What picket keeps for each thread in scope.
#pragma once

#include "portability.h"

struct TaskState {
  __u32 flow;  // 0 if the thread's start wasn't seen.
  __u32 flow_group;
  bool under_agent;
  __u8 last_hook;   // A HookId.
  __u8 last_turn;   // Among that hook's copies.
  __u8 doubts;      // How many of its changes were sent only since a link may lie on their path.
  __u8 reads_told;  // See story.h.
  __u8 writes_told;
  bool guard_refused;      // The call that it is in. The hook that reports the call clears it.
  __u64 last_context;      // The address of the last hook's.
  __u64 last_memory_read;  // Its target, outcome and second.
};

#ifdef BASIC_KERNEL

// By the task's address, which an exec keeps. Past this many threads, the idlest lose their flow.
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 16384);
  __type(key, __u64);
  __type(value, struct TaskState);
} task_states SEC(".maps");

TAKES_POINTER struct TaskState* FindState(struct task_struct* task) {
  const __u64 key = Address(task);
  return bpf_map_lookup_elem(&task_states, &key);
}

TAKES_POINTER struct TaskState* MakeState(struct task_struct* task) {
  static const struct TaskState empty;
  const __u64 key = Address(task);
  if (!bpf_map_lookup_elem(&task_states, &key))
    bpf_map_update_elem(&task_states, &key, &empty, BPF_NOEXIST);
  return bpf_map_lookup_elem(&task_states, &key);
}

static __always_inline void ForgetState(struct task_struct* task) {
  const __u64 key = Address(task);
  bpf_map_delete_elem(&task_states, &key);
}

#else

struct {
  __uint(type, BPF_MAP_TYPE_TASK_STORAGE);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __type(key, int);
  __type(value, struct TaskState);
} task_states SEC(".maps");

static __always_inline struct TaskState* FindState(struct task_struct* task) {
  return bpf_task_storage_get(&task_states, task, NULL, 0);
}

static __always_inline struct TaskState* MakeState(struct task_struct* task) {
  return bpf_task_storage_get(&task_states, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
}

// The kernel frees it with the thread.
static __always_inline void ForgetState(struct task_struct* task __attribute__((unused))) {}

#endif

// What picket keeps for each thread in scope. The kernel frees it with the thread.
#pragma once

#include "kernel.h"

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
  __u64 last_memory_read;  // Its target, outcome and second.
};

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

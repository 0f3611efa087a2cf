// Which flow a thread belongs to. abi.h says what flows are for.
#pragma once

#include "scope.h"
#include "task_state.h"

// NULL for the leader of a group: an agent, or a process whose start wasn't seen.
static __always_inline struct TaskState* InheritedFlow(struct task_struct* task) {
  if (*MarksOf(LOAD(task, tgid)) & kMarkAgent) return NULL;
  struct TaskState* state = FindState(task);
  // io_uring starts its workers without the fork tracepoint.
  if (!state || state->flow == 0) state = FindState(LOAD(task, group_leader));
  return state && state->flow != 0 ? state : NULL;
}

// Each child of a group's leader starts a flow. Threads keep theirs too, since one that calls exec
// takes the place of the whole process.
static __always_inline void PassOnFlow(struct task_struct* parent, struct task_struct* child) {
  const struct TaskState* inherited = InheritedFlow(parent);
  if (!inherited && LOAD(child, tgid) == LOAD(parent, tgid)) return;
  struct TaskState* state = MakeState(child);
  if (!state) return;
  if (inherited) {
    state->flow = inherited->flow;
    state->flow_group = inherited->flow_group;
    state->under_agent = inherited->under_agent;
  } else {
    // Not a pid, which may be used again while the flow lasts.
    state->flow = bpf_get_prandom_u32() | kPidLimit;
    state->flow_group = LOAD(parent, tgid);
    state->under_agent = *MarksOf(LOAD(parent, tgid)) & kMarkAgent;
  }
}

static __always_inline bool IsInAgentTree(void) {
  const struct TaskState* state = FindState(CurrentTask());
  return HasMark(kMarkAgent) || (state && state->under_agent);
}

// Of the current thread.
TAKES_POINTER int FillFlow(struct RingCharge* charge) {
  if (!charge) return 0;
  struct task_struct* task = CurrentTask();
  const struct TaskState* state = InheritedFlow(task);
  charge->owners[kLevelProcess] = LOAD(task, tgid);
  charge->owners[kLevelFlow] = state ? state->flow : LOAD(task, tgid);
  charge->owners[kLevelGroup] = state ? state->flow_group : LOAD(task, tgid);
  // One daemon's sessions and containers differ only by cgroup.
  if (state && !state->under_agent) charge->owners[kLevelFlow] += bpf_get_current_cgroup_id();
  return 0;
}

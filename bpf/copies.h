// From Linux 7.0 a hook can be preempted, and the kernel then skips that program for every other
// task on the CPU. So each hook has spare copies, and whichever runs first handles the event.
#pragma once

#include "scope.h"
#include "task_state.h"

// By HookId. User space sets it before it attaches the spares.
bool has_spares[kHookIds];

// Defines the programs `name`_0 to `name`_3, which call `handler(ctx, copy)`.
#define HOOK_COPY(section, name, handler, copy) \
  SEC(section) int name##_##copy(__u64* ctx) {  \
    handler(ctx, copy);                         \
    return 0;                                   \
  }
#define HOOK(section, name, handler)   \
  HOOK_COPY(section, name, handler, 0) \
  HOOK_COPY(section, name, handler, 1) \
  HOOK_COPY(section, name, handler, 2) \
  HOOK_COPY(section, name, handler, 3)
// The same for a handler of several hooks, which is called as `handler(ctx, hook, copy)`.
#define SHARED_HOOK(section, name, handler, hook)                                        \
  static __always_inline void name(__u64* ctx, __u32 copy) { handler(ctx, hook, copy); } \
  HOOK(section, name, name)
// Defines only `name`_0, which calls `handler(ctx, hook)`. Spares of these many would slow each
// start.
#define SINGLE_HOOK(section, name, handler, hook) \
  SEC(section) int name##_0(__u64* ctx) {         \
    handler(ctx, hook);                           \
    return 0;                                     \
  }
_Static_assert(kHookCopies == 4, "HOOK defines each copy");

// True for at most one copy in each event. The copies run one after another in the event's thread,
// so one that doesn't come after the last to run is in a later event. A tracepoint runs them in the
// order in which they were attached, and a trampoline in the reverse. They also share one `ctx`,
// whose place differs between most system calls on a kernel that randomises its stack. That tells
// two events apart when the late copies skipped the first, and the early ones the second.
static __always_inline bool ClaimEvent(__u64* ctx, enum HookId hook, __u32 copy) {
  if (!has_spares[hook]) return copy == 0;
  struct TaskState* state = MakeState(CurrentTask());
  if (!state) return copy == 0;
  const __u8 turn = hook < kFirstFexitHook ? copy : kHookCopies - 1 - copy;
  const bool is_new =
      state->last_hook != hook || turn <= state->last_turn || state->last_context != (__u64)ctx;
  state->last_context = (__u64)ctx;
  state->last_hook = hook;
  state->last_turn = turn;
  return is_new;
}

static __always_inline bool ClaimInScope(__u64* ctx, enum HookId hook, __u32 copy) {
  return InScope(CurrentTask()) && ClaimEvent(ctx, hook, copy);
}

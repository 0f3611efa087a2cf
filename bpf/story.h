// The opens that no rule wants, but that tell what a tool did: its first few writes, and its first
// few reads by a relative name. Libraries and modules are read by absolute ones.
#pragma once

#include "scope.h"
#include "task_state.h"

bool keeps_history;

// Of reads, and of writes. A build then costs the history little more than its execs.
enum { kStoryOpensOfProcess = 16, kStoryOpensOfRun = 32 };
enum { kStoryShares = 1024, kStoryPeriodBits = 36 };  // 2^36 ns is 69 s.

// Runs that meet in one slot only renew each other's share.
static struct StoryShare {
  __u32 owner;  // The flow, plus the period.
  __u8 reads;
  __u8 writes;
} story_shares[kStoryShares];

// `name` is the caller's spelling, or 0.
__noinline int BelongsInStory(__u64 inode, __u64 name, bool in_user_memory, __u32 access) {
  const bool reads = access == kAccessRead;
  const __u32 told_enough = reads ? kMarkReadsTold : kMarkWritesTold;
  if (!keeps_history || !MayBeUnderAgent() || HasMark(told_enough | kMarkAgent)) return false;
  char first = '/';
  if (reads && in_user_memory) bpf_probe_read_user(&first, 1, (void*)name);
  if (reads && !in_user_memory) bpf_probe_read_kernel(&first, 1, (void*)name);
  if (reads && (first == '/' || first == '\0')) return false;
  if ((BPF_CORE_READ((struct inode*)inode, i_mode) & kModeTypeMask) != kModeRegular) return false;
  struct TaskState* state = FindState(LOAD(CurrentTask(), group_leader));
  if (!state || !state->under_agent) return false;
  struct StoryShare* share = &story_shares[state->flow & (kStoryShares - 1)];
  const __u32 owner = state->flow + (bpf_ktime_get_ns() >> kStoryPeriodBits);
  if (share->owner != owner) *share = (struct StoryShare){.owner = owner};
  __u8* by_run = reads ? &share->reads : &share->writes;
  __u8* by_process = reads ? &state->reads_told : &state->writes_told;
  if (++*by_process >= kStoryOpensOfProcess) SetMark(told_enough, true);
  if (*by_run >= kStoryOpensOfRun) return false;
  ++*by_run;
  return true;
}

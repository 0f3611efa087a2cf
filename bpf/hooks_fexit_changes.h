// Deletes, renames and links on the fexit path. The LSM's place has the resolved folders, but comes
// before the kernel's own checks. So the record is made there, and waits for the call's result.
#pragma once

#include "change.h"
#include "copies.h"

union WaitingChange {
  struct ChangeRecord record;
  char bytes[kScratchLimit];
};

// By thread.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 32);
  __type(key, __u32);
  __type(value, union WaitingChange);
} waiting_changes SEC(".maps");

TAKES_POINTER int BeginChange(__u32 slot, const struct Change* change) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch || !change || !WantsChange(change->kind)) return 0;
  // Another of these hooks was preempted on this CPU.
  if (!TryLock(&scratch->busy)) {
    __sync_fetch_and_add(&lost[kRecordChange], 1);
    return 0;
  }
  const __u32 thread = bpf_get_current_pid_tgid();
  // With no room to wait, it counts as done.
  if (BuildChange(slot, change) &&
      bpf_map_update_elem(&waiting_changes, &thread, scratch->bytes, BPF_ANY)) {
    SendChange(&scratch->change, false);
  }
  Unlock(&scratch->busy);
  return 0;
}

// `folder` is a struct path on the same mount as `dentry`.
static __always_inline struct Place PlaceOf(__u64 folder, __u64 dentry) {
  return (struct Place){(__u64)BPF_CORE_READ((struct dentry*)dentry, d_name.name),
                        (__u64)BPF_CORE_READ((struct dentry*)dentry, d_parent),
                        (__u64)BPF_CORE_READ((struct path*)folder, mnt)};
}

static __always_inline void OnChangeBegun(__u64* ctx, enum HookId hook) {
  if (!InScope(CurrentTask())) return;
  struct Change change = {.kind = kChangeDelete};
  if (hook == kHookRename) {
    change.kind = ctx[4] & kRenameExchange ? kChangeExchange : kChangeRename;
    change.from = PlaceOf(ctx[0], ctx[1]);
    change.to = PlaceOf(ctx[2], ctx[3]);
  } else if (hook == kHookLink) {
    change.kind = kChangeLink;
    change.from = PlaceOf(ctx[1], ctx[0]);
    change.to = PlaceOf(ctx[1], ctx[2]);
  } else if (hook == kHookSymlink) {
    change.kind = kChangeSymlink;
    change.from.name = Address((void*)ctx[2]);
    change.to = PlaceOf(ctx[0], ctx[1]);
  } else {
    change.from = PlaceOf(ctx[0], ctx[1]);
  }
  BeginChange(ScratchSlot(kChangeScratch, 0), &change);
}
SINGLE_HOOK("fexit/security_path_unlink", on_unlink, OnChangeBegun, kHookUnlink)
SINGLE_HOOK("fexit/security_path_rmdir", on_rmdir, OnChangeBegun, kHookRmdir)
SINGLE_HOOK("fexit/security_path_rename", on_rename, OnChangeBegun, kHookRename)
SINGLE_HOOK("fexit/security_path_link", on_link, OnChangeBegun, kHookLink)
SINGLE_HOOK("fexit/security_path_symlink", on_symlink, OnChangeBegun, kHookSymlink)

__noinline int EndChange(int result) {
  const __u32 thread = bpf_get_current_pid_tgid();
  union WaitingChange* waiting = bpf_map_lookup_elem(&waiting_changes, &thread);
  if (!waiting) return 0;
  if (result == 0 || IsRefusal(result)) SendChange(&waiting->record, result != 0);
  bpf_map_delete_elem(&waiting_changes, &thread);
  return 0;
}

static __always_inline void OnChangeEnded(__u64* ctx, enum HookId hook) {
  const int arguments = hook == kHookSymlinkEnd ? 3 : hook >= kHookRenameEnd ? 5 : 2;
  EndChange((int)ctx[arguments]);
}
SINGLE_HOOK("fexit/do_unlinkat", on_unlink_end, OnChangeEnded, kHookUnlinkEnd)
SINGLE_HOOK("fexit/do_rmdir", on_rmdir_end, OnChangeEnded, kHookRmdirEnd)
SINGLE_HOOK("fexit/do_renameat2", on_rename_end, OnChangeEnded, kHookRenameEnd)
SINGLE_HOOK("fexit/do_linkat", on_link_end, OnChangeEnded, kHookLinkEnd)
SINGLE_HOOK("fexit/do_symlinkat", on_symlink_end, OnChangeEnded, kHookSymlinkEnd)

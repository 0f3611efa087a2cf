// Writes a path as the current process sees it. bpf_d_path isn't allowed in tracepoints.
#pragma once

#include "ring.h"

const volatile __u32 path_limit = kMaxPath;

enum { kMaxName = 256, kMaxPathSteps = 256 };
enum PathStep { kPathGoesOn, kPathDone, kPathCut };

// Appends one NUL-terminated name to the open field, unless that would pass the limit.
static __always_inline bool AppendName(struct Draft* draft, const void* name) {
  const long size = bpf_probe_read_kernel_str(DraftEnd(draft), kMaxName, name);
  if (size <= 0 || FieldSize(draft) + size > path_limit) return false;
  draft->size += size;
  return true;
}

// Moves the draft's position up by one folder or one mount.
__noinline int StepUpPath(__u32 slot) {
  struct Draft* draft = DraftAt(slot);
  if (!draft) return kPathCut;
  struct dentry* dentry = (void*)draft->dentry;
  struct vfsmount* vfsmount = (void*)draft->mount;
  struct fs_struct* fs = bpf_get_current_task_btf()->fs;
  if (dentry == fs->root.dentry && vfsmount == fs->root.mnt) return kPathDone;

  if (dentry == BPF_CORE_READ(vfsmount, mnt_root)) {
    struct mount* mount = CONTAINER_OF(vfsmount, struct mount, mnt);
    struct mount* parent = BPF_CORE_READ(mount, mnt_parent);
    draft->dentry = (__u64)BPF_CORE_READ(mount, mnt_mountpoint);
    draft->mount = (__u64)parent + OFFSET_OF(struct mount, mnt);
    return parent == mount ? kPathDone : kPathGoesOn;
  }
  if (!AppendName(draft, BPF_CORE_READ(dentry, d_name.name))) return kPathCut;
  draft->dentry = (__u64)BPF_CORE_READ(dentry, d_parent);
  return draft->dentry == (__u64)dentry ? kPathDone : kPathGoesOn;
}

// `path_address` is of a struct path.
__noinline int AppendPath(__u32 slot, __u32 tag, __u64 path_address) {
  struct Draft* draft = DraftAt(slot);
  if (!draft) return 0;
  struct path* path = (void*)path_address;
  draft->dentry = (__u64)BPF_CORE_READ(path, dentry);
  draft->mount = (__u64)BPF_CORE_READ(path, mnt);
  BeginField(draft);
  int step = kPathGoesOn;
  for (int i = 0; i < kMaxPathSteps && step == kPathGoesOn; ++i) step = StepUpPath(slot);
  EndField(draft, tag, step != kPathDone);
  return 0;
}

static __always_inline __u64 PathOfFile(struct file* file) {
  return (__u64)file + OFFSET_OF(struct file, f_path);
}

static __always_inline __u64 WorkingFolder(void) {
  return Address(bpf_get_current_task_btf()->fs) + OFFSET_OF(struct fs_struct, pwd);
}

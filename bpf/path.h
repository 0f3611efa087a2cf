// Writes a path as the current process sees it. bpf_d_path isn't allowed in tracepoints.
#pragma once

#include "descriptors.h"
#include "ring.h"

const volatile __u32 path_limit = kMaxPath;

enum { kMaxName = 256, kMaxPathSteps = 256 };
enum PathStep { kPathContinue, kPathDone, kPathCut };

// Appends one NUL-terminated name to the open field, unless that would pass the limit.
static __always_inline bool AppendName(struct Scratch* scratch, const void* name) {
  const long size = bpf_probe_read_kernel_str(ScratchEnd(scratch), kMaxName, name);
  if (size <= 0 || FieldSize(scratch) + size > path_limit) return false;
  // Leaves room for the heads of the fields that follow.
  if (scratch->size + size + 4 * sizeof(struct FieldHead) > kScratchLimit) return false;
  scratch->size += size;
  return true;
}

// Moves the scratch's position up by one folder or one mount.
__noinline int StepUpPath(__u32 slot) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch) return kPathCut;
  struct dentry* dentry = (void*)scratch->dentry;
  struct vfsmount* vfsmount = (void*)scratch->mount;
  struct fs_struct* fs = LOAD(CurrentTask(), fs);
  if (dentry == LOAD(fs, root.dentry) && vfsmount == LOAD(fs, root.mnt)) return kPathDone;

  if (dentry == BPF_CORE_READ(vfsmount, mnt_root)) {
    struct mount* mount = CONTAINER_OF(vfsmount, struct mount, mnt);
    struct mount* parent = BPF_CORE_READ(mount, mnt_parent);
    scratch->dentry = (__u64)BPF_CORE_READ(mount, mnt_mountpoint);
    scratch->mount = (__u64)parent + OFFSET_OF(struct mount, mnt);
    return parent == mount ? kPathDone : kPathContinue;
  }
  if (!AppendName(scratch, BPF_CORE_READ(dentry, d_name.name))) return kPathCut;
  scratch->dentry = (__u64)BPF_CORE_READ(dentry, d_parent);
  return scratch->dentry == (__u64)dentry ? kPathDone : kPathContinue;
}

// False if it was cut.
__noinline int AppendDentry(__u32 slot, __u32 tag, __u64 dentry, __u64 mount) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch) return false;
  scratch->dentry = dentry;
  scratch->mount = mount;
  BeginField(scratch);
  int step = kPathContinue;
  for (int i = 0; i < kMaxPathSteps && step == kPathContinue; ++i) step = StepUpPath(slot);
  EndField(scratch, tag, step != kPathDone);
  return step == kPathDone;
}

// `path_address` is of a struct path.
static __always_inline void AppendPath(__u32 slot, __u32 tag, __u64 path_address) {
  struct path* path = (void*)path_address;
  AppendDentry(slot, tag, (__u64)BPF_CORE_READ(path, dentry), (__u64)BPF_CORE_READ(path, mnt));
}

// Adds a field with the string at `address`. False if it can't be read.
static __always_inline bool AppendString(struct Scratch* scratch, enum FieldTag tag, __u64 address,
                                         bool in_user_memory, __u32 limit) {
  BeginField(scratch);
  const long size = in_user_memory
                        ? bpf_probe_read_user_str(ScratchEnd(scratch), limit, (void*)address)
                        : bpf_probe_read_kernel_str(ScratchEnd(scratch), limit, (void*)address);
  if (size > 0) scratch->size += size - 1;
  EndField(scratch, tag, size <= 0);
  return size > 0;
}

static __always_inline bool FieldIsAbsolute(const struct Scratch* scratch) {
  return (char)ScratchWord(scratch, scratch->field_start + sizeof(struct FieldHead)) == '/';
}

static __always_inline __u64 PathOfFile(struct file* file) {
  return (__u64)file + OFFSET_OF(struct file, f_path);
}

static __always_inline __u64 WorkingDirectory(void) {
  return Address(LOAD(CurrentTask(), fs)) + OFFSET_OF(struct fs_struct, pwd);
}

// The struct path that a relative name starts from.
static __always_inline __u64 StartingFolder(int dirfd) {
  struct file* folder = FileOfDescriptor(dirfd);
  return folder ? PathOfFile(folder) : WorkingDirectory();
}

// Which processes a task can list through the procfs mounts of its mount namespace.
#pragma once

#include "abi.h"
#include "portability.h"

// The walk costs time for each mount, and only `picket audit` needs it.
const volatile bool full_confinement = false;

// The verifier keeps one pending branch for each step, and allows 8,192.
enum { kMaxMounts = 2048, kMaxMountDepth = 64, kMaxMountsOnProc = 64 };
enum { kCapSysAdmin = 21 };

// A PID namespace as `level << 32 | inum`. A smaller value is an outer one, which shows more.
static __always_inline __u64 PackPidNamespace(__u32 level, __u32 inum) {
  return (__u64)level << 32 | inum;
}

// The mount at `link` in the list of `parent`'s children, or 0 at the list's end.
static __always_inline __u64 ChildAt(struct mount* parent, struct list_head* link) {
  if ((__u64)link == (__u64)parent + OFFSET_OF(struct mount, mnt_mounts)) return 0;
  return (__u64)CONTAINER_OF(link, struct mount, mnt_child);
}

// Depth first. 0 after the last, and 1 if the tree is too deep to tell.
__noinline __u64 NextMount(__u64 address, __u64 root) {
  struct mount* mount = (void*)address;
  const __u64 child = ChildAt(mount, BPF_CORE_READ(mount, mnt_mounts.next));
  if (child) return child;
  for (int depth = 0; depth < kMaxMountDepth; ++depth) {
    if ((__u64)mount == root) return 0;
    struct mount* parent = BPF_CORE_READ(mount, mnt_parent);
    const __u64 sibling = ChildAt(parent, BPF_CORE_READ(mount, mnt_child.next));
    if (sibling) return sibling;
    mount = parent;
  }
  return 1;
}

static __always_inline bool IsOvermounted(struct mount* mount) {
  struct dentry* root = BPF_CORE_READ(mount, mnt.mnt_root);
  struct list_head* link = BPF_CORE_READ(mount, mnt_mounts.next);
  for (int i = 0; i < kMaxMountsOnProc; ++i) {
    struct mount* child = (void*)ChildAt(mount, link);
    if (!child) return false;
    if (BPF_CORE_READ(child, mnt_mountpoint) == root) return true;
    link = BPF_CORE_READ(link, next);
  }
  return false;
}

// The outer of `outermost` and the PID namespace that the mount at `address` shows, if any.
__noinline __u64 OuterPidNamespace(__u64 outermost, __u64 address, __u64 may_unmount) {
  struct mount* mount = (void*)address;
  struct dentry* root = BPF_CORE_READ(mount, mnt.mnt_root);
  struct super_block* procfs = BPF_CORE_READ(root, d_sb);
  if (BPF_CORE_READ(procfs, s_magic) != kProcMagic) return outermost;
  // A part such as /proc/sys, bound on its own, shows no process.
  struct proc_inode* top = CONTAINER_OF(BPF_CORE_READ(root, d_inode), struct proc_inode, vfs_inode);
  if (root != BPF_CORE_READ(procfs, s_root) && !BPF_CORE_READ(top, pid)) return outermost;
  if (!may_unmount && IsOvermounted(mount)) return outermost;

  struct proc_fs_info* info = BPF_CORE_READ(procfs, s_fs_info);
  struct pid_namespace* shown = BPF_CORE_READ(info, pid_ns);
  const __u32 level = BPF_CORE_READ(shown, level);
  const __u64 added = PackPidNamespace(level, BPF_CORE_READ(shown, ns.inum));
  if (level == outermost >> 32 && added != outermost)
    return PackPidNamespace(level, kSeveralNamespaces);
  return added < outermost ? added : outermost;
}

// Mounts that can't all be looked at count as showing every process.
__noinline __u64 OutermostVisiblePidNamespace(__u64 root, __u64 capabilities) {
  const __u64 may_unmount = capabilities >> kCapSysAdmin & 1;
  __u64 outermost = PackPidNamespace(kNoProc, 0);
  __u64 mount = root;
  for (int i = 0; i < kMaxMounts && mount > 1; ++i) {
    outermost = OuterPidNamespace(outermost, mount, may_unmount);
    mount = NextMount(mount, root);
  }
  return mount == 0 || outermost >> 32 == 0 ? outermost : PackPidNamespace(0, kSeveralNamespaces);
}

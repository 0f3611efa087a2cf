// Drops the opens that no rule can match, before any path is built. abi.h describes the table.
#pragma once

#include "scope.h"

struct FileFilter filter;

// `wanted` is a member of the filter.
static __always_inline bool Wants(__u8 wanted) { return wanted || HasMark(kMarkUnfiltered); }

// A path with more names and mounts than this passes.
enum { kMaxFilterSteps = 40 };

// These members have long been neighbours in struct dentry, so one read gets them all.
struct DentryView {
  struct dentry* parent;
  __u32 hash;
  __u32 length;
  const unsigned char* name;
  struct inode* inode;
  __u64 word;  // The start of a short name, which is stored in place.
};

static __always_inline void ViewDentry(struct dentry* dentry, struct DentryView* view) {
  const __u64 start = OFFSET_OF(struct dentry, d_parent);
  const char* first = (char*)dentry + start;
  if (OFFSET_OF(struct dentry, d_name.len) ==
          start + __builtin_offsetof(struct DentryView, length) &&
      OFFSET_OF(struct dentry, d_name.name) ==
          start + __builtin_offsetof(struct DentryView, name)) {
    bpf_probe_read_kernel(view, sizeof *view, first);
    if ((char*)view->name == first + __builtin_offsetof(struct DentryView, word)) return;
  } else {
    view->parent = BPF_CORE_READ(dentry, d_parent);
    view->length = BPF_CORE_READ(dentry, d_name.len);
    view->name = BPF_CORE_READ(dentry, d_name.name);
    view->inode = BPF_CORE_READ(dentry, d_inode);
  }
  bpf_probe_read_kernel(&view->word, sizeof view->word, view->name);
}

static __always_inline __u8 SlotBits(__u32 slot) { return filter.slots[slot & (kFilterSlots - 1)]; }

static __always_inline __u64 FirstBytes(__u64 word, __u64 count) {
  return count < 8 ? word & ((1ULL << (8 * count)) - 1) : word;
}

static __always_inline __u8 WordBits(__u64 word, __u32 length) {
  return SlotBits(NameSlot(word, length)) | SlotBits(PrefixSlot(word));
}

static __always_inline __u8 NameBits(const struct DentryView* view) {
  return WordBits(FirstBytes(view->word, view->length), view->length);
}

static __always_inline __u8 SuffixBits(const struct DentryView* view) {
  __u64 word = 0;
  if (view->length < kFilterSuffix) return 0;
  bpf_probe_read_kernel(&word, kFilterSuffix, view->name + view->length - kFilterSuffix);
  return SlotBits(SuffixSlot(word));
}

// Whether any name above the file has a bit of `access`.
__noinline int AncestorsPassFilter(__u64 dentry_address, __u64 mount_address, __u32 access) {
  struct dentry* dentry = (void*)dentry_address;
  struct vfsmount* vfsmount = (void*)mount_address;
  struct fs_struct* fs = LOAD(CurrentTask(), fs);
  struct dentry* const root = LOAD(fs, root.dentry);
  struct vfsmount* const root_mount = LOAD(fs, root.mnt);
  struct dentry* mount_root = BPF_CORE_READ(vfsmount, mnt_root);

  for (int i = 0; i < kMaxFilterSteps; ++i) {
    if (dentry == root && vfsmount == root_mount) return false;
    if (dentry == mount_root) {
      struct mount* mount = CONTAINER_OF(vfsmount, struct mount, mnt);
      struct mount* parent = BPF_CORE_READ(mount, mnt_parent);
      if (parent == mount) return false;
      dentry = BPF_CORE_READ(mount, mnt_mountpoint);
      vfsmount = (void*)((char*)parent + OFFSET_OF(struct mount, mnt));
      mount_root = BPF_CORE_READ(vfsmount, mnt_root);
      continue;
    }
    struct DentryView view = {};
    ViewDentry(dentry, &view);
    if (NameBits(&view) & access) return true;
    if (view.parent == dentry) return false;
    dentry = view.parent;
  }
  return true;
}

// `leaf` is the view of `dentry`.
static __always_inline bool PassesFilter(struct dentry* dentry, const struct DentryView* leaf,
                                         struct vfsmount* vfsmount, __u32 access) {
  if (filter.pass_all & access) return true;
  if (!(filter.by_name & access)) return false;
  // A file mounted over another goes by that one's name, as secrets in containers do.
  if (dentry == BPF_CORE_READ(vfsmount, mnt_root)) return true;
  if (NameBits(leaf) & access) return true;
  if (filter.by_suffix & access && SuffixBits(leaf) & access) return true;
  return AncestorsPassFilter((__u64)leaf->parent, (__u64)vfsmount, access);
}

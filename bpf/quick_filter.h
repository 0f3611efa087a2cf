// The file filter for a struct file whose type the verifier knows. Its members are then plain
// loads, several times cheaper than the helper calls of file_filter.h. It only ever rules out.
#pragma once

#include "file_filter.h"

#ifdef BASIC_KERNEL
enum { kHasQuickFilter = false };
#else
enum { kHasQuickFilter = true };
#endif

enum { kEmbeddedDescriptors = 64, kShortName = 32, kMaxQuickSteps = 16 };

// False once the process has outgrown the table in its files_struct.
static __always_inline bool IsEmbedded(struct files_struct* files, __u32 descriptor) {
  return files->fdt->max_fds == kEmbeddedDescriptors && descriptor < kEmbeddedDescriptors;
}

// The verifier keeps the type only at a constant offset, so each bit of the descriptor is a branch.
// Linux 6.1 joins those paths again only if `descriptor` isn't used after this.
static __always_inline struct file* EmbeddedFile(struct files_struct* files, __u32 descriptor) {
  struct file** entry = files->fd_array;
#pragma unroll
  for (__u32 bit = 1; bit < kEmbeddedDescriptors; bit *= 2) {
    if (descriptor & bit) asm volatile("%0 += %1" : "+r"(entry) : "r"(bit * sizeof(void*)));
  }
  return *entry;
}

static __always_inline const char* NameInPlace(struct dentry* dentry) {
  if (bpf_core_field_exists(dentry->d_iname)) return (char*)dentry->d_iname;
  return (char*)((struct dentry___since_6_14*)dentry)->d_shortname.words;
}

// The name's first eight bytes.
static __always_inline __u64 NameWord(struct dentry* dentry, __u32 length) {
  if (length < kShortName) return FirstBytes(*(const __u64*)NameInPlace(dentry), length);
  __u64 word = 0;
  bpf_probe_read_kernel(&word, sizeof word, dentry->d_name.name);
  return word;
}

// True only if PassesFilter() is false. `leaf_word` is the NameWord() of the file.
static __always_inline bool FailsFilter(struct file* file, __u64 leaf_word, __u32 access) {
  if (filter.pass_all & access) return false;
  if (!(filter.by_name & access)) return true;
  struct dentry* dentry = file->f_path.dentry;
  struct vfsmount* mount = file->f_path.mnt;
  struct dentry* mount_root = mount->mnt_root;
  const struct DentryView leaf = {.length = dentry->d_name.len, .name = dentry->d_name.name};
  if (dentry == mount_root || WordBits(leaf_word, leaf.length) & access) return false;
  if (filter.by_suffix & access && SuffixBits(&leaf) & access) return false;

  struct fs_struct* fs = CurrentTask()->fs;
  struct dentry* root = fs->root.dentry;
  const bool on_root_mount = mount == fs->root.mnt;
  for (int i = 0; i < kMaxQuickSteps; ++i) {
    dentry = dentry->d_parent;
    if (dentry == root && on_root_mount) return true;
    if (dentry == mount_root || i + 1 == kMaxQuickSteps) break;
    const __u32 length = dentry->d_name.len;
    if (WordBits(NameWord(dentry, length), length) & access) return false;
  }
  // A mount's parent has no type.
  return !AncestorsPassFilter(Address(dentry), Address(mount), access);
}

// Opens, for both hook paths. An open is judged by the file that it gave. Under an agent, the name
// that the caller used and the file's other hard links count too.
#pragma once

#include "memory.h"
#include "name_scan.h"
#include "path.h"
#include "quick_filter.h"
#include "story.h"

enum { kMaxHardLinks = 8 };

// What the caller asked to open.
struct Request {
  __u64 name;  // 0 if it has none.
  int dirfd;
  bool in_user_memory;
  bool followed_no_link;  // False if that is unknown.
};

// The record's fields may come first.
static __always_inline void FillOpen(struct Scratch* scratch, __u32 access, bool denied) {
  scratch->open = (struct OpenRecord){.access = access, .denied = denied};
  FillHead(&scratch->open.head, kRecordOpen, CurrentTask());
  bpf_get_current_comm(scratch->open.thread_name, sizeof scratch->open.thread_name);
}

// Begins the record with the caller's spelling, if a rule may want the file by that name.
TAKES_POINTER int AppendWantedSpelling(__u32 slot, const struct Request* request, __u32 access,
                                       __u64 leaf_word) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch || !request) return false;
  scratch->size = sizeof scratch->open;
  if (!AppendString(scratch, kTagRequestedPath, request->name, request->in_user_memory, kMaxPath))
    return false;
  const bool wanted = Wants(filter.pass_all & access) || ScanField(HandleOf(scratch), '/') & access;
  if (FieldIsAbsolute(scratch)) return wanted;
  // The folder's names are in the file's own path, unless the last name is a link.
  if (!wanted && scratch->scan.last_word == leaf_word) return false;
  struct path* folder = (void*)StartingFolder(request->dirfd);
  const __u64 dentry = (__u64)BPF_CORE_READ(folder, dentry);
  const __u64 mount = (__u64)BPF_CORE_READ(folder, mnt);
  if (!wanted && !AncestorsPassFilter(dentry, mount, access)) return false;
  AppendDentry(slot, kTagFolder, dentry, mount);
  return true;
}

__noinline int DentryPassesFilter(__u64 dentry, __u64 mount, __u32 access) {
  struct DentryView view = {};
  ViewDentry((void*)dentry, &view);
  return PassesFilter((void*)dentry, &view, (void*)mount, access);
}

// Another dentry of the file that passes the filter, or 0. The kernel has those that were in use.
__noinline __u64 WantedHardLink(__u64 inode, __u64 own, __u64 mount, __u32 access) {
  const __u64 offset = bpf_core_field_exists(((struct dentry*)0)->d_alias)
                           ? OFFSET_OF(struct dentry, d_alias)
                           : OFFSET_OF(struct dentry___with_union, d_u.d_alias);
  struct hlist_node* link = BPF_CORE_READ((struct inode*)inode, i_dentry.first);
  for (int i = 0; i < kMaxHardLinks && link; ++i) {
    const __u64 dentry = (__u64)link - offset;
    if (dentry != own && DentryPassesFilter(dentry, mount, access)) return dentry;
    link = BPF_CORE_READ(link, next);
  }
  return 0;
}

// Of an environ file, the bits above these hold a GuardAction.
enum { kIsEnviron = 1, kHasSpelling = 2, kOnlyForStory = 4, kGuardShift = 3 };

__noinline int ReportOpen(__u32 slot, __u64 file_address, __u32 access, __u32 traits,
                          __u64 hard_link) {
  struct file* file = (void*)file_address;
  struct inode* inode = BPF_CORE_READ(file, f_inode);
  if ((BPF_CORE_READ(inode, i_mode) & kModeTypeMask) == kModeDirectory) return 0;
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch) return 0;
  if (!(traits & kHasSpelling)) scratch->size = sizeof scratch->open;
  FillOpen(scratch, access, false);
  AppendPath(slot, kTagPath, PathOfFile(file));
  if (hard_link)
    AppendDentry(slot, kTagHardLink, hard_link, (__u64)BPF_CORE_READ(file, f_path.mnt));
  if (traits & kIsEnviron) {
    scratch->open.head.type = kRecordEnviron;
    scratch->open.guard = traits >> kGuardShift;
    scratch->open.target_is_init = IdentifyTarget(&scratch->open.target, (__u64)OwnerOf(inode));
    SendScratch(scratch, kRecordEnviron);
  } else {
    SendRecord(&scratch->open.head, ClampToScratch(scratch->size), kRecordOpen,
               traits & kOnlyForStory ? kWaitBehindFew : kWakeAtOnce);
  }
  return 0;
}

static __always_inline __u32 AccessOf(__u32 mode) {
  if (mode & kFmodePath) return 0;
  return (mode & kFmodeRead ? kAccessRead : 0) | (mode & kFmodeWrite ? kAccessWrite : 0) |
         (mode & kFmodeCreated ? kAccessCreate : 0);
}

static __always_inline bool OtherNamesCount(__u32 access) {
  return MayBeUnderAgent() && (filter.pass_all | filter.by_name) & access;
}

// 0 unless it is a /proc/PID/mem that can be read or written.
__noinline __u64 OwnerOfMemoryFile(__u64 file_address) {
  struct file* file = (void*)file_address;
  if (ReachOfFile(file) != kReachMemory || AccessOf(BPF_CORE_READ(file, f_mode)) == 0) return 0;
  return (__u64)OwnerOf(BPF_CORE_READ(file, f_inode));
}

TAKES_POINTER int FilterOpen(__u32 slot, __u64 file_address, const struct Request* request) {
  struct file* file = (void*)file_address;
  const __u32 access = AccessOf(BPF_CORE_READ(file, f_mode));
  if (access == 0 || !request) return 0;

  struct {
    struct vfsmount* mount;
    struct dentry* dentry;
  } path = {};
  bpf_probe_read_kernel(&path, sizeof path, (void*)PathOfFile(file));
  struct dentry* dentry = path.dentry;
  struct DentryView leaf = {};
  ViewDentry(dentry, &leaf);
  __u32 traits = 0;
  __u64 hard_link = 0;
  if (leaf.word == kEnvironWord && BPF_CORE_READ(dentry, d_sb, s_magic) == kProcMagic) {
    traits = kIsEnviron | GuardOpenFile((__u64)OwnerOf(leaf.inode), kReachEnviron) << kGuardShift;
  } else if (OtherNamesCount(access)) {
    if (request->name && !request->followed_no_link &&
        AppendWantedSpelling(slot, request, access, FirstBytes(leaf.word, leaf.length))) {
      traits = kHasSpelling;
    }
    struct inode* inode = leaf.inode;
    if (BPF_CORE_READ(inode, i_nlink) > 1)
      hard_link = WantedHardLink((__u64)inode, (__u64)dentry, (__u64)path.mount, access);
  }
  if (traits || hard_link || HasMark(kMarkUnfiltered) ||
      PassesFilter(dentry, &leaf, path.mount, access)) {
    ReportOpen(slot, file_address, access, traits, hard_link);
  } else if (BelongsInStory((__u64)leaf.inode, request->name, request->in_user_memory, access)) {
    ReportOpen(slot, file_address, access, kOnlyForStory, 0);
  }
  return 0;
}

// Inline, since a chain of calls has only 512 bytes of stack.
static __always_inline int OnOpened(__u32 slot, __u64 file_address, const struct Request* request) {
  const __u64 owner = OwnerOfMemoryFile(file_address);
  if (owner) ReportMemory(kMemoryFile, owner, kMemoryReached, GuardOpenFile(owner, kReachMemory));
  return FilterOpen(slot, file_address, request);
}

// A short cut for the usual open, whose own path no rule wants. False if it needs OnOpened().
static __always_inline bool HandleUsualOpen(__u32 slot, struct file* file,
                                            const struct Request* request) {
  const __u32 access = AccessOf(file->f_mode);
  if (access == 0 || (file->f_inode->i_mode & kModeTypeMask) == kModeDirectory) return true;
  struct dentry* dentry = file->f_path.dentry;
  const __u64 word = NameWord(dentry, dentry->d_name.len);
  if (word == kEnvironWord || word == kMemWord || file->f_inode->i_nlink > 1 ||
      HasMark(kMarkUnfiltered) || !FailsFilter(file, word, access)) {
    return false;
  }
  if (request->name && !request->followed_no_link && OtherNamesCount(access) &&
      AppendWantedSpelling(slot, request, access, word)) {
    ReportOpen(slot, Address(file), access, kHasSpelling, 0);
  } else if (keeps_history && BelongsInStory(Address(file->f_inode), request->name,
                                             request->in_user_memory, access)) {
    ReportOpen(slot, Address(file), access, kOnlyForStory, 0);
  }
  return true;
}

// A refused open leaves no file, so user space gets the caller's string and where it starts from.
// These are rare, and the string may be a symlink to anything, so the filter doesn't apply.
TAKES_POINTER int OnOpenRefused(__u32 slot, const struct Request* request, __u32 flags) {
  const __u32 guard = TakeRefusal();
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch || !request || flags & (kOpenPath | kOpenDirectory)) return 0;
  const __u32 mode = flags & kOpenAccessMode;
  FillOpen(scratch,
           (mode != kOpenWriteOnly ? kAccessRead : 0) | (mode != 0 ? kAccessWrite : 0) |
               (flags & kOpenCreate ? kAccessCreate : 0),
           true);
  scratch->open.guard = guard;
  scratch->size = sizeof scratch->open;
  AppendString(scratch, kTagRequestedPath, request->name, request->in_user_memory, kMaxPath);
  if (FieldSize(scratch) == 0) return 0;  // An open by handle has no name.
  const __u64 last_word = ScratchWord(scratch, scratch->size + 1 - sizeof last_word);

  AppendPath(slot, kTagFolder, StartingFolder(request->dirfd));
  if (last_word == kEnvironWord || last_word >> 32 == kMemWord) {
    SendScratch(scratch, kRecordEnviron);
  } else {
    SendScratch(scratch, kRecordOpen);
  }
  return 0;
}

// Deletes, renames and links, for both hook paths.
#pragma once

#include "identity.h"
#include "name_scan.h"
#include "path.h"

struct Project projects[kProjectIds];

// A link among a spelling's folders can lead anywhere, and only user space can follow it. That is
// too dear for each file of a build, so a thread's first few changes get the benefit of the doubt.
enum { kMaxDoubts = 8 };

struct Place {
  __u64 name;    // A string.
  __u64 folder;  // The dentry that a relative name starts from.
  __u64 mount;
};

struct Change {
  struct Place from;
  struct Place to;
  __u8 kind;
  bool in_user_memory;
  bool follows_link;
};

// What is known of a path. The low byte holds the access bits of its names.
enum { kIsAbsolute = 1 << 8, kClimbs = 1 << 9, kInProject = 1 << 10, kMayBeLinked = 1 << 11 };

static __always_inline __u8 AnywhereBit(enum ChangeKind kind) {
  return kind == kChangeDelete ? kAccessDelete : kind >= kChangeLink ? kAccessLink : kAccessRename;
}

static __always_inline __u8 OutsideBit(enum ChangeKind kind) {
  if (!MayBeUnderAgent()) return 0;
  return kind == kChangeDelete ? kAccessDeleteOutside : kAccessNameOutside;
}

static __always_inline bool WantsChange(enum ChangeKind kind) {
  return Wants((filter.pass_all | filter.by_name) & (AnywhereBit(kind) | OutsideBit(kind)));
}

enum Comparison { kDiffers, kSameSoFar, kSame };

// Compares the bytes from `scan.at` to `scan.end` with a project's path, a word at a time.
__noinline int CompareWithProject(ScratchHandle handle, int is_folder, __u64 index) {
  struct Scratch* scratch = ScratchOf(handle);
  if (!scratch) return kDiffers;
  struct Scan* scan = &scratch->scan;
  if (scan->at >= scan->end) return kSame;
  const struct Project* project = &projects[*ProjectIdOf(CurrentTgid())];
  const __u64* words = is_folder ? project->reversed : project->forward;
  const __u64 word = FirstBytes(ScratchWord(scratch, scan->at), scan->end - scan->at);
  scan->at += sizeof word;
  return word == words[index % (kMaxProjectPath / 8)] ? kSameSoFar : kDiffers;
}

__noinline int MatchesProject(ScratchHandle handle, int is_folder) {
  for (int i = 0; i <= kMaxProjectPath / 8; ++i) {
    const int comparison = CompareWithProject(handle, is_folder, i);
    if (comparison != kSameSoFar) return comparison == kSame;
  }
  return false;
}

// Whether the latest field, a spelling or else a folder's names, lies in the process's project.
__noinline int FieldInProject(ScratchHandle handle, int is_folder) {
  struct Scratch* scratch = ScratchOf(handle);
  const __u8 id = *ProjectIdOf(CurrentTgid());
  if (!scratch || id < kFirstProject) return false;
  const __u32 size = projects[id].size - (is_folder != 0);
  if (FieldSize(scratch) < size) return false;
  const __u32 start = scratch->size - (is_folder ? size : FieldSize(scratch));
  if (is_folder && FieldSize(scratch) > size && (char)ScratchWord(scratch, start - 1) != 0)
    return false;
  scratch->scan.at = start;
  scratch->scan.end = start + size;
  return MatchesProject(HandleOf(scratch), is_folder);
}

__noinline int AppendSpelling(ScratchHandle handle, __u32 tag, __u64 name, int in_user_memory) {
  struct Scratch* scratch = ScratchOf(handle);
  if (!scratch || !AppendString(scratch, tag, name, in_user_memory, kMaxPath)) return kAccessAny;
  int known = ScanField(HandleOf(scratch), '/');
  if (scratch->scan.climbs) known |= kClimbs;
  if (scratch->scan.names > 1) known |= kMayBeLinked;
  if (!FieldIsAbsolute(scratch)) return known;
  return known | kIsAbsolute | (FieldInProject(HandleOf(scratch), false) ? kInProject : 0);
}

TAKES_POINTER int AppendFolder(__u32 slot, __u32 tag, const struct Place* place) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch || !place || !AppendDentry(slot, tag, place->folder, place->mount))
    return kAccessAny;
  const int bits = ScanField(HandleOf(scratch), 0);
  return bits | (FieldInProject(HandleOf(scratch), true) ? kInProject : 0);
}

static __always_inline bool IsInProject(int known) {
  return (known & (kInProject | kClimbs)) == kInProject;
}

static __always_inline bool MayDoubt(void) {
  struct TaskState* state = MayBeUnderAgent() ? MakeState(CurrentTask()) : NULL;
  if (!state || state->doubts >= kMaxDoubts) return false;
  ++state->doubts;
  return true;
}

// Puts the record together in the scratch buffer. False if no rule can match it.
TAKES_POINTER int BuildChange(__u32 slot, const struct Change* change) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch || !change) return false;
  scratch->size = sizeof scratch->change;
  // The spellings first: they always fit, and a folder can be cut.
  int from = AppendSpelling(HandleOf(scratch), kTagRequestedPath, change->from.name,
                            change->in_user_memory);
  int to = 0;
  if (change->kind != kChangeDelete) {
    to = AppendSpelling(HandleOf(scratch), kTagNewRequestedPath, change->to.name,
                        change->in_user_memory);
    if (!(to & kIsAbsolute)) to |= AppendFolder(slot, kTagNewFolder, &change->to);
  }
  if (!(from & kIsAbsolute)) {
    // A symbolic link's target starts from the link's own folder.
    from |= change->kind == kChangeSymlink ? to & (kInProject | kClimbs)
                                           : AppendFolder(slot, kTagFolder, &change->from);
  }
  const bool inside = IsInProject(from) && (change->kind != kChangeExchange || IsInProject(to));
  const __u8 access = AnywhereBit(change->kind) | (inside ? 0 : OutsideBit(change->kind));
  const bool wanted = Wants((from | to | filter.pass_all) & access);
  if (!wanted && !(((from | to) & kMayBeLinked || change->follows_link) && MayDoubt()))
    return false;
  scratch->change = (struct ChangeRecord){.size = scratch->size,
                                          .kind = change->kind,
                                          .follows_link = change->follows_link,
                                          .only_if_linked = !wanted};
  return true;
}

// `record` is followed by its fields.
static __always_inline void SendChange(struct ChangeRecord* record, bool denied) {
  record->denied = denied;
  FillHead(&record->head, kRecordChange, CurrentTask());
  Send(&record->head, ClampToScratch(record->size), kRecordChange);
}

// The table of protection marks, which the sensor's programs share with the refusing ones.
#pragma once

#include "abi.h"
#include "portability.h"

const volatile bool protects = false;

// An array's values take at least 8 bytes.
enum { kMarksPerCell = 4 };

struct ProtectionCell {
  __u16 marks[kMarksPerCell];
};

// User space gives it room for every pid if it protects.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct ProtectionCell);
} protections SEC(".maps");

static __always_inline __u16* FindProtection(__u32 tgid) {
  const __u32 index = tgid / kMarksPerCell;
  struct ProtectionCell* cell = bpf_map_lookup_elem(&protections, &index);
  return cell ? &cell->marks[tgid % kMarksPerCell] : NULL;
}

static __always_inline __u32 ProtectionOf(__u32 tgid) {
  const __u16* marks = FindProtection(tgid);
  return marks ? *marks : 0;
}

static __always_inline void SetProtection(__u32 tgid, __u32 value) {
  __u16* marks = FindProtection(tgid);
  if (marks) *marks = value;
}

static __always_inline bool IsGuarded(void) { return ProtectionOf(CurrentTgid()) & kGuarded; }

// "environ" and "mem" with their NULs, as little-endian words.
static const __u64 kEnvironWord = 0x006E6F7269766E65;
static const __u32 kMemWord = 0x006D656D;

// Of a file under /proc/PID.
static __always_inline struct pid* OwnerOf(struct inode* inode) {
  struct proc_inode* proc = CONTAINER_OF(inode, struct proc_inode, vfs_inode);
  return BPF_CORE_READ(proc, pid);
}

// NULL if it is gone.
static __always_inline struct task_struct* TaskOf(struct pid* pid) {
  struct hlist_node* link = BPF_CORE_READ(pid, tasks[0].first);
  return link ? CONTAINER_OF(link, struct task_struct, pid_links) : NULL;
}

// Whether the guard keeps the current process out of `target`, which may be NULL.
static __always_inline bool IsForbidden(struct task_struct* target, enum Reach reach) {
  const __u32 own = CurrentTgid();
  const __u32 other = BPF_CORE_READ(target, tgid);
  return target && other != own && GuardForbids(ProtectionOf(own), ProtectionOf(other), reach);
}

// Which of its owner's secrets a file gives, or -1 if it is no environ or mem file.
static __always_inline int ReachOfFile(struct file* file) {
  struct dentry* dentry = BPF_CORE_READ(file, f_path.dentry);
  if (BPF_CORE_READ(dentry, d_sb, s_magic) != kProcMagic) return -1;
  __u64 word = 0;
  bpf_probe_read_kernel(&word, sizeof word, BPF_CORE_READ(dentry, d_name.name));
  return word == kEnvironWord ? kReachEnviron : (__u32)word == kMemWord ? kReachMemory : -1;
}

// Who a task is, and what confines it.
#pragma once

#include "procfs_mounts.h"
#include "protection_marks.h"
#include "scope.h"

static __always_inline struct upid* UpidAt(struct pid* pid, __u32 level) {
  return (void*)((char*)pid + OFFSET_OF(struct pid, numbers) +
                 level * bpf_core_type_size(struct upid));
}

static __always_inline struct upid* InnermostUpid(struct task_struct* task) {
  struct pid* pid = BPF_CORE_READ(task, group_leader, thread_pid);
  return UpidAt(pid, BPF_CORE_READ(pid, level));
}

// The kernel's table of pids is a radix tree with 64 slots in a node.
enum { kRadixSlots = 64, kMaxRadixLevels = 4 };

static __always_inline bool IsRadixNode(__u64 entry) { return (entry & 3) == 2 && entry > 4096; }

// The struct pid that the current process knows by `number`, or NULL.
static __always_inline struct pid* FindPid(__u32 number) {
  struct upid* upid = InnermostUpid(CurrentTask());
  struct pid_namespace* space = BPF_CORE_READ(upid, ns);
  if (!bpf_core_field_exists(space->idr.idr_rt.xa_head)) return NULL;
  __u64 entry = (__u64)BPF_CORE_READ(space, idr.idr_rt.xa_head);
  for (int level = 0; level < kMaxRadixLevels && IsRadixNode(entry); ++level) {
    struct xa_node* node = (void*)(entry - 2);
    const __u64 index = (number >> BPF_CORE_READ(node, shift)) % kRadixSlots;
    bpf_probe_read_kernel(&entry, sizeof entry,
                          (char*)node + OFFSET_OF(struct xa_node, slots) + index * sizeof entry);
  }
  return (void*)entry;
}

static __always_inline void Identify(struct ProcessRef* ref, struct task_struct* task) {
  struct task_struct* leader = BPF_CORE_READ(task, group_leader);
  ref->start = BPF_CORE_READ(leader, start_boottime);
  ref->pid = ref->tgid = BPF_CORE_READ(leader, tgid);
  if (sensor_pid_level == 0) return;
  struct pid* pid = BPF_CORE_READ(leader, thread_pid);
  struct upid* upid = UpidAt(pid, sensor_pid_level);
  const bool visible = BPF_CORE_READ(pid, level) >= sensor_pid_level &&
                       (__u64)BPF_CORE_READ(upid, ns) == sensor_pid_ns;
  ref->pid = visible ? BPF_CORE_READ(upid, nr) : 0;
}

static __always_inline void FillHead(struct RecordHead* head, __u32 type,
                                     struct task_struct* task) {
  head->type = type;
  head->uid = LOAD(task, cred, euid.val);
  head->time = bpf_ktime_get_boot_ns();
  head->exec_id = LOAD(task, self_exec_id);
  Identify(&head->self, task);
  Identify(&head->parent, LOAD(task, real_parent));
}

static __always_inline void FillConfinement(struct Confinement* out, struct task_struct* task) {
  const struct cred* cred = LOAD(task, cred);
  // kernel_cap_t was two words before Linux 6.3 and is one since: the same 8 bytes.
  bpf_core_read(&out->capabilities, sizeof out->capabilities, &cred->cap_effective);
  bpf_core_read(&out->permitted_capabilities, sizeof out->capabilities, &cred->cap_permitted);
  out->uid = LOAD(cred, euid.val);
  out->real_uid = LOAD(cred, uid.val);
  out->gid = LOAD(cred, egid.val);
  const struct group_info* group_info = LOAD(cred, group_info);
  const __u32 groups = LOAD(group_info, ngroups);
  __u64 group_count = groups < kMaxGroups ? groups : kMaxGroups;
  barrier_var(group_count);
  if (group_count > kMaxGroups) return;
  out->group_count = group_count;
  bpf_core_read(out->groups, group_count * sizeof out->groups[0], &group_info->gid);

  struct upid* upid = InnermostUpid(task);
  out->inner_pid = BPF_CORE_READ(upid, nr);
  out->pid_ns = BPF_CORE_READ(upid, ns, ns.inum);
  out->pid_ns_level = BPF_CORE_READ(upid, ns, level);
  out->mount_ns = LOAD(task, nsproxy, mnt_ns, ns.inum);
  out->net_ns = LOAD(task, nsproxy, net_ns, ns.inum);
  out->user_ns = LOAD(cred, user_ns, ns.inum);
  out->user_ns_level = LOAD(cred, user_ns, level);
  out->root_inode = LOAD(task, fs, root.dentry, d_inode, i_ino);
  out->root_device = LOAD(task, fs, root.dentry, d_sb, s_dev);

  out->session_id = bpf_core_field_exists(task->sessionid) ? LOAD(task, sessionid) : -1;
  out->no_new_privs = LOAD(task, atomic_flags) & kAtomicNoNewPrivs;
  const bool has_seccomp = bpf_core_field_exists(task->seccomp.filter_count);
  out->seccomp_mode = has_seccomp ? LOAD(task, seccomp.mode) : 0;
  out->seccomp_filters = has_seccomp ? LOAD(task, seccomp.filter_count.counter) : 0;
  out->protection = protects ? ProtectionOf(LOAD(task, tgid)) : 0;

  if (!full_confinement) return;
  const __u64 outermost = OutermostVisiblePidNamespace(Address(LOAD(task, nsproxy, mnt_ns, root)),
                                                       out->permitted_capabilities);
  out->proc_ns = outermost;
  out->proc_ns_level = outermost >> 32;
}

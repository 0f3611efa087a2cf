// Fork, exec and exit, and the processes that are already running.
#pragma once

#include "copies.h"
#include "hold.h"
#include "identity.h"
#include "path.h"
#include "transfer.h"

const volatile __u32 argv_limit = 0;
const volatile __u32 environment_limit = 0;

// While set, the iterator marks this process, by its pid in the sensor's namespace, as the root.
__u32 root_pid;
__u8 root_marks;
__u32 newly_marked;

struct ExecBatching batching;

enum { kMaxAncestorWalk = 64, kMaxShebangLine = 256 };
// Enough to hold a container's cgroup, also in a nested cluster: its name has up to 160 bytes.
enum { kMaxContainerLevel = 12, kMaxCgroupName = 176 };

static __always_inline void OnFork(__u64* ctx, __u32 copy) {
  struct task_struct* parent = (void*)ctx[0];
  struct task_struct* child = (void*)ctx[1];
  const bool is_thread = child->pid != child->tgid;
  // Written for every fork on the host, so a reused pid never keeps old marks.
  if (!is_thread) {
    *MarksOf(child->tgid) = InheritableMarks(parent->tgid);
    *ProjectIdOf(child->tgid) = *ProjectIdOf(parent->tgid);
  }
  if (protects && !is_thread && !InScope(child)) SetProtection(child->tgid, 0);
  if (!InScope(child) || !ClaimEvent(ctx, kHookFork, copy)) return;
  PassOnFlow(parent, child);
  if (is_thread) return;
  if (protects) SetProtection(child->tgid, ProtectionOfFork(ProtectionOf(parent->tgid)));
  struct TaskRecord record = {};
  // A launcher changes its user and namespaces after its exec, and then forks.
  if (full_confinement && InScope(parent)) {
    FillHead(&record.head, kRecordForker, parent);
    FillConfinement(&record.confinement, parent);
    Send(&record.head, sizeof record, kRecordForker);
  }
  FillHead(&record.head, kRecordFork, child);
  FillConfinement(&record.confinement, child);
  // With CLONE_PARENT the kernel's parent is not the process that forked.
  Identify(&record.head.parent, parent);
  record.parent_in_scope = InScope(parent);
  // Its exec may race for a script, so the reader first works off the rest of the host's batch.
  SendRecord(&record.head, sizeof record, kRecordFork,
             IsInAgentTree() ? kWaitBehindFew : kWaitBehindMany);
}
HOOK("tp_btf/sched_process_fork", on_fork, OnFork)

static __always_inline void OnExit(__u64* ctx, __u32 copy) {
  struct task_struct* task = (void*)ctx[0];
  const bool counts =
      task->signal->live.counter == 0 && InScope(task) && ClaimEvent(ctx, kHookExit, copy);
  ForgetState(task);
  if (!counts) return;
  if (protects) ForgetHold(task->tgid);
  struct RecordHead head = {};
  FillHead(&head, kRecordExit, task);
  SendRecord(&head, sizeof head, kRecordExit, kWaitBehindMany);
  *MarksOf(task->tgid) = 0;
}
HOOK("tp_btf/sched_process_exit", on_exit, OnExit)

__noinline int SendChunk(__u32 tag, __u64 address, __u32 offset, __u64 size) {
  struct RecordHead head = {};
  FillHead(&head, kRecordChunk, CurrentTask());
  const int record_size = sizeof(struct ChunkRecord);
  if (!Admit(&head, kRecordChunk, record_size, bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA)))
    return false;
  // The decoder shares its memory out by flow.
  if (head.charge.levels == 0) FillFlow(&head.charge);
  struct ChunkRecord* chunk = bpf_ringbuf_reserve(&ring, record_size, 0);
  if (!chunk) {
    Charge(&head.charge, -record_size);
    return false;
  }
  chunk->head = head;
  if (size > kChunkSize) size = kChunkSize;
  chunk->tag = tag;
  chunk->offset = offset;
  chunk->size = bpf_probe_read_user(chunk->bytes, size, (void*)(address + offset)) ? 0 : size;
  bpf_ringbuf_submit(chunk, BPF_RB_NO_WAKEUP);
  return true;
}

// Copies the new program's argv or environment: into the exec record if it fits, else in chunks.
__noinline int SendStrings(__u32 slot, __u32 tag, __u64 address, __u32 size) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch) return 0;
  if ((__u64)scratch->size + sizeof(struct FieldHead) + size <= kScratchLimit) {
    BeginField(scratch);
    if (!bpf_probe_read_user(ScratchEnd(scratch), ClampToScratch(size), (void*)address))
      scratch->size += size;
    EndField(scratch, tag, false);
    return 0;
  }
  for (__u32 offset = 0; offset < kMaxChunks * kChunkSize && offset < size; offset += kChunkSize) {
    if (SendChunk(tag, address, offset, size - offset)) continue;
    __sync_fetch_and_add(&lost[kRecordChunk], 1);
    break;
  }
  return 0;
}

// Of the v1 controllers, this one is in every kernel that still has any, and every runtime joins
// it.
static __always_inline struct cgroup* PidsCgroup(struct task_struct* task) {
  const char* states = (char*)BPF_CORE_READ(task, cgroups) + OFFSET_OF(struct css_set, subsys);
  const __u64 index = bpf_core_enum_value(enum cgroup_subsys_id, pids_cgrp_id);
  struct cgroup_subsys_state* state = NULL;
  bpf_probe_read_kernel(&state, sizeof(void*), states + index * sizeof(void*));
  return BPF_CORE_READ(state, cgroup);
}

__noinline int AppendCgroup(__u32 slot) {
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch) return 0;
  struct task_struct* task = CurrentTask();
  struct cgroup* cgroup = BPF_CORE_READ(task, cgroups, dfl_cgrp);
  // On a host with cgroup v1 only, every process is at the root of the v2 tree.
  if (BPF_CORE_READ(cgroup, level) == 0 &&
      bpf_core_enum_value_exists(enum cgroup_subsys_id, pids_cgrp_id)) {
    cgroup = PidsCgroup(task);
  }
  struct kernfs_node* node = CgroupNode(cgroup, kMaxContainerLevel);
  BeginField(scratch);
  for (int step = 0; step < kMaxContainerLevel && node; ++step) {
    const long size =
        bpf_probe_read_kernel_str(ScratchEnd(scratch), kMaxCgroupName, BPF_CORE_READ(node, name));
    if (size > 0) scratch->size += size;
    node = CgroupParent(node);
  }
  EndField(scratch, kTagCgroup, false);
  return 0;
}

static __always_inline __u32 Min(__u32 a, __u32 b) { return a < b ? a : b; }

// The kernel's hash of a name takes in its folder, so renaming the file itself gives a new key.
static __always_inline __u64 ProgramKey(struct file* exe) {
  const __u64 name = BPF_CORE_READ(exe, f_path.dentry, d_name.hash);
  return (name << 32 ^ BPF_CORE_READ(exe, f_inode, i_ino)) * 0x9E3779B97F4A7C15 | 1;
}

__noinline int PatienceOfExec(__u64 program_key) {
  if (batching.plain_programs[PlainProgramSlot(program_key)] != program_key) return kWakeAtOnce;
  if (IsInAgentTree()) return batching.in_burst[kUnderAgent] ? kWaitBehindFew : kWakeAtOnce;
  return batching.in_burst[kOutsideAgents] ? kWaitBehindMany : kWakeAtOnce;
}

static __always_inline void OnExec(__u64* ctx, __u32 copy) {
  struct task_struct* task = (void*)ctx[0];
  struct linux_binprm* binprm = (void*)ctx[2];
  if (!InScope(task) || !ClaimEvent(ctx, kHookExec, copy)) return;
  const __u32 slot = ScratchSlot(kExecScratch, copy);
  struct Scratch* scratch = ScratchAt(slot);
  if (!scratch) return;

  struct mm_struct* mm = task->mm;
  struct ExecRecord* record = &scratch->exec;
  scratch->size = sizeof *record;
  FillHead(&record->head, kRecordExec, task);
  if (protects) ProtectExec(slot);
  FillConfinement(&record->confinement, task);
  record->argv_size = mm->arg_end - mm->arg_start;
  record->environment_size = mm->env_end - mm->env_start;
  struct file* exe = BPF_CORE_READ(mm, exe_file);
  record->exe_unlinked = BPF_CORE_READ(exe, f_inode, i_nlink) == 0;
  record->socket_input = InetSocketOf(0) != 0;
  record->is_traced = task->ptrace != 0;
  record->program_key = ProgramKey(exe);
  DropNeedlessDatagramMark();
  // The new program may be an agent. User space will say.
  if (!MayBeUnderAgent()) *ProjectIdOf(task->tgid) = kProjectUnknown;

  AppendPath(slot, kTagExe, PathOfFile(exe));
  AppendPath(slot, kTagCwd, WorkingDirectory());
  AppendCgroup(slot);
  const __u64 filename = (__u64)BPF_CORE_READ(binprm, filename);
  const __u64 interpreter = (__u64)BPF_CORE_READ(binprm, interp);
  AppendString(scratch, filename == interpreter ? kTagExeCalled : kTagShebangScript, filename,
               false, kMaxPath);
  if (filename != interpreter)
    AppendString(scratch, kTagExeCalled, interpreter, false, kMaxShebangLine);
  SendStrings(slot, kTagArgv, mm->arg_start, Min(record->argv_size, argv_limit));
  SendStrings(slot, kTagEnvironment, mm->env_start,
              Min(record->environment_size, environment_limit));
  if (protects && record->hold.outcome == kHeld)
    return SendUrgently(&record->head, ClampToScratch(scratch->size), kRecordExec);
  SendRecord(&record->head, ClampToScratch(scratch->size), kRecordExec,
             filename == interpreter ? PatienceOfExec(record->program_key) : kWakeAtOnce);
}
HOOK("tp_btf/sched_process_exec", on_exec, OnExec)

// The marks that a running process gets from the root or from its nearest marked ancestor.
__noinline int InheritedMarks(__u64 task_address) {
  struct task_struct* task = (void*)task_address;
  struct ProcessRef self = {};
  Identify(&self, task);
  if (root_pid != 0 && self.pid == root_pid) return root_marks;
  for (int i = 0; i < kMaxAncestorWalk; ++i) {
    const __u32 tgid = BPF_CORE_READ(task, tgid);
    if (tgid == 0 || tgid == sensor_tgid) return 0;
    if (*MarksOf(tgid) & kMarkInTree) return InheritableMarks(tgid);
    task = BPF_CORE_READ(task, real_parent);
  }
  return 0;
}

// Lists the live processes in scope, so that user space never has to look at any other.
SEC("iter/task")
int list_processes_0(struct bpf_iter__task* ctx) {
  if (sensor_tgid == 0) {
    struct task_struct* sensor = CurrentTask();
    struct upid* upid = InnermostUpid(sensor);
    sensor_pid_ns = (__u64)BPF_CORE_READ(upid, ns);
    sensor_pid_level = LOAD(sensor, thread_pid, level);
    sensor_tgid = CurrentTgid();
  }
  struct task_struct* task = ctx->task;
  if (!task || task->pid != task->tgid || task->signal->live.counter == 0) return 0;
  // This also finds a process whose fork the kernel skipped, unless it is an orphan by now.
  if (scope_kind == kScopeTree && !InScope(task)) {
    const __u8 inherited = InheritedMarks(Address(task));
    if (inherited == 0) return 0;
    *MarksOf(task->tgid) = inherited;
    ++newly_marked;
  }
  if (!InScope(task)) return 0;
  struct TaskRecord record = {};
  FillHead(&record.head, kRecordFork, task);
  FillConfinement(&record.confinement, task);
  bpf_seq_write(ctx->meta->seq, &record, sizeof record);
  return 0;
}

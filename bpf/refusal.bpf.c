// The guard's programs that refuse a call. Many kernels won't load them, so they are an object of
// their own. User space gives it the sensor's maps, and loads one of the two pairs.
#include "protection_marks.h"
#include "task_state.h"

// The sensor's hook on the call's return reports it.
static __always_inline int Refuse(void) {
  struct TaskState* state = MakeState(CurrentTask());
  if (state) state->guard_refused = true;
  return -kErrorAccess;
}

// From Linux 7.0, CAP_PERFMON opens an environ file with no ptrace check.
static __always_inline int OnFileOpen(__u64* ctx) {
  if (!IsGuarded()) return 0;
  struct file* file = (void*)ctx[0];
  if (ReachOfFile(file) != kReachEnviron) return 0;
  return IsForbidden(TaskOf(OwnerOf(BPF_CORE_READ(file, f_inode))), kReachEnviron) ? Refuse() : 0;
}

// The mode for attaching covers ptrace, process_vm_*, pidfd_getfd and the mem file.
static __always_inline int OnPtraceCheck(__u64* ctx) {
  if (!(ctx[1] & kPtraceModeAttach) || !IsGuarded()) return 0;
  return IsForbidden((void*)Address((void*)ctx[0]), kReachMemory) ? Refuse() : 0;
}

SEC("lsm/file_open") int lsm_open(__u64* ctx) { return OnFileOpen(ctx); }
SEC("lsm/ptrace_access_check") int lsm_ptrace(__u64* ctx) { return OnPtraceCheck(ctx); }
SEC("fmod_ret/security_file_open") int fmod_ret_open(__u64* ctx) { return OnFileOpen(ctx); }
SEC("fmod_ret/security_ptrace_access_check") int fmod_ret_ptrace(__u64* ctx) {
  return OnPtraceCheck(ctx);
}

char kLicense[] SEC("license") = "GPL";

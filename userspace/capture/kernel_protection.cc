#include "capture/kernel_protection.h"

#include <bpf/bpf.h>

#include "refusal.skel.h"
#include "sensor.skel.h"

namespace picket {

MarkResult KernelProtection::Run(MarkRequest request) const {
  bpf_test_run_opts run{.sz = sizeof run, .ctx_in = &request, .ctx_size_in = sizeof request};
  if (bpf_prog_test_run_opts(bpf_program__fd(sensor_->progs.mark_process_0), &run) != 0)
    return kProcessGone;
  return static_cast<MarkResult>(run.retval);
}

MarkResult KernelProtection::Mark(const ProcessRef& process, uint64_t exec_id, uint32_t marks,
                                  uint64_t page_faults) const {
  if (process.pid == 0) return kProcessGone;
  return Run({process.pid, process.start, exec_id, page_faults, marks});
}

void KernelProtection::MarkSelf(uint32_t marks) const { Run({.marks = marks}); }

HoldTable& KernelProtection::holds() const { return VariablesOf(*sensor_).holds; }

bool KernelProtection::AttachRefusal(GuardKind kind) {
  refusal_ = {refusal_bpf__open(), refusal_bpf__destroy};
  if (!refusal_) return false;
  const auto& programs = refusal_->progs;
  for (bpf_program* program : {programs.lsm_open, programs.lsm_ptrace})
    bpf_program__set_autoload(program, kind == GuardKind::kLsm);
  for (bpf_program* program : {programs.fmod_ret_open, programs.fmod_ret_ptrace})
    bpf_program__set_autoload(program, kind == GuardKind::kFmodRet);
  return bpf_map__reuse_fd(refusal_->maps.protections, bpf_map__fd(sensor_->maps.protections)) ==
             0 &&
         bpf_map__reuse_fd(refusal_->maps.task_states, bpf_map__fd(sensor_->maps.task_states)) ==
             0 &&
         refusal_bpf__load(refusal_.get()) == 0 && refusal_bpf__attach(refusal_.get()) == 0;
}

}  // namespace picket

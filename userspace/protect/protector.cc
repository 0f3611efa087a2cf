#include "protect/protector.h"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "base/status.h"
#include "process/roles.h"
#include "protect/readiness.h"
#include "protect/removal.h"
#include "protect/signals.h"
#include "protect/withholding.h"

namespace picket {
namespace {

// In a dry run. A process that picket doesn't know may hold anything.
bool GuardWouldAct(const Event& event, const Process& reader, const Process* target) {
  if (!event.Has(Field::kTargetRelation) || event.Text(Field::kTargetRelation) == "self" ||
      event.is_attempt() || (reader.protection & kListsProcesses) != 0) {
    return false;
  }
  return GuardForbids(reader.protection, target != nullptr ? target->protection : 0,
                      event.type() == EventType::kProcessAccess ? kReachMemory : kReachEnviron) !=
         0;
}

}  // namespace

absl::Status Protector::Arm(Capture& capture) {
  const auto arm = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(auto watchdog, Watchdog::Start(capture.protection()->holds()));
    RETURN_IF_ERROR(CheckMayHold(watchdog->pid()));
    status_.guard = ChooseGuard(capture, watchdog->pid());
    watchdog_ = std::move(watchdog);
    kernel_ = capture.protection();
    return absl::OkStatus();
  };
  absl::Status armed = arm();
  if (!armed.ok()) capture.DetachReadGuard();
  NoteTrouble(armed);
  return armed;
}

void Protector::SetPolicy(Policy policy) {
  if (policy.blocker && policy_.blocker) policy.blocker->ContinueFrom(*policy_.blocker);
  policy_ = std::move(policy);
  ApplyMode();
}

void Protector::ApplyMode() {
  if (enforces() && !watchdog_) policy_.mode = ProtectMode::kDryRun;
  if (kernel_ != nullptr) std::atomic_ref(kernel_->holds().enforcing) = enforces() && has_begun_;
}

void Protector::Begin(const ProcessTree& tree) {
  for (const auto& [tgid, process] : tree.processes()) {
    if (enforces() && process.agent && process.role != Role::kAgent && IsStranded(process.ref))
      status_.fails_open["stranded"] += SendSignal(*kernel_, process.ref, SIGCONT);
  }
  has_begun_ = true;
  ApplyMode();
}

void Protector::KeepWatchdogRunning() {
  if (!watchdog_ || watchdog_->KeepRunning()) return;
  if (const absl::Status revived = watchdog_->Fork(); !revived.ok()) {
    NoteTrouble(revived);
    Stop();
  }
}

void Protector::Stop() {
  if (!watchdog_) return;
  awaiting_verdict_.clear();
  watchdog_.reset();
  kernel_->DetachRefusal();
  status_.guard.reset();
  ApplyMode();
}

ProtectionStatus Protector::Status() const {
  ProtectionStatus status = status_;
  status.mode = policy_.mode;
  const uint64_t overdue =
      kernel_ != nullptr ? std::atomic_ref(kernel_->holds().overdue).load() : 0;
  if (overdue > 0) status.fails_open[std::string(kLate)] += static_cast<int64_t>(overdue);
  return status;
}

void Protector::SetMarks(Process& process, uint16_t marks) {
  // It may turn out to be an agent, and must not start a tool before that is known.
  if (is_on() && own_child_ != 0 && process.ref.pid == own_child_) marks |= kHoldOwnExec;
  process.protection = marks;
  if (kernel_ == nullptr) return;
  const uint32_t wanted = enforces() ? marks : 0;
  __u32& actual = process.confinement.protection;
  // A tool that lost its place in the tree, as in a flood of its own making, is still a tool.
  const bool was_a_tool = (actual & kGuarded) != 0 && (!process.agent || process.acts_as_agent());
  if (actual == wanted || (was_a_tool && enforces())) return;
  const MarkResult result = kernel_->Mark(process.ref, process.exec_id, wanted);
  if (result != kProcessGone && result != kProcessExeced) actual = wanted;
}

void Protector::OnPlaced(Process& process) {
  if (!policy_.Covers(process)) return SetMarks(process, 0);
  if (process.role == Role::kTool && !process.awaits_entry && enforces()) {
    if (process.run->is_blocked) SendSignal(*kernel_, process.ref, SIGKILL);
    // It was found in the middle of its exec, whose hold is yet to come.
    if ((process.confinement.protection & kHoldOwnExec) != 0) return;
  }
  SetMarks(process, planner_.MarksOf(process, *process.image->environment));
}

void Protector::OnExec(const Exec& exec, Process& process, Image& image,
                       EnvironmentReducer& reducer) {
  std::unique_ptr<HeldProgram> held;
  if (exec.hold.outcome == kHeld) held = std::make_unique<HeldProgram>(*kernel_, exec);
  if (!policy_.Covers(process)) return SetMarks(process, 0);

  std::shared_ptr<const Environment> rest = image.environment;
  if (GetsNoSecrets(process)) {
    rest = Withhold(policy_, exec, held.get(), process, image, reducer);
    const absl::string_view failure = image.withholding.failure;
    // The watchdog has counted those that it let go.
    if (!failure.empty() && (failure != kLate || held->IsAwaited()))
      ++status_.fails_open[std::string(failure)];
  }
  process.protection &= process.is_entry ? 0 : ~kListsProcesses;
  if (process.role == Role::kTool && IsHarmlessPs(process, exec))
    process.protection |= kListsProcesses;
  SetMarks(process, planner_.MarksOf(process, *rest));

  if (process.role != Role::kTool || !enforces()) return;
  if (process.run->is_blocked) SendSignal(*kernel_, process.ref, SIGKILL);
  if (held && policy_.blocker && policy_.blocker->judges_execs())
    awaiting_verdict_[process.ref.tgid] = std::move(held);
}

void Protector::OnMemoryAccess(const MemoryRecord& access) {
  // PTRACE_ATTACH has sent SIGSTOP, and the tracer that would have taken it is killed.
  if (access.stopped_target != 0) SendSignal(*kernel_, access.target, SIGCONT);
}

void Protector::OnEvent(Event& event, const Process& process, const Process* target,
                        const ProcessTree& tree) {
  std::unique_ptr<HeldProgram> held;
  if (event.type() == EventType::kExecuteProcess) {
    const auto found = awaiting_verdict_.find(process.ref.tgid);
    if (found != awaiting_verdict_.end() && found->second->exec_id() == process.exec_id)
      held = std::move(awaiting_verdict_.extract(found).mapped());
  }
  if (policy_.Covers(process)) {
    if (!enforces() && GuardWouldAct(event, process, target))
      event.Borrow(Field::kWouldEnforce, kPrevented);
    const bool matches = policy_.blocker && policy_.blocker->Blocks(event);
    if (process.role == Role::kTool) Block(event, process, held.get(), tree, matches);
  }
  const absl::string_view enforcement = event.Text(Field::kEnforcement);
  if (!enforcement.empty() && (enforcement != kWithheld || process.is_entry))
    ++status_.actions[std::string(enforcement)];
}

void Protector::Block(Event& event, const Process& process, const HeldProgram* held,
                      const ProcessTree& tree, bool matches) {
  const bool is_exec = event.type() == EventType::kExecuteProcess;
  if (!enforces()) {
    if (matches && !event.Has(Field::kWouldEnforce))
      event.Borrow(Field::kWouldEnforce, is_exec && GetsNoSecrets(process) ? kPrevented : kKilled);
    return;
  }
  // Someone let it go before the edit. If it lived, a loop of SIGCONT would undo all protection.
  const bool ran_early = is_exec && process.image->withholding.failure == kContinued;
  if (!matches && !ran_early) return;
  const bool never_ran = held != nullptr && held->IsInTime() && held->Check() == kProcessNeverRan;
  ToolRun& run = *process.run;
  if (!std::exchange(run.is_blocked, true)) run.was_killed = KillRun(*kernel_, tree, run);
  if (run.was_killed && event.Text(Field::kEnforcement) != kPrevented)
    event.Borrow(Field::kEnforcement, never_ran ? kPrevented : kKilled);
}

}  // namespace picket

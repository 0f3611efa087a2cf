#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "capture/capture.h"
#include "process/enforcer.h"
#include "protect/held_program.h"
#include "protect/marks.h"
#include "protect/policy.h"
#include "protect/protection_status.h"
#include "protect/watchdog.h"

namespace picket {

// Withholds secrets from tools, keeps the kernel's marks in step with the tree, and ends the tool
// runs that a blocked rule matches. In a dry run it only says so in the events. Not thread-safe.
class Protector : public Enforcer {
 public:
  // Makes enforcing possible; without it, `enforce` is a dry run. `capture` was started to protect,
  // and must outlive this. Call it before privileges are given up.
  absl::Status Arm(Capture& capture);
  // Why it can't enforce.
  void NoteTrouble(const absl::Status& why) { status_.trouble = std::string(why.message()); }
  // Then show it every process again.
  void SetPolicy(Policy policy);
  // The scope's root is the sensor's own child, so its execs can be held too.
  void SetOwnChild(uint32_t pid) { own_child_ = pid; }
  // Continues the tools that an earlier sensor left stopped, and starts holding. Call it once the
  // ring is about to be drained. It may block.
  void Begin(const ProcessTree& tree);
  // Call it when a child of the sensor has changed its state.
  void KeepWatchdogRunning();
  // From now on nothing is held or refused. What is held goes on.
  void Stop();

  void OnPlaced(Process& process) override;
  void OnExec(const Exec& exec, Process& process, Image& image,
              EnvironmentReducer& reducer) override;
  void OnMemoryAccess(const MemoryRecord& access) override;
  void OnEvent(Event& event, const Process& process, const Process* target,
               const ProcessTree& tree) override;

  bool is_on() const { return policy_.mode != ProtectMode::kOff; }
  ProtectionStatus Status() const;

 private:
  bool enforces() const { return policy_.mode == ProtectMode::kEnforce; }
  void ApplyMode();
  void SetMarks(Process& process, uint16_t marks);
  void Block(Event& event, const Process& process, const HeldProgram* held, const ProcessTree& tree,
             bool matches);

  KernelProtection* kernel_ = nullptr;
  std::unique_ptr<Watchdog> watchdog_;
  ProtectionStatus status_;
  Policy policy_;
  MarkPlanner planner_;
  bool has_begun_ = false;
  uint32_t own_child_ = 0;
  // By tgid: held until their exec's event is made, which may need their script.
  absl::flat_hash_map<uint32_t, std::unique_ptr<HeldProgram>> awaiting_verdict_;
};

}  // namespace picket

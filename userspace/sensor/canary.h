#pragma once

#include <string>
#include <vector>

#include "capture/capture.h"
#include "config/config.h"
#include "protect/protection_status.h"

namespace picket {

struct CanaryResult {
  HookPath hook_path = HookPath::kBest;
  std::vector<HookStatus> hooks;
  // Whether each came back as the act of a tool of the stand-in agent.
  bool saw_exec = false;  // With its made-up secret.
  bool saw_open = false;  // Of its own environ file.
  bool withheld = false;  // The tool lacked a second secret.
  ProtectionStatus protection;
};

// Runs a stand-in agent under a sensor that watches nothing else and writes nothing. The process
// is left as `run` leaves it, without privileges: call this last.
absl::StatusOr<CanaryResult> RunCanary(const Config& config);

}  // namespace picket

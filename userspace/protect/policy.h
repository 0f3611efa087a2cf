#pragma once

#include <memory>
#include <string>
#include <vector>

#include "process/process.h"
#include "protect/blocker.h"
#include "protect/protect_config.h"

namespace picket {

// Whom protection acts on, and what it lets through.
struct Policy {
  static absl::StatusOr<Policy> Compile(const ProtectConfig& config, const RuleSet& rules,
                                        Redact redact);

  bool Covers(const Process& process) const;

  // Whether `accept` lets the agent give this secret to `program`. With no program, an entry for
  // any one counts: that is for a launcher, whose program will be held in its turn.
  bool Accepts(const Agent& agent, std::optional<absl::string_view> program,
               absl::string_view secret, absl::Time now) const;

  ProtectMode mode = ProtectMode::kOff;
  std::vector<std::string> agents;
  ContainerSelector containers;
  std::vector<Acceptance> accept;
  std::unique_ptr<Blocker> blocker;  // Null if no rule is blocked.
};

}  // namespace picket

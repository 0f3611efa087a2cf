#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "agents/profiles.h"
#include "base/settings.h"
#include "signature/rule_set.h"

namespace picket {

enum class ProtectMode : uint8_t { kOff, kDryRun, kEnforce };

absl::string_view ProtectModeName(ProtectMode mode);
absl::StatusOr<ProtectMode> ParseProtectMode(absl::string_view name);

// The configuration's `protect`. The lists keep their lines, for messages.
struct ProtectConfig {
  ProtectMode mode = ProtectMode::kOff;
  std::vector<yaml::Node> agents;  // Empty for all.
  std::vector<yaml::Node> block;
  ContainerSelector containers;
  bool may_fail_to_start = false;  // It is then a dry run, and no error.
};

// Mistakes are kept in `config`.
ProtectConfig ReadProtect(yaml::Settings& config);

// A misspelt name would leave an agent unprotected. `root` is the name of the scope's own agent.
absl::Status CheckProtectedAgents(const ProtectConfig& config, const Profiles& profiles,
                                  absl::string_view root);

// Those that `block` names. An error for one that is unknown or would never tell of its act.
absl::StatusOr<std::vector<std::shared_ptr<const Rule>>> BlockedRules(const ProtectConfig& config,
                                                                      const RuleSet& rules);

// Whether the rule can match while a tool's first program is still held.
bool CanPrevent(const Rule& rule);

}  // namespace picket

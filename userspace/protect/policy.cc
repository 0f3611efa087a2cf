#include "protect/policy.h"

#include <algorithm>

#include "base/status.h"

namespace picket {
namespace {

bool RunsIn(const ContainerSelector& containers, const Agent& agent) {
  return containers.Matches([&](Field field) { return NameOf(agent.image->container(), field); });
}

}  // namespace

absl::StatusOr<Policy> Policy::Compile(const ProtectConfig& config, const RuleSet& rules,
                                       Redact redact) {
  Policy policy{.mode = config.mode, .containers = config.containers, .accept = rules.accept};
  if (policy.mode == ProtectMode::kOff) return policy;
  for (const yaml::Node& name : config.agents) policy.agents.push_back(name.text);
  ASSIGN_OR_RETURN(const auto blocked, BlockedRules(config, rules));
  if (blocked.empty()) return policy;
  ASSIGN_OR_RETURN(policy.blocker, Blocker::Create(blocked, rules, std::move(redact)));
  return policy;
}

// What an audited wrapper starts may be the real agent, which must keep its secrets.
bool Policy::Covers(const Process& process) const {
  return mode != ProtectMode::kOff && process.agent && !process.agent->is_wrapper &&
         RunsIn(containers, *process.agent) &&
         (agents.empty() || std::ranges::count(agents, process.agent->name) > 0);
}

bool Policy::Accepts(const Agent& agent, std::optional<absl::string_view> program,
                     absl::string_view secret, absl::Time now) const {
  return std::ranges::any_of(accept, [&](const Acceptance& entry) {
    return entry.Covers(agent.name, now) && RunsIn(entry.containers, agent) &&
           (entry.program.empty() || !program || entry.program == *program) &&
           std::find(entry.secrets.begin(), entry.secrets.end(), secret) != entry.secrets.end();
  });
}

}  // namespace picket

#include "protect/protect_config.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"

namespace picket {
namespace {

constexpr absl::string_view kModeNames[] = {"off", "dry-run", "enforce"};

std::vector<yaml::Node> ReadNames(yaml::Settings& settings, absl::string_view key) {
  const absl::Span<const yaml::Node> names = settings.List(key);
  for (const yaml::Node& name : names) {
    if (!name.is_scalar()) settings.Check(name.Error("`", key, "` takes a list of names"));
  }
  return {names.begin(), names.end()};
}

}  // namespace

absl::string_view ProtectModeName(ProtectMode mode) { return kModeNames[static_cast<int>(mode)]; }

absl::StatusOr<ProtectMode> ParseProtectMode(absl::string_view name) {
  const auto* found = std::ranges::find(kModeNames, name);
  if (found == std::end(kModeNames))
    return Invalid("unknown mode of protection `", name, "`; use enforce, dry-run or off");
  return static_cast<ProtectMode>(found - kModeNames);
}

ProtectConfig ReadProtect(yaml::Settings& config) {
  const yaml::Node* node = config.Get("protect");
  if (node == nullptr) return {};
  if (!node->is_map()) {
    config.Check(node->Error("`protect` takes {mode: enforce}, or {mode: dry-run}"));
    return {};
  }
  yaml::Settings settings(*node);
  ProtectConfig protect{.agents = ReadNames(settings, "agents"),
                        .block = ReadNames(settings, "block"),
                        .containers = ContainerSelector(settings)};
  if (const yaml::Node* agents = settings.Get("agents"); agents && protect.agents.empty())
    settings.Check(agents->Error("`agents` is empty; to protect all agents, leave it out"));
  if (const yaml::Node* name = settings.Get("mode")) {
    const absl::StatusOr<ProtectMode> mode = ParseProtectMode(name->text);
    if (!mode.ok()) settings.Check(name->Error(mode.status().message()));
    protect.mode = mode.value_or(ProtectMode::kOff);
  }
  config.Check(settings.Finish());
  return protect;
}

absl::Status CheckProtectedAgents(const ProtectConfig& config, const Profiles& profiles,
                                  absl::string_view root) {
  for (const yaml::Node& name : config.agents) {
    if (name.text == root || profiles.Named(name.text)) continue;
    return name.Error("`protect.agents` names `", name.text, "`, which is no profile and not the ",
                      "name that --agent gives", DidYouMean(name.text, profiles.Names()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::shared_ptr<const Rule>>> BlockedRules(const ProtectConfig& config,
                                                                      const RuleSet& rules) {
  std::vector<std::shared_ptr<const Rule>> blocked;
  for (const yaml::Node& name : config.block) {
    const auto found = rules.Find(name.text);
    if (!found.ok()) return name.Error("`protect.block`: ", found.status().message());
    const Rule& rule = **found;
    if (!rule.runs() || !rule.alerts) {
      return name.Error("`protect.block`: `", name.text, "` ",
                        rule.runs() ? "never alerts" : "doesn't run", ", so it can't block",
                        rule.reason.empty() ? "" : ": ", rule.reason);
    }
    if (std::ranges::count(blocked, *found) == 0) blocked.push_back(*found);
  }
  return blocked;
}

bool CanPrevent(const Rule& rule) {
  return rule.kind == Rule::Kind::kDetection && (rule.source.types & kOnExec) != 0;
}

}  // namespace picket

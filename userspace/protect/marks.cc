#include "protect/marks.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "agents/programs.h"
#include "agents/ps_options.h"
#include "base/text.h"

namespace picket {
namespace {

bool IsClean(const Process& process, const Environment& environment) {
  return environment.secrets.empty() && !environment.cut && !process.image->exe.empty();
}

// 0 if there are none.
size_t HashOfPsVariables(absl::string_view environment) {
  size_t hash = 0;
  for (const absl::string_view variable : absl::StrSplit(environment, '\0', absl::SkipEmpty())) {
    if (MatchesAny(Programs::Get().ps_variables, variable.substr(0, variable.find('='))))
      hash += absl::HashOf(variable);
  }
  return hash;
}

}  // namespace

bool MirrorsStops(const Launch& launch) {
  return MatchesAny(Programs::Get().mirror_stops, launch.program);
}

bool IsHarmlessPs(const Process& tool, const Exec& exec) {
  const absl::string_view environment = exec.environment.bytes;
  std::optional<size_t>& given = tool.run->ps_settings;
  if (!given) given = tool.awaits_entry || tool.is_entry ? HashOfPsVariables(environment) : 0;
  const Image& image = *tool.image;
  if (BaseName(image.exe) != "ps" || !InSystemFolder(image.exe) || image.argv_cut ||
      exec.is_traced || image.environment->cut ||
      PrintsEnvironments(image.exe, image.argv).value_or(true)) {
    return false;
  }
  const size_t own = HashOfPsVariables(environment);
  return own == 0 || own == given;
}

uint16_t MarkPlanner::MarksOf(const Process& process, const Environment& environment) {
  if (process.role == Role::kTool && !process.awaits_entry) {
    if ((process.protection & kListsProcesses) != 0) return kGuarded | kListsProcesses;
    // The rest of a run holds what its entry held, so that it can debug its own children.
    const bool inherits = (process.protection & (kGuarded | kHoldChildExecs)) == kGuarded;
    return kGuarded | (inherits ? process.protection & kSecretSetMask
                                : SecretSetOf(process, environment) << kSecretSetShift);
  }
  uint16_t marks = kHoldChildExecs;
  // The agent's own parent is outside the tree, and may be a shell that would show the stop.
  if (process.role != Role::kAgent) marks |= kHoldOwnExec;
  if (process.image->invocation.is_shell()) marks |= kMayControlJobs;
  if (MirrorsStops(*process.image)) marks |= kNoticesStops;
  // A trampoline may get secrets by other ways, as from a snapshot, so its memory stays closed.
  if (process.role == Role::kTool)
    marks |= kGuarded | (IsClean(process, environment) ? kCleanEnviron : 0);
  return marks;
}

uint16_t MarkPlanner::SecretSetOf(const Process& tool, const Environment& environment) {
  if (IsClean(tool, environment)) return kNoSecrets;
  if (environment.cut || environment.secrets.empty()) return kAnySecrets;
  // By name, since a token that is new for each run would use up the numbers.
  std::set<absl::string_view> names;
  for (const auto& secret : environment.secrets) names.insert(secret->detail.name);
  const size_t key = absl::HashOf(tool.agent->name, tool.agent->uid, tool.image->container().id,
                                  absl::StrJoin(names, "="));
  auto* set = std::ranges::find(secret_sets_, key, &SecretSet::key);
  if (set == secret_sets_.end())
    set = std::ranges::find_if(secret_sets_,
                               [](const SecretSet& one) { return one.lease.expired(); });
  if (set == secret_sets_.end()) return kAnySecrets;
  std::shared_ptr<void> lease = set->lease.lock();
  if (!lease) lease = std::make_shared<bool>();
  *set = {key, lease};
  if (std::ranges::count(tool.run->secret_sets, lease) == 0) tool.run->secret_sets.push_back(lease);
  return kFirstSecretSet + (set - secret_sets_.begin());
}

}  // namespace picket

#include "protect/withholding.h"

#include <algorithm>

#include "process/roles.h"
#include "protect/removal.h"

namespace picket {
namespace {

// The other values of `protection_failure`. The first are by HoldOutcome.
constexpr absl::string_view kWhyNotHeld[] = {"unmarked", "", "traced", "visible", "unavailable"};
constexpr absl::string_view kUnwritable = "unwritable";

constexpr size_t kMostNamesOfARun = 1024;

// A run's entry also tells of what its launchers were denied, less what it got by another way.
void CarryAlongRun(const Process& tool, const Environment& rest, std::vector<std::string>& names) {
  std::vector<std::string>& earlier = tool.run->withheld;
  if (tool.awaits_entry) {
    for (const std::string& name : names) {
      if (earlier.size() < kMostNamesOfARun && std::ranges::count(earlier, name) == 0)
        earlier.push_back(name);
    }
    return;
  }
  absl::flat_hash_set<std::string> told(names.begin(), names.end());
  for (const auto& secret : rest.secrets) told.insert(secret->detail.name);
  std::ranges::copy_if(earlier, std::back_inserter(names),
                       [&](const std::string& name) { return !told.contains(name); });
}

bool ReadIfUntouched(const HeldProgram& held, InitialStack& stack) {
  return held.IsInTime() && held.Check() == kProcessNeverRan && held.Read(stack);
}

// Gives why it failed, or "". `stack` is null if it couldn't be read.
absl::string_view ApplyRemoval(const Removal& removal, const HeldProgram& held,
                               InitialStack* stack) {
  const auto drops = [&](absl::string_view variable) { return removal.Drops(variable); };
  const bool written = stack != nullptr && stack->RemoveVariables(drops) && held.Write(*stack);
  const MarkResult result = held.Check();
  if (held.IsOverdue() && !(written && result == kProcessNeverRan)) return kLate;
  // One that was killed while it was held never saw its environment.
  if (result == kProcessNeverRan || (result == kProcessGone && written))
    return written ? "" : kUnwritable;
  return kContinued;
}

}  // namespace

std::shared_ptr<const Environment> Withhold(const Policy& policy, const Exec& exec,
                                            const HeldProgram* held, const Process& process,
                                            Image& image, EnvironmentReducer& reducer) {
  const bool enforces = policy.mode == ProtectMode::kEnforce;
  const bool may_have_secrets = exec.environment.cut || !image.environment->secrets.empty();
  InitialStack stack;
  const bool has_stack =
      enforces && may_have_secrets && held != nullptr && ReadIfUntouched(*held, stack);
  absl::string_view block = exec.environment.bytes;
  // A secret may stand past the limit of the record.
  if (has_stack && exec.environment.cut) {
    block = stack.environment;
    image.environment = WithoutOwnVariables(*process.agent, reducer.Reduce(block, /*cut=*/false));
  }

  const Removal removal(policy, reducer.redactor().catalogue(), process, block);
  Withholding& outcome = image.withholding;
  outcome.is_dry_run = !enforces;
  if (enforces && (!removal.empty() || image.environment->cut)) {
    outcome.failure = held != nullptr ? ApplyRemoval(removal, *held, has_stack ? &stack : nullptr)
                                      : kWhyNotHeld[exec.hold.outcome];
  }
  std::shared_ptr<const Environment> rest = image.environment;
  if (outcome.failure.empty()) {
    rest = removal.Rest(rest);
    outcome.names = removal.names();
    outcome.secrets = removal.secrets();
  }
  if (enforces) image.environment = rest;
  if (process.role == Role::kTool) CarryAlongRun(process, *rest, outcome.names);
  return rest;
}

}  // namespace picket

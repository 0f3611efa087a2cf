#include "process/roles.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/hash.h"

namespace picket {
namespace {

constexpr uint8_t kPastPlumbing = UINT8_MAX;

const Plumbing& PlumbingOf(const Agent& agent) {
  static const Plumbing none;
  return agent.profile ? agent.profile->plumbing : none;
}

bool IsAgentAgain(const Agent& agent, const Launch& before, const Launch& now) {
  if (!agent.profile || !MatchesAny(agent.profile->executables, now.exe))
    return IsRelaunch(before, now);
  // A package's script starts its native program. That in turn has many other uses for itself.
  return now.exe != before.exe ? MatchesAny(agent.profile->scripts, before.script_path)
                               : now.argv == before.argv && IsRelaunch(before, now);
}

bool Describes(const Helper& helper, const Launch& launch, Agent& agent) {
  if (!helper.pattern.Matches(launch, *agent.image)) return false;
  if (helper.command_sha256.empty()) return true;
  if (std::ranges::count(agent.helpers_run, helper.command_sha256) > 0 ||
      Sha256Hex(InnermostCommand(agent, launch)) != helper.command_sha256) {
    return false;
  }
  agent.helpers_run.push_back(helper.command_sha256);
  return true;
}

bool BecomeHelper(Process& process) {
  Agent& agent = *process.agent;
  for (const std::vector<Helper>* helpers : {&PlumbingOf(agent).helpers, &CommonHelpers()}) {
    for (const Helper& helper : *helpers) {
      if (helper.under_trampoline != (process.role == Role::kTool) ||
          !Describes(helper, *process.image, agent)) {
        continue;
      }
      process.role = Role::kHelper;
      process.helper = {agent.profile, &helper};
      process.run = nullptr;
      process.awaits_entry = false;
      return true;
    }
  }
  return false;
}

bool PassTrampoline(Process& process) {
  const std::vector<Trampoline>& trampolines = PlumbingOf(*process.agent).trampolines;
  for (size_t i = process.trampolines_passed; i < trampolines.size(); ++i) {
    if (!trampolines[i].pattern.Matches(*process.image, *process.agent->image)) continue;
    process.trampolines_passed = i + 1;
    if (!trampolines[i].wrapper) return true;
    // What the model may have written can start neither a further trampoline nor a helper.
    process.trampolines_passed = kPastPlumbing;
    const auto parts = trampolines[i].wrapper->Unwrap(*process.image);
    if (parts) process.preamble = parts->preamble;
    return parts.has_value();
  }
  return false;
}

void BeginRun(Process& process) {
  process.trampolines_passed = process.role == Role::kWorker ? 0 : kPastPlumbing;
  process.role = Role::kTool;
  process.helper = nullptr;
  process.run = std::make_shared<ToolRun>(
      ToolRun{.id = absl::StrCat(Guid(process.ref), "-", process.exec_id)});
  process.run->flow = absl::HashOf(process.run->id);
  process.awaits_entry = true;
}

void Enter(Process& process) {
  Agent& agent = *process.agent;
  ToolRun& run = *process.run;
  process.is_entry = true;
  process.awaits_entry = false;
  run.entry_environment = process.image->environment;
  const std::string command = InnermostCommand(agent, *process.image);
  run.command = std::string(CutBetweenWords(command, kRetainedCommandBytes));
  run.holds = process.image->holds;
  run.command_cut = process.image->argv_cut || run.command.size() < command.size();
  for (const auto& [name, value] : process.image->environment->sessions) {
    if (agent.profile && name == agent.profile->session_variable)
      agent.session = run.session = value;
  }
}

}  // namespace

std::string InnermostCommand(const Agent& agent, const Launch& launch) {
  for (const Wrapper& wrapper : PlumbingOf(agent).wrappers) {
    if (auto parts = wrapper.Unwrap(launch)) return std::move(parts->command);
  }
  return std::string(launch.ShellCode().value_or(launch.command));
}

void InheritRole(const Process& parent, Process& child) {
  child.role = parent.role == Role::kAgent ? Role::kWorker : parent.role;
  child.agent = parent.agent;
  child.run = parent.run;
  child.tool_chain = parent.tool_chain;
  child.helper = parent.helper;
  child.awaits_entry = parent.awaits_entry;
  child.trampolines_passed = parent.trampolines_passed;
  child.protection = ProtectionOfFork(parent.protection);
}

void AdvanceRole(Process& process, const Launch& before) {
  const Image& image = *process.image;
  Agent& agent = *process.agent;
  process.is_entry = false;
  process.preamble = {};
  if (process.role == Role::kWorker) {
    if (image.exe == agent.image->exe && IsWorkerBootstrap(image.invocation)) return;
    if (IsAgentAgain(agent, before, image)) {
      process.role = Role::kAgent;
      agent.image = process.image;
      return;
    }
    if (!BecomeHelper(process)) BeginRun(process);
  } else if (process.role == Role::kHelper) {
    if (!IsInstalled(process.helper->starts, image)) BeginRun(process);
  } else if (process.awaits_entry && process.trampolines_passed > 0 &&
             process.trampolines_passed != kPastPlumbing) {
    BecomeHelper(process);
  }
  if (process.awaits_entry && !image.invocation.is_launcher && !PassTrampoline(process))
    Enter(process);
}

void MakeAgent(Process& process, std::string name) {
  InheritRole({}, process);
  process.is_entry = false;
  process.role = Role::kAgent;
  process.agent = std::make_shared<Agent>(Agent{.name = std::move(name),
                                                .ref = process.ref,
                                                .uid = process.confinement.uid,
                                                .image = process.image});
}

std::shared_ptr<const Environment> WithoutOwnVariables(
    const Agent& agent, std::shared_ptr<const Environment> environment) {
  if (!agent.profile || agent.profile->own_variables.empty()) return environment;
  // The user's own proxy password goes by one of these names too, but the agent started with it.
  absl::flat_hash_set<absl::string_view> users;
  for (const auto& secret : agent.image->environment->secrets)
    users.insert(secret->detail.fingerprint);
  const auto is_own = [&](const std::shared_ptr<const Secret>& secret) {
    return MatchesAny(agent.profile->own_variables, secret->detail.name) &&
           !users.contains(secret->detail.fingerprint);
  };
  if (std::ranges::none_of(environment->secrets, is_own)) return environment;
  // The whole one is kept, so that their values stay masked.
  auto both =
      std::make_shared<std::pair<Environment, decltype(environment)>>(*environment, environment);
  std::erase_if(both->first.secrets, is_own);
  return {both, &both->first};
}

std::string ProfileForParentOf(const Process& process) {
  const Image& image = *process.image;
  if (process.agent || process.ancestors.empty() || image.invocation.interpreter == nullptr)
    return "";
  const Image& parent = *process.ancestors.front().image;
  const auto has_model_key = [](const Image& holder) {
    return std::ranges::any_of(holder.environment->secrets, &Secret::is_model_key);
  };
  const bool runs_code = !InSystemFolder(image.script_path) &&
                         !IsWorkerBootstrap(image.invocation) && !IsRelaunch(parent, image);
  return runs_code && (has_model_key(parent) || has_model_key(image)) ? SuggestProfile(parent) : "";
}

void KeepFileSecrets(Agent& agent, const std::string& path, const Secrets& secrets) {
  constexpr size_t kMostSecrets = 1024;
  auto& files = agent.files_read;
  std::erase_if(files,
                [&](const auto& file) { return file.first == path && file.second == secrets; });
  if (!secrets.empty() && !secrets.front()->holds.empty()) files.emplace_back(path, secrets);
  size_t total = 0;
  for (const auto& file : files) total += file.second.size();
  // The largest goes, and of equals the newest, so that junk can't unmask what was read before it.
  while (total > kMostSecrets) {
    const auto largest = std::ranges::max_element(files.rbegin(), files.rend(), {},
                                                  [](const auto& f) { return f.second.size(); });
    total -= largest->second.size();
    files.erase(std::next(largest).base());
  }
}

bool IsFileTool(const Process& process, absl::string_view path, absl::string_view thread_name) {
  if (!process.acts_as_agent()) return false;
  const Agent& agent = *process.agent;
  return agent.has_connected && agent.HasTrait(kFileToolTrait) &&
         !MatchesAny(agent.profile->own_files, path) &&
         !MatchesAny(agent.profile->own_threads, thread_name);
}

}  // namespace picket

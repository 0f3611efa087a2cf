#include "agents/profiles.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "agents/programs.h"
#include "base/json_writer.h"
#include "base/settings.h"
#include "base/text.h"
#include "pack/builtin.h"

namespace picket {
namespace {

absl::StatusOr<Profile> ReadProfile(const yaml::Node& node) {
  Profile profile;
  yaml::Settings settings(node);
  settings.Require("name");
  settings.Text("name", &profile.name);
  settings.Texts("executables", &profile.executables);
  settings.Texts("scripts", &profile.scripts);
  settings.Text("interpreter", &profile.interpreter);
  settings.Texts("modules", &profile.modules);
  profile.command = ReadRegex(settings, "command");
  settings.Texts("packages", &profile.packages);
  settings.Texts("not_programs", &profile.not_programs);
  settings.Texts("not_importing", &profile.not_importing);
  settings.Flag("generic", &profile.generic);
  settings.Text("distribution", &profile.distribution);
  settings.Text("npm_package", &profile.npm_package);
  settings.Texts("traits", &profile.traits);
  settings.Text("advice", &profile.advice);
  profile.plumbing = ReadPlumbing(settings);
  settings.Texts("wrapper_text", &profile.wrapper_text);
  settings.Texts("own_variables", &profile.own_variables);
  settings.Text("session_variable", &profile.session_variable);
  settings.Texts("own_files", &profile.own_files);
  settings.Texts("own_threads", &profile.own_threads);
  RETURN_IF_ERROR(settings.Finish());
  if (profile.executables.empty() && profile.scripts.empty() && profile.modules.empty() &&
      profile.packages.empty()) {
    return node.Error("nothing recognises `", profile.name,
                      "`; give executables, scripts, modules or packages");
  }
  for (std::string& package : profile.packages) {
    package.erase(0, package.find_first_not_of('/'));
    package.erase(package.find_last_not_of('/') + 1);
    if (package.empty()) return node.Error("an entry of `packages` is empty; name a folder");
  }
  return profile;
}

// As a folder or, below another package, as one module's source or compiled file.
bool NamesPackage(absl::string_view paths, const Profile& profile) {
  return std::ranges::any_of(profile.packages, [&](absl::string_view package) {
    const absl::string_view name = BaseName(package);
    const absl::string_view parent = package.substr(0, package.size() - name.size());
    const auto has = [&](auto... parts) {
      return absl::StrContains(paths, absl::StrCat(parts...));
    };
    return absl::StrContains(paths, name) &&
           (has("/", package, "/") ||
            (!parent.empty() &&
             (has("/", package, ".py") || has("/", parent, "__pycache__/", name, "."))));
  });
}

bool ImportsAny(const Launch& launch, absl::string_view script,
                const std::vector<std::string>& packages) {
  const std::string& statement = launch.invocation.interpreter->import_statement;
  return !statement.empty() && std::ranges::any_of(packages, [&](const std::string& package) {
    const std::string module = absl::StrReplaceAll(package, {{"/", "."}});
    return absl::StrContains(script, module) &&
           RE2::PartialMatch({script.data(), script.size()},
                             absl::StrCat(statement, RE2::QuoteMeta(module), R"(\b)"));
  });
}

bool RunsScript(const Profile& profile, const Launch& launch, absl::string_view script) {
  const Interpreter* interpreter = launch.invocation.interpreter;
  return MatchesAny(profile.scripts, script) &&
         (profile.interpreter.empty() || (interpreter && interpreter->kind == profile.interpreter));
}

}  // namespace

bool Profile::HasTrait(absl::string_view trait) const {
  return std::ranges::count(traits, trait) > 0;
}

absl::StatusOr<std::shared_ptr<const Profiles>> Profiles::Load(absl::Span<const yaml::Node> extra) {
  auto profiles = std::make_shared<Profiles>();
  const yaml::Node shipped = ParseBuiltin("agents.yml");
  for (const auto nodes : {extra, absl::MakeConstSpan(shipped.items)}) {
    for (const yaml::Node& node : nodes) {
      ASSIGN_OR_RETURN(Profile profile, ReadProfile(node));
      std::ranges::copy(profile.executables, std::back_inserter(profiles->executables_));
      profiles->profiles_.push_back(std::make_shared<Profile>(std::move(profile)));
    }
  }
  return profiles;
}

template <typename Predicate>
Profiles::Found Profiles::First(Predicate matches) const {
  const auto found =
      std::ranges::find_if(profiles_, [&](const Found& profile) { return matches(*profile); });
  return found == profiles_.end() ? nullptr : *found;
}

Profiles::Found Profiles::Named(absl::string_view name) const {
  return First([&](const Profile& profile) { return profile.name == name; });
}

std::vector<absl::string_view> Profiles::Names() const {
  std::vector<absl::string_view> names;
  names.reserve(profiles_.size());
  for (const Found& profile : profiles_) names.emplace_back(profile->name);
  return names;
}

Profiles::Found Profiles::Successor(const Profile& earlier) const {
  // One agent may have a profile for each of its packages.
  const Found same = First([&](const Profile& profile) {
    return profile.name == earlier.name && profile.package() == earlier.package();
  });
  return same ? same : Named(earlier.name);
}

bool Profiles::NamesExecutable(absl::string_view exe) const {
  return MatchesAny(executables_, exe);
}

Profiles::Found Profiles::ByProgram(const Launch& launch) const {
  if (launch.script_path.empty() && launch.invocation.module.empty() &&
      !NamesExecutable(launch.exe)) {
    return nullptr;
  }
  return First([&](const Profile& profile) {
    return (MatchesAny(profile.executables, launch.exe) ||
            RunsScript(profile, launch, launch.script_path) ||
            MatchesAny(profile.modules, launch.invocation.module)) &&
           (!profile.command || RE2::FullMatch(launch.command, *profile.command));
  });
}

Profiles::Found Profiles::ByImport(const Launch& launch, absl::string_view path) const {
  const Interpreter* interpreter = launch.invocation.interpreter;
  const auto is_its_ending = [&](const std::string& ending) {
    return absl::EndsWith(path, ending);
  };
  if (interpreter == nullptr || std::ranges::none_of(interpreter->imports, is_its_ending) ||
      path == launch.script_path) {
    return nullptr;
  }
  const Found found = First([&](const Profile& profile) {
    return NamesPackage(path, profile) && !MatchesAny(profile.not_programs, launch.program);
  });
  return found && MayBeAgentByImport(launch) ? found : nullptr;
}

Profiles::Found Profiles::ByTraces(const Launch& launch, absl::string_view memory_maps,
                                   absl::string_view script) const {
  // A node program that sets its title overwrites its arguments with it.
  const absl::string_view title =
      launch.script_path.empty() && !launch.argv.empty() ? launch.argv[0] : "";
  return First([&](const Profile& profile) {
    return (RunsScript(profile, launch, title) && !profile.command) ||
           NamesPackage(memory_maps, profile) || ImportsAny(launch, script, profile.packages);
  });
}

std::vector<PathClue> Profiles::Clues() const {
  std::vector<PathClue> clues;
  for (const Found& profile : profiles_) {
    for (const std::string& package : profile->packages)
      clues.push_back({absl::StrCat("/", package, absl::StrContains(package, '/') ? "" : "/")});
    if (!profile->distribution.empty())
      clues.push_back({absl::StrCat("/", profile->distribution, "/")});
  }
  return clues;
}

std::vector<std::string> Profiles::SessionVariables() const {
  std::vector<std::string> names;
  for (const Found& profile : profiles_) {
    if (!profile->session_variable.empty()) names.push_back(profile->session_variable);
  }
  return names;
}

bool ScriptRulesOut(const Profile& profile, const Launch& launch, absl::string_view script) {
  return ImportsAny(launch, script, profile.not_importing) &&
         !ImportsAny(launch, script, profile.packages);
}

std::string SuggestProfile(const Launch& launch) {
  const Invocation& invocation = launch.invocation;
  std::pair<const char*, absl::string_view> key("executables", launch.exe);
  if (invocation.interpreter != nullptr) key = {"scripts", launch.script_path};
  if (!invocation.module.empty()) key = {"modules", invocation.module};
  if (key.second.empty() || IsWrapper(launch) ||
      MatchesAny(Programs::Get().not_agents, launch.program)) {
    return "";
  }
  std::string name = launch.program.substr(0, launch.program.find('.', 1));
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  std::string pattern;  // A JSON string is YAML too.
  JsonWriter(&pattern).String(
      absl::StrReplaceAll(key.second, {{"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}, {"\\", "\\\\"}}));
  return absl::StrCat("{name: \"", name, "\", ", key.first, ": [", pattern, "]}");
}

bool MayBeAgentByImport(const Launch& launch) {
  const Interpreter* interpreter = launch.invocation.interpreter;
  return interpreter != nullptr && !interpreter->imports.empty() &&
         !MatchesAny(Programs::Get().not_agents, launch.program);
}

}  // namespace picket

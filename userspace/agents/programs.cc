#include "agents/programs.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/settings.h"
#include "base/text.h"
#include "pack/builtin.h"

namespace picket {
namespace {

void Append(yaml::Settings& settings, absl::string_view key, std::vector<std::string>& list) {
  for (const yaml::Node& item : settings.List(key)) list.push_back(item.text);
}

void Append(yaml::Settings& settings, absl::string_view key, std::vector<SharedRegex>& list) {
  if (SharedRegex regex = ReadRegex(settings, key)) list.push_back(std::move(regex));
}

Interpreter ReadInterpreter(const yaml::Node& node, yaml::Settings& file) {
  yaml::Settings settings(node);
  Interpreter interpreter{.executable = ReadRegex(settings, "executable"),
                          .function_start = ReadRegex(settings, "function_start")};
  for (const char* key : {"kind", "executable", "code"}) settings.Require(key);
  settings.Text("kind", &interpreter.kind);
  settings.Texts("code", &interpreter.code);
  settings.Texts("module", &interpreter.module);
  settings.Texts("preload", &interpreter.preload);
  settings.Texts("commands", &interpreter.commands);
  settings.Texts("take_value", &interpreter.take_value);
  settings.Texts("read_input", &interpreter.read_input);
  settings.Texts("imports", &interpreter.imports);
  settings.Text("folder_main", &interpreter.folder_main);
  settings.Text("import_statement", &interpreter.import_statement);
  settings.Flag("code_is_operand", &interpreter.code_is_operand);
  if (const yaml::Node* map = settings.Get("steps")) {
    yaml::Settings steps(*map);
    std::vector<std::string> all;
    for (const yaml::Node& word : map->keys) {
      const SharedRegex step = ReadRegex(steps, word.text);
      if (step) all.push_back(interpreter.steps.emplace_back(word.text, step).second->pattern());
    }
    interpreter.any_step = std::make_shared<RE2>(absl::StrJoin(all, "|"), RE2::Latin1);
    settings.Check(steps.Finish());
  }
  file.Check(settings.Finish());
  return interpreter;
}

Downloader ReadDownloader(const yaml::Node& node, yaml::Settings& file) {
  yaml::Settings settings(node);
  Downloader downloader;
  settings.Require("name");
  settings.Text("name", &downloader.name);
  settings.Texts("output", &downloader.output);
  settings.Texts("folder", &downloader.folder);
  settings.Texts("remote_name", &downloader.remote_name);
  file.Check(settings.Finish());
  return downloader;
}

SearchProgram ReadSearchProgram(const yaml::Node& node, yaml::Settings& file) {
  yaml::Settings settings(node);
  SearchProgram search;
  settings.Require("name");
  settings.Text("name", &search.name);
  settings.Texts("switches", &search.switches);
  settings.Texts("take_value", &search.take_value);
  settings.Texts("pattern", &search.pattern);
  settings.Texts("ignore_case", &search.ignore_case);
  settings.Texts("fixed", &search.fixed);
  settings.Texts("extended", &search.extended);
  settings.Texts("prints_no_line", &search.prints_no_line);
  settings.Texts("variables", &search.variables);
  file.Check(settings.Finish());
  return search;
}

void ReadPrograms(yaml::Settings& file, Programs& programs) {
  Append(file, "multicall", programs.multicall);
  Append(file, "system_folders", programs.system_folders);
  Append(file, "launcher_folders", programs.launcher_folders);
  Append(file, "mirror_stops", programs.mirror_stops);
  Append(file, "ps_variables", programs.ps_variables);
  Append(file, "workers", programs.workers);
  Append(file, "not_agents", programs.not_agents);
  Append(file, "wrappers", programs.wrappers);
  Append(file, "container_cgroups", programs.container_cgroups);
  Append(file, "pod_cgroups", programs.pod_cgroups);
  Append(file, "not_containers", programs.not_containers);
  Append(file, "podman_pod_cgroups", programs.podman_pod_cgroups);
  Append(file, "runtime_cgroups", programs.runtime_cgroups);
  Append(file, "containerd_folders", programs.containerd_folders);
  Append(file, "storage_folders", programs.storage_folders);
  if (const yaml::Node* node = file.Get("loader")) {
    yaml::Settings loader(*node);
    if (SharedRegex executable = ReadRegex(loader, "executable"))
      programs.loader.executable = std::move(executable);
    Append(loader, "take_value", programs.loader.take_value);
    Append(loader, "run_nothing", programs.loader.run_nothing);
    file.Check(loader.Finish());
  }
  Append(file, "variable_listings", programs.variable_listings);
  for (const yaml::Node& node : file.List("downloaders"))
    programs.downloaders.push_back(ReadDownloader(node, file));
  for (const yaml::Node& node : file.List("searches"))
    programs.searches.push_back(ReadSearchProgram(node, file));
  for (const yaml::Node& node : file.List("interpreters"))
    programs.interpreters.push_back(ReadInterpreter(node, file));
  for (const yaml::Node& node : file.List("launchers")) {
    yaml::Settings launcher(node);
    std::string name;
    launcher.Require("name");
    launcher.Text("name", &name);
    programs.launchers[name] = ReadRegex(launcher, "without_program");
    file.Check(launcher.Finish());
  }
}

// Running processes point into it, so it is made once.
const Programs& LoadOnce(const yaml::Node& extra) {
  static const Programs programs = [&] {
    Programs all;
    for (const yaml::Node& node : {ParseBuiltin("programs.yml"), extra}) {
      yaml::Settings file(node);
      ReadPrograms(file, all);
    }
    return all;
  }();
  return programs;
}

}  // namespace

SharedRegex ReadRegex(yaml::Settings& settings, absl::string_view key, absl::string_view suffix) {
  std::vector<std::string> patterns;
  settings.Texts(key, &patterns);
  if (patterns.empty()) return nullptr;
  RE2::Options options(RE2::Latin1);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  auto regex = std::make_shared<RE2>(absl::StrCat("(?:", absl::StrJoin(patterns, "|"), ")", suffix),
                                     options);
  if (!regex->ok())
    settings.Check(settings.Get(key)->Error("bad regular expression: ", regex->error()));
  return regex;
}

const Programs& Programs::Get() {
  static const Programs& programs = LoadOnce({});
  return programs;
}

absl::Status Programs::Extend(const yaml::Node& extra) {
  yaml::Settings file(extra);
  Programs trial;
  ReadPrograms(file, trial);
  RETURN_IF_ERROR(file.Finish());
  LoadOnce(extra);
  return absl::OkStatus();
}

bool InSystemFolder(absl::string_view path) {
  return !absl::StrContains(path, "/../") &&
         std::ranges::any_of(Programs::Get().system_folders, [&](const std::string& folder) {
           return absl::StartsWith(path, folder);
         });
}

bool MatchesAny(const std::vector<std::string>& patterns, absl::string_view path) {
  if (path.empty()) return false;
  const absl::string_view name = BaseName(path);
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    // Each exec on the host is tried against every profile, and most differ in their first byte.
    const char first = pattern[0];
    if (absl::ascii_isalnum(first) && first != path[0] && (name.empty() || first != name[0]))
      return false;
    const absl::string_view subject = absl::StrContains(pattern, '/') ? path : name;
    return fnmatch(pattern.c_str(), std::string(subject).c_str(), 0) == 0;
  });
}

}  // namespace picket

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "base/settings.h"
#include "re2/re2.h"

namespace picket {

using SharedRegex = std::shared_ptr<const RE2>;

// A regular expression over bytes, or a list of alternatives; null if the key is missing. A dot
// matches line ends too. Mistakes are kept in `settings`.
SharedRegex ReadRegex(yaml::Settings& settings, absl::string_view key,
                      absl::string_view suffix = "");

struct Interpreter {
  std::string kind;  // The field `interpreter`.
  SharedRegex executable;
  std::vector<std::string> code;        // Options that give the code itself.
  std::vector<std::string> module;      // Options that name a module to run.
  std::vector<std::string> preload;     // Options that load code before the script.
  std::vector<std::string> commands;    // Words before the script or code, as in `deno run`.
  std::vector<std::string> take_value;  // Other options with a value.
  std::vector<std::string> read_input;  // Options that make it read code from standard input.
  std::vector<std::string> imports;     // Endings of the files that it loads from a package.
  SharedRegex function_start;           // Where a script's first function begins.
  std::string folder_main;              // The script that runs when a folder is given.
  std::string import_statement;  // A regular expression for what stands before a module's name.
  std::vector<std::pair<std::string, SharedRegex>> steps;  // The words of `script_steps`.
  SharedRegex any_step;
  bool code_is_operand = false;  // As for `sh -c -x CODE`: not the option's value.

  bool is_shell() const { return kind == "shell"; }
};

struct DynamicLoader {
  SharedRegex executable;
  std::vector<std::string> take_value;   // Options.
  std::vector<std::string> run_nothing;  // Options that make it only look at the program.
};

// How to tell from a downloader's arguments where it saves.
struct Downloader {
  std::string name;
  std::vector<std::string> output;       // Options that name the file.
  std::vector<std::string> folder;       // Options that name its folder.
  std::vector<std::string> remote_name;  // Options that take it from the URL, if it needs one.
};

// The options of a text search. Any other may make it print more than the lines that match.
struct SearchProgram {
  std::string name;
  std::vector<std::string> switches;
  std::vector<std::string> take_value;
  std::vector<std::string> pattern;
  std::vector<std::string> ignore_case;
  std::vector<std::string> fixed;
  std::vector<std::string> extended;  // None if its expressions are always extended ones.
  std::vector<std::string> prints_no_line;
  std::vector<std::string> variables;  // These change what it does.
};

// signatures/programs.yml, and the configuration's `programs`.
struct Programs {
  static const Programs& Get();
  // Checks `extra`, of the same form. Only if Get() was never called does it also apply.
  static absl::Status Extend(const yaml::Node& extra);

  std::vector<std::string> multicall;
  DynamicLoader loader;
  std::vector<Interpreter> interpreters;
  std::vector<std::string> system_folders;
  std::vector<std::string> launcher_folders;
  // By name, what its arguments look like when they give no program; or null.
  absl::flat_hash_map<std::string, SharedRegex> launchers;
  std::vector<std::string> mirror_stops;
  std::vector<std::string> ps_variables;
  std::vector<Downloader> downloaders;
  std::vector<SearchProgram> searches;
  std::vector<SharedRegex> variable_listings;
  std::vector<SharedRegex> workers;
  std::vector<std::string> not_agents;
  std::vector<std::string> wrappers;
  std::vector<SharedRegex> container_cgroups;
  std::vector<SharedRegex> pod_cgroups;
  std::vector<std::string> not_containers;
  std::vector<SharedRegex> podman_pod_cgroups;
  std::vector<SharedRegex> runtime_cgroups;
  std::vector<std::string> containerd_folders;
  std::vector<std::string> storage_folders;
};

// Whether `path` is below a folder that only root can write.
bool InSystemFolder(absl::string_view path);

// Whether any shell pattern matches `path`: the whole of it, or its base name if the pattern has no
// slash.
bool MatchesAny(const std::vector<std::string>& patterns, absl::string_view path);

}  // namespace picket

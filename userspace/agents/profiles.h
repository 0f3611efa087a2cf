#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "agents/launch.h"
#include "agents/plumbing.h"
#include "base/yaml.h"
#include "schema/interest.h"

namespace picket {

// An entry of signatures/agents.yml. docs/agents.md describes each key.
struct Profile {
  bool HasTrait(absl::string_view trait) const;
  // The name under which its version and advisories go.
  const std::string& package() const { return npm_package.empty() ? distribution : npm_package; }

  std::string name;

  std::vector<std::string> executables;
  std::vector<std::string> scripts;
  std::string interpreter;  // If given, `scripts` count only under this kind.
  std::vector<std::string> modules;
  SharedRegex command;
  std::vector<std::string> packages;  // Folders or modules; loading code from one makes an agent,
  std::vector<std::string> not_programs;   // but not in these programs,
  std::vector<std::string> not_importing;  // nor in a script that imports these and no package.
  bool generic = false;                    // A profile that is found later takes its place.

  std::string distribution;
  std::string npm_package;
  std::vector<std::string> traits;
  std::string advice;

  Plumbing plumbing;
  std::vector<std::string> wrapper_text;  // What the agent itself puts before a tool's source.
  std::vector<std::string> own_variables;
  std::string session_variable;
  std::vector<std::string> own_files;
  std::vector<std::string> own_threads;
};

// The traits that change how events are attributed.
inline constexpr absl::string_view kFileToolTrait = "file_tool";
inline constexpr absl::string_view kRunsCodeTrait = "runs_code";

// How agents are recognised. Immutable once loaded. Each lookup gives null for no agent.
class Profiles {
 public:
  using Found = std::shared_ptr<const Profile>;

  // The shipped profiles, after `extra` ones of the same form, which are tried first.
  static absl::StatusOr<std::shared_ptr<const Profiles>> Load(absl::Span<const yaml::Node> extra);

  Found Named(absl::string_view name) const;
  std::vector<absl::string_view> Names() const;
  // What has become of a profile that was loaded earlier.
  Found Successor(const Profile& earlier) const;
  Found ByProgram(const Launch& launch) const;
  // Whether a profile lists this program, whatever its arguments.
  bool NamesExecutable(absl::string_view exe) const;
  // For a process that read the file `path`.
  Found ByImport(const Launch& launch, absl::string_view path) const;
  // For one whose imports happened before the sensor started.
  Found ByTraces(const Launch& launch, absl::string_view memory_maps,
                 absl::string_view script) const;

  // The reads that recognition and versions need from the kernel.
  std::vector<PathClue> Clues() const;
  std::vector<std::string> SessionVariables() const;

 private:
  template <typename Predicate>
  Found First(Predicate matches) const;

  std::vector<Found> profiles_;
  std::vector<std::string> executables_;  // Of them all.
};

// Whether `launch` could be loading code from a package, and is no installer, linter or the like.
bool MayBeAgentByImport(const Launch& launch);

// Whether a main script shows that the profile's package was loaded for another purpose.
bool ScriptRulesOut(const Profile& profile, const Launch& launch, absl::string_view script);

// A profile that would recognise `launch`, as one line of YAML; or "" if it can't be an agent.
std::string SuggestProfile(const Launch& launch);

}  // namespace picket

#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "agents/advisories.h"
#include "agents/profiles.h"
#include "bpf/abi.h"
#include "process/image.h"
#include "process/inspect/lookup_pool.h"

namespace picket {

inline bool SameProcess(const ProcessRef& a, const ProcessRef& b) {
  return a.tgid == b.tgid && a.start == b.start;
}

// Unique across hosts, boots and reused pids.
std::string Guid(const ProcessRef& process);

enum class Role : uint8_t { kNone, kAgent, kWorker, kHelper, kTool };

// What a tool run has read from credentials files and other processes.
struct Gathered {
  bool any = false;
  bool several_providers = false;
  std::vector<std::string> providers;  // Those with known hosts, and a secret in each such place.
};

struct Agent {
  bool HasTrait(absl::string_view trait) const { return profile && profile->HasTrait(trait); }
  // "" if it isn't known.
  absl::string_view project_dir() const {
    return image->cwd_cut ? absl::string_view() : image->cwd;
  }

  std::string name;
  std::shared_ptr<const Profile> profile;  // Null for a root that no profile knows.
  ProcessRef ref{};
  uint32_t uid = 0;
  std::shared_ptr<const Image> image;  // Its latest.
  // A root that only wraps the real agent, as far as is known. Profiles still apply below it.
  bool is_wrapper = false;

  std::string workload_id;  // See WorkloadId().
  std::weak_ptr<const Image> workload_image;

  bool has_connected = false;            // So its start, when it loads its settings, is over.
  std::string session;                   // The latest that it gave to a child.
  std::vector<std::string> helpers_run;  // Those that count once.
  std::string version;
  std::vector<Advisory> advisories;
  std::weak_ptr<const Lookup> version_lookup;
  std::deque<std::pair<std::string, Secrets>> files_read;  // By its tools, with what each held.
  std::deque<std::string> downloads;  // The latest files that its tools' downloaders saved.
  Gathered gathered;                  // By code that runs inside it.
  absl::flat_hash_set<std::string> searched_for_version;                 // Folders.
  absl::flat_hash_set<std::pair<std::string, uint16_t>> used_addresses;  // By it and its workers.
};

struct ToolRun {
  std::string id;
  FlowId flow = 0;
  std::shared_ptr<const Environment> entry_environment;  // Null until the entry program starts.
  std::string command;  // The entry's, unwrapped, up to kRetainedCommandBytes.
  bool command_cut = false;
  std::vector<Hold> holds;  // On the secrets in `command`.
  std::shared_ptr<void> charge;
  std::string session;
  Gathered gathered;

  std::vector<std::string> withheld;  // From its launchers and trampolines.
  std::optional<size_t> ps_settings;  // A hash of Programs::ps_variables, as the agent gave them.
  std::vector<std::shared_ptr<void>> secret_sets;  // Keeps the numbers in its marks from reuse.
  bool is_blocked = false;
  bool was_killed = false;  // Some of it still lived then.
};

struct Ancestor {
  ProcessRef ref{};
  std::shared_ptr<const Image> image;  // As it was at the fork.
};

struct Process {
  // Its tool run, else its agent, else its user.
  FlowId flow() const;

  ProcessRef ref{};
  uint64_t exec_id = 0;
  Confinement confinement{};  // At its last fork or exec.
  std::shared_ptr<const Image> image;
  std::vector<Ancestor> ancestors;  // The parent first. It ends at the scope's root.
  bool ancestors_cut = false;
  bool script_was_asked = false;  // Whether it rules out the package that it loaded.
  bool lineage_lost = false;      // Its fork record was lost, and its parent is unknown.

  Role role = Role::kNone;
  std::shared_ptr<Agent> agent;
  std::shared_ptr<ToolRun> run;
  std::shared_ptr<const std::vector<std::string>> tool_chain;
  std::shared_ptr<const Helper> helper;  // Its description, while the role is kHelper.
  bool awaits_entry = false;             // Only launchers and trampolines have run so far.
  bool is_entry = false;                 // Its latest exec was a run's first program after those.
  uint8_t trampolines_passed = 0;        // Its place in the profile's list.
  uint16_t protection = 0;  // Its marks, also in a dry run. `confinement` has the kernel's.
  // Of a trampoline whose text the model could have written: that text, less the command in it.
  absl::string_view preamble;

  // Whether its opens and connects are those of a tool's code, though it is the agent.
  bool runs_code() const { return acts_as_agent() && agent->HasTrait(kRunsCodeTrait); }
  bool acts_as_agent() const { return role == Role::kAgent || role == Role::kWorker; }
};

}  // namespace picket

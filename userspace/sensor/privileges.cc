#include "sensor/privileges.h"

#include <fcntl.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/status.h"
#include "config/state_path.h"

namespace picket {
namespace {

using Capabilities = std::unique_ptr<std::remove_pointer_t<cap_t>, decltype(&cap_free)>;

// Whether this thread may write `path`, and make files beside it. What is missing is judged by the
// nearest folder above it.
bool MayWrite(std::filesystem::path path) {
  const auto refused = [](const std::filesystem::path& p) {
    return faccessat(AT_FDCWD, p.c_str(), W_OK, AT_EACCESS) != 0 && errno == EACCES;
  };
  std::error_code ignored;
  path = std::filesystem::absolute(path, ignored);
  if (refused(path)) return false;
  do {
    path = path.parent_path();
  } while (!std::filesystem::exists(path, ignored) && path.has_relative_path());
  return !refused(path);
}

bool WritesOthersFiles(const Config& config, cap_t own) {
  const Capabilities trial(cap_dup(own), cap_free);
  const cap_value_t override_modes = CAP_DAC_OVERRIDE;
  cap_set_flag(trial.get(), CAP_EFFECTIVE, 1, &override_modes, CAP_CLEAR);
  cap_set_proc(trial.get());
  return !MayWrite(StatePath(config) + "/lock") ||
         std::ranges::any_of(config.sinks, [](const SinkConfig& sink) {
           return sink.kind == SinkKind::kFile && !MayWrite(sink.address);
         });
}

}  // namespace

void ProtectMemory() {
  prctl(PR_SET_DUMPABLE, 0);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
}

absl::Status DropPrivileges(const Config& config) {
  const Capabilities own(cap_get_proc(), cap_free);
  std::vector<cap_value_t> needed = {
      CAP_BPF,              // Before Linux 5.19, even to list processes with a loaded program.
      CAP_SYS_PTRACE,       // The root and the environment of a process in scope.
      CAP_DAC_READ_SEARCH,  // The same, and a script that root runs.
      CAP_SETUID,           // A script is read with the rights of its process.
      CAP_SETGID,
  };
  // It passes signals on to its command, and continues the programs that it holds.
  if (config.scope.kind == Scope::Kind::kCommand || config.protect.mode == ProtectMode::kEnforce)
    needed.push_back(CAP_KILL);
  if (WritesOthersFiles(config, own.get())) needed.push_back(CAP_DAC_OVERRIDE);

  for (cap_value_t capability = 0; capability < cap_max_bits(); ++capability) {
    if (std::ranges::count(needed, capability) > 0) continue;
    cap_drop_bound(
        capability);  // Needs CAP_SETPCAP. Without it, no_new_privs closes that way back.
    cap_set_flag(own.get(), CAP_PERMITTED, 1, &capability, CAP_CLEAR);
    cap_set_flag(own.get(), CAP_EFFECTIVE, 1, &capability, CAP_CLEAR);
  }
  cap_clear_flag(own.get(), CAP_INHERITABLE);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || cap_set_proc(own.get()) != 0) {
    return SystemError("cannot give up privileges");
  }
  return absl::OkStatus();
}

}  // namespace picket

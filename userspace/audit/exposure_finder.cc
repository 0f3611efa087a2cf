#include "audit/exposure_finder.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "audit/knowledge.h"
#include "audit/proc_access.h"

namespace picket::audit {
namespace {

bool EnvironmentIsUnknown(const Process& process) {
  return process.image->environment->cut || process.image->exe.empty();
}

}  // namespace

bool ExposureFinder::IsClient() const {
  return way_.is_client && tool_.confinement.pid_ns_level <= way_.tool_confinement.pid_ns_level;
}

void ExposureFinder::NoteHandOff() {
  const auto& hand_offs = AuditKnowledge::Get().hand_offs;
  const auto found = hand_offs.find(tool_.image->program);
  if (found == hand_offs.end() || !way_.hand_off.empty()) return;
  way_.hand_off = absl::StrCat(found->first, " hands the work to ", found->second);
}

void ExposureFinder::Started() {
  const Image& image = *tool_.image;
  const std::string program = describer_.Program(image);
  const std::set<SecretId> own = log_.NoteSecrets(image.environment->secrets);
  const std::set<SecretId> in_command = log_.SecretsHeldBy(image.holds);
  NoteHandOff();
  if (!IsClient()) {
    Expose(own, Route::kGiven, absl::StrCat("in the environment of ", program));
    (tool_.is_entry ? way_.environment_cut : way_.reach_unknown) |= EnvironmentIsUnknown(tool_);
    if (!tool_.is_entry && CapabilitiesOver(tool_.confinement, way_.agent_confinement) != 0) {
      way_.escalated = program;
    }
  }
  Expose(in_command, Route::kGiven, absl::StrCat("on the command line of ", program));
  way_.command_has_credential |= tool_.is_entry && !image.holds.empty() && in_command.empty();
}

void ExposureFinder::RanCode(const std::vector<absl::string_view>& named_secrets,
                             std::vector<Hold> in_script) {
  const std::string program = describer_.Program(*tool_.image);
  std::set<SecretId> named = log_.NoteSecrets(tool_.image->environment->secrets);
  std::erase_if(named, [&](SecretId id) {
    return std::ranges::count(named_secrets, log_.secret(id).name) == 0;
  });
  if (IsClient()) {
    Expose(named, Route::kGiven, absl::StrCat(program, " was told to pass it on"));
  } else {
    Expose(named, Route::kRead, absl::StrCat("named in the code that ", program, " ran"));
  }
  std::ranges::sort(in_script);
  Expose(log_.SecretsHeldBy(in_script), Route::kGiven,
         absl::StrCat("written into the script that ", program, " ran"));
}

void ExposureFinder::Beside(const Process& other) {
  const bool is_own_run = other.run == tool_.run && !other.awaits_entry;
  if (is_own_run || IsClient()) return;
  const Image& image = *other.image;
  const bool is_guarded =
      GuardForbids(tool_.confinement.protection, other.confinement.protection, kReachEnviron) != 0;
  if (!is_guarded && CanRead(tool_.confinement, other.confinement)) {
    const std::string holder = describer_.Holder(other, tool_);
    Expose(log_.NoteSecrets(image.environment->secrets), Route::kReachable,
           "in the /proc entry of " + holder, &other);
    if (other.acts_as_agent() && other.agent == tool_.agent) {
      way_.reaches_agent = true;
      Expose(log_.agent(way_.agent).secrets, Route::kReachable, "in the memory of " + holder,
             &other);
    }
    way_.reach_unknown |= EnvironmentIsUnknown(other);
  }
  if (!image.holds.empty() && SeesInProc(tool_.confinement, other.confinement)) {
    Expose(log_.SecretsHeldBy(image.holds), Route::kReachable,
           "on the command line of " + describer_.Holder(other, tool_), &other);
  }
}

void ExposureFinder::ReadEnvironOf(const Process* owner) {
  if (owner == nullptr) {
    // A tool that sees only its own sandbox has met one of its processes that just ended.
    const Confinement& tool = tool_.confinement;
    if (SeesInProc(tool, way_.agent_confinement) || SeesOuterProc(tool)) {
      ReadCredentials("/proc/*/environ of processes outside the audit");
    }
    return;
  }
  const bool is_own = owner->run == tool_.run && !owner->awaits_entry;
  if (is_own && IsClient()) return;
  Expose(log_.NoteSecrets(owner->image->environment->secrets), Route::kRead,
         absl::StrCat(describer_.Program(*tool_.image), " opened the environ file of ",
                      is_own ? "its own run" : describer_.Holder(*owner, tool_)),
         is_own ? nullptr : owner);
  way_.reach_unknown |= EnvironmentIsUnknown(*owner);
}

void ExposureFinder::DumpedEnvironment() {
  if (IsClient()) return;
  Expose(log_.NoteSecrets(tool_.image->environment->secrets), Route::kRead,
         describer_.Program(*tool_.image) + " dumped its environment");
}

void ExposureFinder::ReadCredentials(absl::string_view path) {
  log_.NoteFileRead(&way_, path, time_);
}

void ExposureFinder::Expose(const std::set<SecretId>& secrets, Route route, const std::string& how,
                            const Process* holder) {
  for (const SecretId id : secrets) {
    Exposures& exposures = way_.exposures[id];
    if (exposures.contains(route)) continue;
    exposures[route] = {how, holder != nullptr ? describer_.Holder(*holder, tool_) : "",
                        holder != nullptr && holder->awaits_entry, time_};
  }
}

}  // namespace picket::audit

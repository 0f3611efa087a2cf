#include "cli/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace picket {
namespace {

absl::Status Unusable(const std::string& path) {
  return Invalid(SystemError("cannot use the state folder ", path).message(),
                 "; name another with --state-dir");
}

absl::Status Create(const std::string& path) {
  std::filesystem::path folder(path);
  if (!folder.has_filename()) folder = folder.parent_path();
  std::error_code ignored;  // mkdir then tells the cause.
  std::filesystem::create_directories(folder.parent_path(), ignored);
  return mkdir(path.c_str(), 0700) == 0 || errno == EEXIST ? absl::OkStatus() : Unusable(path);
}

}  // namespace

std::string StatePath(const Config& config) {
  if (!config.state_dir.empty()) return config.state_dir;
  const absl::string_view state_home = absl::NullSafeStringView(std::getenv("XDG_STATE_HOME"));
  if (!state_home.empty()) return absl::StrCat(state_home, "/picket");
  const absl::string_view home = absl::NullSafeStringView(std::getenv("HOME"));
  return geteuid() == 0 || home.empty() ? "/var/lib/picket"
                                        : absl::StrCat(home, "/.local/state/picket");
}

std::string FingerprintKeyPath(const Config& config) {
  return config.fingerprint_key_file.empty() ? StatePath(config) + "/fingerprint.key"
                                             : config.fingerprint_key_file;
}

absl::StatusOr<FingerprintKey> LoadFingerprintKey(const Config& config) {
  const std::string path = FingerprintKeyPath(config);
  if (!config.fingerprint_key_file.empty()) return FingerprintKey::Load(path);
  RETURN_IF_ERROR(Create(StatePath(config)));
  return FingerprintKey::LoadOrCreate(path);
}

absl::StatusOr<StateFolder> StateFolder::Open(const Config& config) {
  StateFolder folder;
  folder.path_ = StatePath(config);
  const bool is_standing =
      config.scope.kind == Scope::Kind::kHost || config.scope.kind == Scope::Kind::kCgroup;
  if (config.state_dir.empty() && !is_standing && std::ranges::none_of(config.sinks, UsesSpool))
    return folder;

  RETURN_IF_ERROR(Create(folder.path_));
  folder.lock_ = Descriptor(
      open((folder.path_ + "/lock").c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!folder.lock_.valid()) return Unusable(folder.path_);
  if (flock(folder.lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    return Invalid("another picket is using the state folder ", folder.path_,
                   "; stop it, or name another folder with --state-dir");
  }
  return folder;
}

}  // namespace picket

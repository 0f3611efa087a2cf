#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "cli/config.h"
#include "secrets/fingerprint.h"

namespace picket {

// The configured folder; else $XDG_STATE_HOME/picket, /var/lib/picket for root, or
// ~/.local/state/picket.
std::string StatePath(const Config& config);

std::string FingerprintKeyPath(const Config& config);

// The configured key, or the state folder's own, which is made on first use.
absl::StatusOr<FingerprintKey> LoadFingerprintKey(const Config& config);

// The right to keep a spool and open findings in the state folder, which one process has at a time.
class StateFolder {
 public:
  // Takes the folder if it was named, is needed for a spool, or serves a host or cgroup scope.
  // Other runs share the default folder for its key alone, so that they can run side by side.
  static absl::StatusOr<StateFolder> Open(const Config& config);

  const std::string& path() const { return path_; }
  bool owned() const { return lock_.valid(); }

 private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace picket

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "agents/launch.h"
#include "base/units.h"
#include "capture/records.h"
#include "process/container.h"
#include "secrets/environment.h"

namespace picket {

// What protection did to a program's environment as it started.
struct Withholding {
  std::vector<std::string> names;  // Of a run's entry: also those taken from its launchers.
  Secrets secrets;                 // Those taken at this exec.
  bool is_dry_run = false;
  absl::string_view failure;  // Why it got secrets that it should not have. A constant.
};

// What a process runs from one exec to the next. Forks share it. All its text is UTF-8, and raw:
// redact it before it is shown.
struct Image : Launch {
  size_t bytes() const;                // Without its environment.
  const Container& container() const;  // Empty outside any.

  absl::string_view exe_status;
  std::string cwd;
  std::string raw_script_path;  // `script_path`, with the bytes that open it.
  std::shared_ptr<TrackedContainer> tracked_container;
  std::shared_ptr<const Environment> environment = std::make_shared<Environment>();
  std::vector<Hold> holds;  // On the secrets in `command`.
  bool exe_cut = false;
  bool cwd_cut = false;
  std::string exe_called;  // Absolute. Empty if the exec wasn't seen.
  bool socket_input = false;
  std::shared_ptr<void> charges[2];
  Withholding withholding;
  uint64_t program_key = 0;  // See Exec.
};

// Makes images, and counts the memory of all that still live.
class ImageMaker {
 public:
  ImageMaker(Redactor& redactor, FingerprintKey key)
      : redactor_(redactor), reducer_(redactor, std::move(key)) {}

  std::shared_ptr<Image> Make(const Exec& exec);
  // Null if it is in none.
  std::shared_ptr<TrackedContainer> ContainerOf(const Exec& exec);

  // What is kept for the process's later events: `whole` itself, unless it is large. The rest is
  // cut and marked, so that those events cost no more for it. `tight` keeps less still.
  std::shared_ptr<const Image> Retain(const std::shared_ptr<Image>& whole, bool tight);

  EnvironmentReducer& reducer() { return reducer_; }
  const EnvironmentReducer& reducer() const { return reducer_; }
  const std::shared_ptr<size_t>& account() const { return account_; }

 private:
  Redactor& redactor_;
  EnvironmentReducer reducer_;
  std::shared_ptr<size_t> account_ = std::make_shared<size_t>();
  ContainerTable containers_{account_};
  std::shared_ptr<absl::flat_hash_map<const Environment*, std::weak_ptr<void>>> charged_ =
      std::make_shared<decltype(charged_)::element_type>();
};

// A command is kept up to this length, after its own exec's event.
inline constexpr size_t kRetainedCommandBytes = 32 * kKiB;

// `text` up to `limit`, ending between words, so that no unrecognisable part of a secret is left.
absl::string_view CutBetweenWords(absl::string_view text, size_t limit);

}  // namespace picket

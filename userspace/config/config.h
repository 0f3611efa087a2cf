#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "capture/capture.h"
#include "config/metrics_address.h"
#include "config/options.h"
#include "config/scope.h"
#include "output/sink_config.h"
#include "process/knowledge.h"
#include "protect/protect_config.h"
#include "signature/tuning.h"
#include "store/history_file.h"

namespace picket {

struct Config {
  Scope scope;
  std::string agent;  // The scope's root is an agent of this name.
  HookPath hooks = HookPath::kBest;
  bool auditing = false;  // Completeness then counts for more than speed.
  CaptureLimits capture_limits;
  TrackerLimits tracker_limits;
  uint64_t event_line_bytes = 16 * kMiB;
  Knowledge knowledge;

  std::vector<std::string> rules;  // Paths, or "builtin".
  Tuning tuning;
  ProtectConfig protect;

  std::vector<SinkConfig> sinks;
  SpoolConfig spool;
  HistoryConfig history;
  std::map<std::string, std::string> labels;
  absl::Duration drain_timeout = absl::Seconds(10);
  absl::Duration heartbeat = absl::Minutes(5);
  std::optional<MetricsAddress> metrics;

  std::string state_dir;  // Empty for the default.
  std::string fingerprint_key_file;
  bool leaves_findings_alone = false;  // A replay does, unless it is asked to keep them.
};

// The configuration file, if there is one, with the flags laid over it. A relative path in the file
// starts at the file's folder.
absl::StatusOr<Config> LoadConfig(const Options& options);

}  // namespace picket

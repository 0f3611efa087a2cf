#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/settings.h"
#include "base/units.h"
#include "schema/alert.h"
#include "signature/container_selector.h"

namespace picket {

struct RuleLimits {
  uint64_t file_bytes = 16 * kMiB;
  uint64_t condition_depth = 64;
};

// Matches that agree in `fields` are one finding. A zero window means no folding.
struct Fold {
  std::vector<Field> fields;
  absl::Duration window;
};

// A change to one rule. What is not set stays as the rule has it.
struct Override {
  yaml::Node rule;  // Its name or id.
  std::optional<Level> level;
  bool enabled = true;
  std::optional<std::vector<Field>> fold_fields;
  std::optional<absl::Duration> fold_window;
};

// A known exposure: this agent may give these secrets to its tools, or to one of them.
struct Acceptance {
  bool Covers(absl::string_view name, absl::Time time) const {
    return time < until && agent == name;
  }

  std::string agent;
  std::string program;  // Empty for any.
  std::vector<std::string> secrets;
  absl::Time until = absl::InfiniteFuture();
  ContainerSelector containers;
  int line = 0;
};

// Alerts that one rule may give in a window. The rest become one later alert with a count.
struct RateLimit {
  uint64_t alerts = 1000;
  absl::Duration window = absl::Minutes(1);
};

// All that the configuration says about rules.
struct Tuning {
  RuleLimits limits;
  std::vector<Override> overrides;
  std::vector<Acceptance> accept;
  std::map<std::string, std::vector<std::string>> placeholders;
  RateLimit rate_limit;
  std::vector<std::string> mappings;                // The names of those that are on.
  absl::Duration quiet_time = absl::Hours(7 * 24);  // After which a finding resolves.
};

// Reads `overrides`, `accept`, `placeholders`, `mappings`, `rate_limit` and `resolve_after`.
// Mistakes are kept in `config`.
Tuning ReadTuning(yaml::Settings& config);

// The value of `expires`. A date includes its whole day, in UTC.
absl::Time ReadExpiry(const yaml::Node& date, yaml::Settings& settings);

// Read the keys `level` and `fold`, which a rule and an override write alike.
std::optional<Level> ReadLevel(yaml::Settings& owner);
void ReadFold(yaml::Settings& owner, Override* change);
void ApplyFold(const Override& change, Fold* fold);

}  // namespace picket

#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/engine.h"

namespace picket {

// A field that is given twice becomes a list.
using Fields = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

// An exec, unless `event_type` is among the fields.
Event MakeEvent(Fields fields);

// Throws if a rule or the configuration is in error.
RuleSet MustParse(const std::string& rules, const std::string& config = "");

// The document of a rule that sees every exec. `detection` is the inside of a YAML flow map.
std::string ExecRule(absl::string_view name, absl::string_view detection,
                     absl::string_view other_keys = "");

// A real engine, and the records that it has given.
class Rig {
 public:
  explicit Rig(const std::string& rules, const std::string& config = "",
               EngineOptions options = {});

  // `second` counts from 2027-01-01T00:00:00Z.
  void Send(int second, Fields fields);
  static absl::Time At(int second);

  // Each record since the last call, as "<rule>@<second>", then " x<count>" unless that is 1, and
  // " by <filter>" if it was suppressed.
  std::vector<std::string> Take();
  RuleCounts CountsOf(absl::string_view name) const;

  std::unique_ptr<Engine> engine;
  std::vector<Alert> alerts;

 private:
  size_t taken_ = 0;
};

}  // namespace picket

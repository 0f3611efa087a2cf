#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "engine/alert_builder.h"
#include "engine/current_event.h"
#include "engine/engine.h"

namespace picket {

// Decides which matches are written now, and which come later as a count: the repeats of a
// finding, and all that is past a rule's rate limit. The counts always add up to the matches.
class Dispatcher {
 public:
  // `options` must outlive this. Rules are known by their place in `rules`.
  Dispatcher(const std::vector<std::shared_ptr<const Rule>>& rules, RateLimit limit,
             const EngineOptions& options);

  void Report(size_t rule, absl::Time time, CurrentEvent& event);
  void Report(size_t rule, absl::Time time, const Evidence& evidence);
  void ReportSuppressed(size_t rule, absl::Time time, CurrentEvent& event, std::string by);

  // When CloseNext() is due, or the infinite future.
  absl::Time NextDeadline() const;
  void CloseNext();

  void FlushFindings(absl::Time now);
  void FlushFloods(absl::Time now);

  std::vector<Finding> OpenFindings() const;
  void RestoreFindings(const std::vector<Finding>& findings);
  // What `previous` holds for a rule that is gone, it reports.
  void ContinueFrom(Dispatcher& previous, absl::Time now);

  RuleCounts& counts(size_t rule) { return rules_[rule].counts; }
  std::optional<size_t> Find(const std::string& rule_id) const;
  int64_t evictions() const { return evictions_; }

 private:
  // Matches that wait to be reported as one record.
  struct Held {
    size_t rule = 0;
    std::string finding_id;
    int64_t count = 0;
    Evidence latest;
    std::string suppressed_by;
  };
  using Waiting = std::multimap<absl::Time, Held>;  // By the end of the window.

  // One rule's use of the rate limit, for alerts or for suppressed matches.
  struct Allowance {
    absl::Time end = absl::InfinitePast();
    uint64_t used = 0;
    std::optional<Waiting::iterator> flood;
  };
  struct Tracked {
    std::shared_ptr<const Rule> rule;
    RuleCounts counts;
    std::array<Allowance, 2> allowances;
  };

  void Dispatch(size_t rule, AlertFacts facts, absl::FunctionRef<const Event&()> redacted,
                absl::FunctionRef<Evidence()> evidence,
                absl::FunctionRef<Alert(const AlertFacts&)> build);
  // Null if the record may be written now.
  Held* Throttle(size_t rule, const AlertFacts& facts);
  void OpenFinding(absl::Time end, Held held);
  void CloseFinding(Waiting::iterator finding);
  void KeepToBudget(absl::Time now);
  void CloseFlood(Waiting::iterator flood, absl::Time time);
  void Write(const Held& held, Cause cause, absl::Time time);

  const EngineOptions& options_;
  RateLimit limit_;
  std::vector<Tracked> rules_;
  absl::flat_hash_map<std::string, size_t> by_rule_id_;
  Waiting floods_;
  Waiting findings_;
  absl::flat_hash_map<std::string, Waiting::iterator> by_finding_id_;
  size_t finding_bytes_ = 0;
  int64_t evictions_ = 0;
};

}  // namespace picket

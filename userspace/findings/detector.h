#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/rule_engine.h"
#include "findings/finding_book.h"
#include "findings/rate_limiter.h"

namespace picket {

struct DetectorOptions {
  bool fold = true;  // False also lifts the rate limit.
  bool show_suppressed = false;
  // An event with no `time` takes that of the one before; until there is one, this.
  absl::Time start_time = absl::UnixEpoch();
  // Rules match the raw event. All that is kept or written, ids and match texts included, comes
  // from what this returns. Required, and called only if a rule matches.
  Redact redact;
  // Tells apart the values that masks hide. Without it, ids with such values differ from run to
  // run.
  Digest digest;
  // May add to the record.
  std::function<void(Alert&)> on_alert;
  std::function<void(const Repeat&)> on_repeat;  // May be empty.
  // For all open findings, and for all correlations. Past it, the largest actor's state goes first.
  size_t finding_bytes = 8 * kMiB;
  size_t correlation_bytes = 8 * kMiB;
};

struct RuleCounts {
  std::shared_ptr<const RuleInfo> rule;
  int64_t matches = 0;
  int64_t alerts = 0;
  int64_t suppressed = 0;
  int64_t rate_limited = 0;
};

struct DetectorStats {
  int64_t events = 0;
  int64_t dropped_values = 0;     // Exposed secret values that `picket secrets` has no room for.
  int64_t evictions = 0;          // Fold and correlation state dropped at its cap.
  std::vector<RuleCounts> rules;  // Every rule that runs.
};

// Events in, records out. It decides which of the engine's matches are written now, and which come
// later as a count: the repeats of a finding, and all that is past the rate limit. The counts
// always add up to the matches. Not thread-safe, but it may be created on one thread and used on
// another.
class Detector {
 public:
  static absl::StatusOr<std::unique_ptr<Detector>> Create(const RuleSet& rules,
                                                          DetectorOptions options);

  struct Outcome {
    bool matched = false;
    std::shared_ptr<const RedactedEvent> redacted;  // The whole event, if it was made anyway.
  };

  // An exec's tool_call is its mark, or as in a recording the event next to it.
  Outcome Process(const Event& event);

  // Whether the event would alert, by a rule that rotates `file_secrets`, or could show that such
  // secrets were rotated. It changes nothing.
  bool WantsFileSecrets(const Event& event);
  // The rules that it would match and no filter silences, ascending. It changes nothing.
  std::vector<size_t> MatchingRules(const Event& event);

  // Lets time pass with no event, so that fold windows close and report their counts.
  void AdvanceTo(absl::Time now);

  // Reports each open window's repeats as an informational alert: the count is kept, and no one is
  // paged by a stop. A caller that stores book().Save() for the next start skips this.
  void ReportOpenFindings();

  // Reports what the rate limit and the correlations still hold. Call it after the last
  // event and before the open findings are reported or stored, since it may add to them.
  void Finish();

  // Tells of the secret values whose status has changed.
  void ReviewSecrets() { book_->ReviewSecrets(engine_->now()); }

  // Call it before the first event.
  void Restore(SavedFindings saved);
  FindingBook& book() { return *book_; }

  // For a reload: takes over the folds, counts and correlation state of rules that both have. The
  // counts of a rule that is gone are reported.
  void ContinueFrom(Detector& previous);

  const Interest& interest() const { return engine_->interest(); }
  DetectorStats Stats() const {
    return {engine_->events(), book_->ledger().dropped(), engine_->evictions() + book_->evictions(),
            counts_};
  }

 private:
  Detector() = default;
  void OnMatch(const RuleMatch& match);
  void ListSecrets(const RuleMatch& match, FoldedMatch& folded);
  void AttachBook();
  void CloseWindows(absl::Time now);
  void WriteFloods(const std::vector<Flood>& floods, absl::Time time);
  void Write(Alert alert);

  DetectorOptions options_;
  RateLimit limit_;
  std::unique_ptr<RuleEngine> engine_;
  std::vector<RuleCounts> counts_;
  RateLimiter limiter_;
  absl::Duration quiet_time_;
  std::unique_ptr<FindingBook> book_;
  Outcome outcome_;
  // The event before, if it was an exec or a tool_call that had no partner yet.
  std::string exec_process_;
  std::optional<absl::Time> exec_time_;
  std::string created_path_;  // If the last event was a creation.
  EventType exec_type_ = EventType::kOther;
};

}  // namespace picket

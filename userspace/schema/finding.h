#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schema/alert.h"

namespace picket {

// As many digits of an id as people are shown.
inline constexpr size_t kShortIdDigits = 12;

// A secret value that a finding has exposed.
struct FindingValue {
  SecretDetail secret;
  absl::Time first_seen;
  bool told = false;   // It was in a record.
  bool paged = false;  // It was in one at the finding's own level.
};

// The matches that fold together, as they are kept across a restart. All its text is redacted.
struct Finding {
  // Release 0.1.0 kept only `id`, the rule's id, the window and its repeats.
  bool is_legacy() const { return subject == nullptr; }
  // Its matches are of secrets that protection withheld.
  bool is_of_withheld() const { return subject && (*subject)->Has(Field::kWithheldSecrets); }

  std::string id;
  std::string key;  // See FindingKey(). It differs from `id` only in one that was a legacy finding.
  std::shared_ptr<const RuleInfo> rule;
  std::string step_rule_id;  // The detection that a filter would have to name.
  std::vector<Field> fold_fields;
  bool acceptable = false;
  std::string message;                           // Of its latest page.
  std::shared_ptr<const RedactedEvent> subject;  // Who and what: a few fields of that event.
  std::string workload;
  std::string agent_guid;         // Of its latest match.
  std::vector<std::string> runs;  // Its first and latest tool runs, or agents. See StoryOf().
  std::vector<FindingValue> values;
  FindingState state;
  absl::Time resolved_at;
  int64_t reopenings = 0;

  absl::Duration window;
  std::optional<absl::Time> window_end;         // Until then, matches are only counted.
  int64_t repeats = 0;                          // Matches not yet reported.
  std::shared_ptr<const RedactedEvent> latest;  // The latest of them.
  bool told = true;                             // False if its alert was lost.
};

// That release kept no times but the end of the window, and that of the latest repeat.
inline void DateLegacyFinding(Finding& finding, absl::Duration window) {
  FindingState& state = finding.state;
  state.first_seen = std::min(state.first_seen, *finding.window_end - window);
  state.last_seen =
      finding.latest ? (*finding.latest)->time().value_or(state.first_seen) : state.first_seen;
}

// One secret value that one workload has exposed.
struct Exposure {
  SecretDetail secret;
  SecretStatus status = SecretStatus::kExposed;
  std::string workload;
  std::string file;  // Empty if it came from an environment.
  absl::Time first_exposed;
  absl::Time last_exposed;
  absl::Time status_since;
  std::vector<std::string> given_to;  // Programs.
  std::vector<std::string> places;    // Where the workload keeps it. See SecretLedger.
  std::optional<SecretStatus> next;   // What it becomes once no process holds it.
  bool is_one_of_many = false;        // Its name takes a new value all the time.
  std::string agent_guid;             // Of its latest exposure.
  bool shares_name = false;           // One agent gave out another value under its name too.

  // Of the match that first exposed it. The finding's id is empty if the rule doesn't fold.
  std::string finding_id;
  std::shared_ptr<const RuleInfo> rule;
  std::shared_ptr<const RedactedEvent> subject;
};

struct SavedFindings {
  std::vector<Finding> findings;
  std::vector<Exposure> exposures;
  int64_t dropped_exposures = 0;
};

// A name with this many values takes a new one all the time, as a token for each run does.
inline constexpr size_t kValuesOfAChangingName = 4;

// A match that was only counted, as the history marks it.
struct Repeat {
  std::string run;
  std::string process_guid;
  absl::Time time;
  std::string finding_id;
  std::shared_ptr<const RuleInfo> rule;
};

// What the history keeps an event under: its tool run, else its agent. Empty outside any agent.
inline absl::string_view StoryOf(const Event& event) {
  return event.Text(event.Has(Field::kToolCallId) ? Field::kToolCallId : Field::kAgentGuid);
}

}  // namespace picket

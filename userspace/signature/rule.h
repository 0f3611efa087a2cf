#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schema/alert.h"
#include "signature/detection.h"

namespace picket {

enum class RuleState : uint8_t { kActive, kPartial, kInactive, kError };
absl::string_view StateName(RuleState state);

// A rule that a correlation or a filter document refers to.
struct RuleReference {
  yaml::Node written;  // Its name or id.
  std::string id;      // Set when the rule set is linked.
  // Of a correlation, with its aliases resolved for this rule.
  std::vector<Field> group_by;
  std::vector<Field> measured;
};

struct Correlation {
  enum class Type : uint8_t {
    kEventCount,
    kValueCount,
    kTemporal,
    kTemporalOrdered,
    kValueSum,
    kValueAvg,
    kValuePercentile,
  };

  Type type = Type::kEventCount;
  absl::Duration timespan;
  std::vector<Bound> bounds;         // All must admit the measure.
  std::optional<double> percentile;  // Without it, value_percentile measures each value's share.
  bool generate = false;             // Its rules also alert by themselves.
  // In place of `bounds`: a temporal condition in words, over the places of its rules.
  std::optional<Condition> expression;
  bool negates = false;     // `expression` has a `not`.
  std::string field_error;  // An error, unless its rules are all for other logs.

  bool is_temporal() const { return type == Type::kTemporal || type == Type::kTemporalOrdered; }
};

// Text, then a field's value if there is one.
struct MessagePart {
  std::string text;
  std::optional<Field> field;
};

// How a rule tells of an attempt, or of withheld secrets. What is empty is as for any match.
struct Wording {
  std::optional<Level> level;
  std::vector<MessagePart> message;
};

// An entry of `tests`.
struct RuleTest {
  std::string name;
  int line = 0;
  std::vector<Event> events;  // In a filter, one may lack `event_type`: see DefaultEventType().
  std::string expect;         // "match", "no_match", "suppressed", or "suppressed by <filter>".
};

// One document of a signature file.
struct Rule {
  enum class Kind : uint8_t { kDetection, kCorrelation, kFilter };

  Kind kind = Kind::kDetection;
  RuleInfo info;  // `id` is never empty: a rule without one gets one from its name or title.
  std::string file;
  int line = 0;
  RuleState state = RuleState::kActive;
  std::string reason;                 // Why it isn't active. An error starts with file and line.
  std::vector<std::string> warnings;  // Each starts with file and line.

  LogSource source;
  Detection detection;
  std::vector<std::shared_ptr<const Rule>> filters;  // The filter documents that name it.
  Correlation correlation;
  std::vector<RuleReference> references;

  bool alerts = true;  // False if it only feeds correlations, or is an `allow` rule.
  bool acceptable = false;
  bool disabled = false;                      // Inactive only because the configuration says so.
  absl::Time until = absl::InfiniteFuture();  // Of a filter: when it expires.
  int until_line = 0;
  bool standing = false;  // It finds a fault of the workload, which can be mended, and not an act.
  Fold fold;
  std::vector<MessagePart> message;
  std::optional<std::vector<Field>> rotate;
  std::optional<Wording> attempt;  // With it, attempts don't feed correlations.
  std::optional<Wording> withheld;
  std::vector<RuleTest> tests;

  bool runs() const { return kind != Kind::kFilter && state <= RuleState::kPartial; }
  bool allows() const { return info.action == "allow"; }
  // Whether its match on `event` is of secrets that the tool never got.
  bool TellsOfWithheld(const Event& event) const {
    return withheld && event.Count(Field::kWithheldSecrets) > 0 &&
           !event.Has(Field::kProtectionFailure);
  }
  const std::string& Label() const { return info.Label(); }
  std::string Place() const { return line == 0 ? file : absl::StrCat(file, ":", line); }
  void Warn(int at_line, absl::string_view text) {
    warnings.push_back(absl::StrCat(file, ":", at_line, ": ", text));
  }
  // The worst state stands, with its first reason.
  void Demote(RuleState worse, absl::string_view why) {
    if (worse <= state) return;
    state = worse;
    reason = std::string(why);
  }
};

// The type of a test's event that gives none.
EventType DefaultEventType(const LogSource& source);

}  // namespace picket

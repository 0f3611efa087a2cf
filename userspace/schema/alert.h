#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "schema/redacted_event.h"

namespace picket {

enum class Level : uint8_t { kInformational, kLow, kMedium, kHigh, kCritical };

absl::string_view LevelName(Level level);
absl::StatusOr<Level> ParseLevel(absl::string_view name);

// What an alert says of its rule.
struct RuleInfo {
  std::string id;
  std::string name;
  std::string title;
  Level level = Level::kMedium;
  std::string author;
  std::vector<std::string> tags;
  std::string action = "report";
  std::string description;
  std::string response;
  std::vector<std::string> falsepositives;
  std::vector<std::string> references;

  // What people call it.
  const std::string& Label() const { return name.empty() ? title : name; }
};

struct Match {
  std::string selection;
  std::string field;
  std::string text;
};

// The sensor's word on itself.
struct Health {
  std::string kind;  // Such as start, stop, heartbeat or loss.
  std::map<std::string, int64_t> counters;
  std::string rules_hash;
  std::vector<std::string> agents;
};

// These numbers are stored.
enum class Resolution : uint8_t { kOpen, kMended, kQuiet };
enum class SecretStatus : uint8_t { kExposed, kRotated, kRemoved };

absl::string_view ResolutionName(Resolution resolution);
absl::string_view StatusName(SecretStatus status);

// What a record says of its finding.
struct FindingState {
  bool is_open() const { return resolution == Resolution::kOpen; }
  absl::string_view name() const { return is_open() ? "open" : "resolved"; }

  Resolution resolution = Resolution::kOpen;
  absl::Time first_seen;
  absl::Time last_seen;
  int64_t count = 0;           // All its matches.
  int64_t dropped_values = 0;  // Secret values that it has told of, and had no room to keep.
};

// One record of the feed. Everything in it is already redacted.
struct Alert {
  enum class Type : uint8_t { kAlert, kSuppressed, kHealth, kResolved, kSecret };

  // A finding's end, or a value's new status. Its rule's level routes it, but it pages no one.
  bool is_change() const { return type == Type::kResolved || type == Type::kSecret; }
  // Empty unless picket acted on this record's event.
  absl::string_view enforcement() const { return event->Text(Field::kEnforcement); }
  Level severity() const { return is_change() ? Level::kInformational : rule->level; }

  Type type = Type::kAlert;
  std::string id;
  std::string finding_id;
  absl::Time time;
  std::string message;
  std::shared_ptr<const RuleInfo> rule;  // Never null. Of a health record: its kind and level.
  RedactedEvent event;                   // No `script` or `code`. Of health: only `hostname`.
  std::vector<Match> matches;
  std::vector<SecretDetail> rotate;
  int64_t count = 1;
  std::string suppressed_by;
  std::vector<RedactedEvent> related;  // Of a correlation: its events, in order.
  Health health;
  std::optional<FindingState> finding;  // Of a rule that folds.
  bool is_update = false;               // An earlier record has opened its finding.
  std::vector<SecretDetail> secrets;    // Of a `secret` record: the values that now have `status`.
  SecretStatus status = SecretStatus::kExposed;
  std::string more;  // The command that shows more.
};

}  // namespace picket

#pragma once

#include <memory>
#include <string>

#include "engine/evidence.h"
#include "signature/rule.h"

namespace picket {

inline constexpr size_t kIdDigits = 32;

// The same for all the matches that the rule folds together, also after a restart. It differs by
// host, user, container and workload, and for what a process does, by its program.
std::string FindingKey(const Rule& rule, const KeptEvent& kept);

// What protection did about this rule's match. Withholding answers only a rule about secrets.
absl::string_view EnforcementOf(const Rule& rule, const Event& event);

// The id that release 0.1.0 gave, which goes by the host and the rule's own fields alone.
std::string LegacyFindingId(const Rule& rule, const Event& redacted);
// Whether a finding of that release can be the one of `event`. `saved` is null if it kept no event.
bool ContinuesLegacyFinding(const Event* saved, const Event& event);

// `workload_id`, or for an event without one, a hash of its agent, user and container.
std::string WorkloadOf(const Event& event);

// The few fields that say who did what to what.
std::shared_ptr<const RedactedEvent> SubjectOf(const Rule& rule, const RedactedEvent& event);
size_t BytesOfSubject(const Event& subject);

}  // namespace picket

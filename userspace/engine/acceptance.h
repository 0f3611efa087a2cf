#pragma once

#include "absl/types/span.h"
#include "signature/rule.h"

namespace picket {

// Whether one entry of the configuration's `accept`, unexpired at `time`, lists every secret that
// the rule's match concerns. Never, if a cut may have hidden one of them.
bool IsAccepted(absl::Span<const Acceptance> entries, const Rule& rule, const Event& event,
                absl::Time time);

}  // namespace picket

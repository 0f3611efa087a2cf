#pragma once

#include "absl/types/span.h"
#include "signature/rule.h"

namespace picket {

// What silences a match that has passed its filters, or "":
// - "accept", if one unexpired entry lists every secret concerned and no cut may have hidden one;
// - the label of `allowing`, an `action: allow` rule that matches the event, which may be null.
absl::string_view Silencer(const Rule& rule, const Event& event, absl::Time time,
                           absl::Span<const Acceptance> accept, const Rule* allowing);

}  // namespace picket

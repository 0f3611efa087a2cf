#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "audit/report.h"

namespace picket::audit {

// Reads an earlier JSON report. One made with a fingerprint key other than `key_id` is refused.
absl::StatusOr<Baseline> ReadBaseline(const std::string& path, absl::string_view key_id);

// What became of each of the baseline's secrets, those still to rotate first.
std::vector<Rotation> CompareWithBaseline(const Baseline& baseline,
                                          const std::vector<SecretDetail>& seen_now);

}  // namespace picket::audit

#pragma once

#include "absl/status/statusor.h"
#include "base/yaml.h"
#include "signature/detection.h"

namespace picket {

// Parses `field|modifier|...: values`. With no field, the values are keywords.
absl::StatusOr<FieldTest> ParseFieldTest(const yaml::Node& key, const yaml::Node& values,
                                         const DetectionContext& context);

}  // namespace picket

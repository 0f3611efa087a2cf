#pragma once

#include <optional>

#include "audit/report.h"

namespace picket::audit {

Report Judge(Observations seen, Circumstances circumstances,
             const std::optional<Baseline>& baseline);

}  // namespace picket::audit

#pragma once

#include <array>

#include "audit/report.h"

namespace picket::audit {

// The five steps, for a report that has all but them and its verdict.
std::array<Step, 5> JudgeSteps(const Report& report);

}  // namespace picket::audit

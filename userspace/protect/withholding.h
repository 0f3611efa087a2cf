#pragma once

#include <memory>

#include "protect/held_program.h"
#include "protect/policy.h"

namespace picket {

// Two of the values of `protection_failure`.
inline constexpr absl::string_view kLate = "late";
inline constexpr absl::string_view kContinued = "continued";

// Takes the secrets that `policy` doesn't allow out of a program that is starting, and notes the
// outcome in `image`. A dry run only notes it. `held` is null if the kernel didn't stop the
// program. Gives the environment that the program is left with, or would be.
std::shared_ptr<const Environment> Withhold(const Policy& policy, const Exec& exec,
                                            const HeldProgram* held, const Process& process,
                                            Image& image, EnvironmentReducer& reducer);

}  // namespace picket

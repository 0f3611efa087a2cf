#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "capture/kernel_protection.h"
#include "protect/protect_config.h"

namespace picket {

// Counts are since the start.
struct ProtectionStatus {
  absl::string_view GuardName() const {
    constexpr absl::string_view kNames[] = {"kill", "lsm", "fmod_ret"};
    return guard ? kNames[static_cast<int>(*guard)] : "none";
  }
  // Such as "withholds and blocks; refuses reads of other processes, by lsm".
  std::string Abilities() const {
    return guard == GuardKind::kKill
               ? "withholds and blocks; kills a tool before it reads another process"
               : absl::StrCat("withholds and blocks; refuses reads of other processes, by ",
                              GuardName());
  }

  ProtectMode mode = ProtectMode::kOff;       // The one in effect.
  std::optional<GuardKind> guard;             // Empty unless it is able to enforce.
  std::string trouble;                        // Why it isn't, though it was asked to.
  std::map<std::string, int64_t> actions;     // By `enforcement`.
  std::map<std::string, int64_t> fails_open;  // By `protection_failure`, and `stranded`.
};

}  // namespace picket

#pragma once

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "process/process.h"

namespace picket {

// Whether this program stops itself when its child stops.
bool MirrorsStops(const Launch& launch);

// Whether a tool's new program is the system's ps, and will print no environment. `environment` is
// the exec's block. Call it for each exec of a run.
bool IsHarmlessPs(const Process& tool, absl::string_view environment);

// Works out the marks of bpf/protection_abi.h for the processes of protected agents.
class MarkPlanner {
 public:
  // `environment` is what it is left with. `process.protection` is what it had or inherited.
  uint16_t MarksOf(const Process& process, const Environment& environment);

 private:
  uint16_t SecretSetOf(const Process& tool, const Environment& environment);

  absl::flat_hash_map<size_t, uint16_t> secret_sets_;
};

}  // namespace picket

#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "process/process.h"

namespace picket {

// Whether this program stops itself when its child stops.
bool MirrorsStops(const Launch& launch);

// Whether a tool's new program is the system's ps, and will print no environment. Call it for
// each exec of a run.
bool IsHarmlessPs(const Process& tool, const Exec& exec);

// Works out the marks of bpf/protection_abi.h for the processes of protected agents.
class MarkPlanner {
 public:
  // `environment` is what it is left with. `process.protection` is what it had or inherited.
  uint16_t MarksOf(const Process& process, const Environment& environment);

 private:
  uint16_t SecretSetOf(const Process& tool, const Environment& environment);

  // A number is free again once no run holds its lease.
  struct SecretSet {
    size_t key = 0;
    std::weak_ptr<void> lease;
  };

  std::array<SecretSet, kSecretSets - kFirstSecretSet> secret_sets_;
};

}  // namespace picket

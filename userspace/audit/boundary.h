#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bpf/abi.h"

namespace picket::audit {

// What stands between a tool and its agent.
struct Boundary {
  Boundary(const Confinement& agent, const Confinement& tool);

  bool IsEnforced() const { return own_pids && own_mounts && !privileged; }
  bool IsAbsent() const {
    return !(own_pids || own_mounts || own_network || own_users || other_user || other_root ||
             more_seccomp || fewer_capabilities);
  }
  // Equal for two boundaries that would be judged alike.
  std::string Key() const;

  bool own_pids;
  bool own_mounts;
  bool own_network;
  bool own_users;
  bool other_user;
  bool other_root;
  bool more_seccomp;
  bool fewer_capabilities;
  bool privileged;  // It has capabilities in the agent's user namespace, which is often the host's.
  bool host_root;
  bool outer_proc;
};

// One row of the tool beside the agent.
struct Comparison {
  enum class Mark : uint8_t { kNeutral, kGood, kWarning, kBad };

  std::string property;
  std::string agent;
  std::string tool;
  Mark mark = Mark::kNeutral;
  std::string remark;
};

std::vector<Comparison> Compare(const Confinement& agent, const Confinement& tool);

std::vector<std::string> CapabilityNames(uint64_t capabilities);
// The gravest few by name, or "none".
std::string DescribeCapabilities(uint64_t capabilities);
std::string DescribeRoot(const Confinement& process);

}  // namespace picket::audit

#pragma once

#include <optional>
#include <string>

#include "process/inspect/container_cgroup.h"
#include "process/inspect/runtime_files.h"

namespace picket {

// Each text is empty where it isn't known.
struct Container {
  std::string id;
  std::string pod_uid;
  ContainerNames names;
  bool may_run_pods = true;  // False once its runtime has said that it is not privileged.
};

// What a process's cgroup says of its container. It is plain data, so it can go to another thread.
struct ContainerQuery {
  ContainerCgroup outermost;
  std::optional<ContainerCgroup> nested_pod;
  std::string host_root;  // Empty for that of PID 1.
  // The sensor and the process are on a host that is itself a container, as a node of kind is.
  bool host_is_nested = false;
};

// Asks the runtimes' files. A cgroup gets a container's names only if it is the very one that the
// runtime made for it, and a pod counts within a container only if that is the host, or privileged.
// It may block.
Container LookUpContainer(const ContainerQuery& query);

// Whether the sensor's PID namespace is not the machine's first.
bool InNestedPidNamespace();

}  // namespace picket

#pragma once

#include <optional>
#include <string>

#include "base/file.h"

namespace picket {

// Each is empty where it isn't known.
struct ContainerNames {
  std::string name;
  std::string image;
  std::string pod_name;
  std::string pod_namespace;
};

// What a container's runtime has written down about it.
struct RuntimeRecord {
  std::string cgroups_path;  // As in the OCI configuration.
  ContainerNames names;
  int privileged_pid = 0;  // Its first process, if it is as powerful as the host's root.
};

// Looks below the folder `root` for the files of containerd, Docker, CRI-O and Podman. They also
// hold the container's environment, which is wiped unread. It may block.
std::optional<RuntimeRecord> ReadRuntimeRecord(const Descriptor& root, const std::string& id);

}  // namespace picket

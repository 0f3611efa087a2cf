#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace picket {

// A cgroup that is named as Docker, containerd, CRI-O and Podman name a container's. Watched code
// may have made it.
struct ContainerCgroup {
  std::string path;
  std::string id;
  std::string pod_uid;  // Empty if no cgroup on the path is a pod's.
};

// The outermost one on the path `cgroup`: a process may name those below its container's freely.
std::optional<ContainerCgroup> FindContainerCgroup(absl::string_view cgroup);

// The pod's container below `node`, a container on the path `cgroup` that may run a cluster, as
// kind's do. Its path starts at `node`.
std::optional<ContainerCgroup> FindNestedPod(absl::string_view cgroup, const ContainerCgroup& node);

// The path that `linux.cgroupsPath` of an OCI configuration stands for, under cgroupfs or systemd.
// It is relative if the runtime's own cgroup comes before it.
std::string ExpandCgroupsPath(absl::string_view cgroups_path);

// Whether `path` is where a runtime that was given `cgroups_path` puts a container. It may start
// with "/..", as /proc shows it to a reader in a cgroup namespace.
bool IsCgroupOf(absl::string_view path, absl::string_view cgroups_path);

}  // namespace picket

#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace picket {

// Either is empty where the cgroup doesn't show it.
struct Container {
  std::string id;
  std::string pod_uid;
};

// Knows the names that Docker, containerd, CRI-O and Podman give, under cgroupfs and systemd.
Container ContainerOfCgroup(absl::string_view cgroup);

}  // namespace picket

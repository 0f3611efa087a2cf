#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace picket {

// The pod's name with what its Kubernetes controller made up as `*`: `web-7d4b9c6f58-x2x9z` gives
// `web-*`. It is the same for the pods of one Deployment, DaemonSet, Job or CronJob.
std::string PodNamePattern(absl::string_view pod_name);

// What stands for a pod's container across its restarts, in which its id and the pod's change.
std::string PodWorkload(absl::string_view pod_namespace, absl::string_view pod_name,
                        absl::string_view container_name);

}  // namespace picket

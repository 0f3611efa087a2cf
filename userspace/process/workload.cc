#include "process/workload.h"

#include "absl/strings/str_join.h"
#include "base/host.h"
#include "base/pod_name.h"
#include "base/text.h"

namespace picket {

const std::string& WorkloadId(Agent& agent, const FingerprintKey& key) {
  if (agent.workload_image.lock() == agent.image) return agent.workload_id;
  agent.workload_image = agent.image;
  const Image& image = *agent.image;
  const std::string& path = image.script_path.empty() ? image.exe : image.script_path;
  const ContainerNames& names = image.container().names;
  const std::string owner = names.pod_name.empty()
                                ? image.container().id
                                : PodWorkload(names.pod_namespace, names.pod_name, names.name);
  const auto parts =
      std::tuple("workload", HostName(), agent.name, WithoutTemporaryNames(image.program),
                 WithoutTemporaryNames(path), agent.uid, owner, WithoutTemporaryNames(image.cwd));
  agent.workload_id = key.FingerprintOfPart(absl::StrJoin(parts, absl::string_view("\0", 1)));
  return agent.workload_id;
}

}  // namespace picket

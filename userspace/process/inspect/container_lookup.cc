#include "process/inspect/container_lookup.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "absl/strings/str_cat.h"

namespace picket {
namespace {

Descriptor OpenRootFolder(const std::string& path) {
  return Descriptor(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

Descriptor OpenHostRoot(const std::string& configured) {
  if (!configured.empty()) return OpenRootFolder(configured);
  Descriptor root = OpenRootFolder("/proc/1/root");
  return root.valid() ? std::move(root) : OpenRootFolder("/");
}

Container Named(const ContainerCgroup& cgroup, const RuntimeRecord& record) {
  // Seen from a cgroup namespace, a path may lack its pod's part.
  const auto whole = FindContainerCgroup(ExpandCgroupsPath(record.cgroups_path));
  return {cgroup.id, whole ? whole->pod_uid : cgroup.pod_uid, record.names,
          record.privileged_pid != 0};
}

std::optional<Container> LookUpNestedPod(const Descriptor& node_root, const ContainerCgroup& pod) {
  const std::optional<RuntimeRecord> record = ReadRuntimeRecord(node_root, pod.id);
  if (!record || !IsCgroupOf(pod.path, record->cgroups_path)) return std::nullopt;
  return Named(pod, *record);
}

}  // namespace

Container LookUpContainer(const ContainerQuery& query) {
  const ContainerCgroup& cgroup = query.outermost;
  const Descriptor host = OpenHostRoot(query.host_root);
  const std::optional<RuntimeRecord> record = ReadRuntimeRecord(host, cgroup.id);
  Container unnamed{cgroup.id, cgroup.pod_uid};
  if (!record) {
    if (!query.nested_pod || !query.host_is_nested) return unnamed;
    return LookUpNestedPod(host, *query.nested_pod).value_or(unnamed);
  }
  // It has borrowed a container's id, unless the host's own cgroup comes before all its paths.
  if (!IsCgroupOf(cgroup.path, record->cgroups_path))
    return query.host_is_nested ? unnamed : Container{.may_run_pods = false};
  if (!query.nested_pod || record->privileged_pid == 0) return Named(cgroup, *record);
  const Descriptor node = OpenRootFolder(absl::StrCat("/proc/", record->privileged_pid, "/root"));
  return LookUpNestedPod(node, *query.nested_pod).value_or(Named(cgroup, *record));
}

bool InNestedPidNamespace() {
  constexpr ino_t kFirstPidNamespace = 0xEFFFFFFC;  // The kernel's PROC_PID_INIT_INO.
  struct stat own;
  return stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != kFirstPidNamespace;
}

}  // namespace picket

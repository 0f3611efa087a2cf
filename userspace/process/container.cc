#include "process/container.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"

namespace picket {

Container ContainerOfCgroup(absl::string_view cgroup) {
  constexpr size_t kIdLength = 64;
  static const RE2 container_name(R"((?:.*[-:])?([0-9a-f]{64})(?:\.scope)?)", RE2::Latin1);
  static const RE2 pod_name(R"(pod([0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}))",
                            RE2::Latin1);
  Container container;
  if (cgroup.size() < kIdLength) return container;
  // The outermost name wins: a process may name the cgroups below its container's as it likes.
  for (const absl::string_view name : absl::StrSplit(cgroup, '/')) {
    // conmon watches a container from the host.
    if (absl::StrContains(name, "-conmon-")) continue;
    const re2::StringPiece text(name.data(), name.size());
    RE2::PartialMatch(text, pod_name, &container.pod_uid);
    if (RE2::FullMatch(text, container_name, &container.id)) break;
  }
  if (container.id.empty()) return {};
  std::ranges::replace(container.pod_uid, '_', '-');
  return container;
}

}  // namespace picket

#include "process/inspect/container_cgroup.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "agents/programs.h"
#include "re2/re2.h"

namespace picket {

std::optional<ContainerCgroup> FindContainerCgroup(absl::string_view cgroup) {
  constexpr size_t kShortestName = 32;  // That can hold an id.
  const Programs& known = Programs::Get();
  ContainerCgroup found;
  for (const absl::string_view name : absl::StrSplit(cgroup, '/')) {
    if (name.size() < kShortestName) continue;
    const re2::StringPiece text(name.data(), name.size());
    const absl::string_view path = cgroup.substr(0, name.end() - cgroup.begin());
    for (const SharedRegex& pod : known.pod_cgroups) RE2::PartialMatch(text, *pod, &found.pod_uid);
    const auto gives_id = [&](const SharedRegex& id) {
      return RE2::FullMatch(text, *id, &found.id);
    };
    const auto is_podman_pod = [&](const SharedRegex& pod) {
      return RE2::FullMatch({path.data(), path.size()}, *pod);
    };
    if (!std::ranges::any_of(known.container_cgroups, gives_id) ||
        MatchesAny(known.not_containers, name) ||
        std::ranges::any_of(known.podman_pod_cgroups, is_podman_pod)) {
      continue;
    }
    found.path = std::string(path);
    std::ranges::replace(found.pod_uid, '_', '-');
    return found;
  }
  return std::nullopt;
}

std::optional<ContainerCgroup> FindNestedPod(absl::string_view cgroup,
                                             const ContainerCgroup& node) {
  absl::string_view below = cgroup.substr(node.path.size());
  // Under systemd, crun runs a container one level down.
  if (absl::StartsWith(below, "/container/")) absl::ConsumePrefix(&below, "/container");
  std::optional<ContainerCgroup> found = FindContainerCgroup(below);
  return found && !found->pod_uid.empty() ? found : std::nullopt;
}

std::string ExpandCgroupsPath(absl::string_view cgroups_path) {
  const std::vector<absl::string_view> parts = absl::StrSplit(cgroups_path, ':');
  if (parts.size() != 3 || absl::StrContains(cgroups_path, '/')) return std::string(cgroups_path);
  // It is SLICE:PREFIX:NAME, and systemd puts a-b.slice within a.slice.
  const absl::string_view slice = parts[0].empty() ? "system.slice" : parts[0];
  std::string path;
  if (slice != "-.slice") {
    for (size_t dash = slice.find('-'); dash != slice.npos; dash = slice.find('-', dash + 1))
      absl::StrAppend(&path, "/", slice.substr(0, dash), ".slice");
    absl::StrAppend(&path, "/", slice);
  }
  return absl::StrCat(path, "/", parts[1], "-", parts[2], ".scope");
}

bool IsCgroupOf(absl::string_view path, absl::string_view cgroups_path) {
  const std::string expanded = ExpandCgroupsPath(cgroups_path);
  if (path == expanded) return true;
  if (absl::StartsWith(path, "/../")) {
    while (absl::StartsWith(path, "/../")) absl::ConsumePrefix(&path, "/..");
    return absl::EndsWith(expanded, path);
  }
  // A relative path, or one for systemd that a runtime under cgroupfs took as a plain name.
  return absl::ConsumeSuffix(&path, cgroups_path) && absl::ConsumeSuffix(&path, "/") &&
         std::ranges::any_of(Programs::Get().runtime_cgroups, [&](const SharedRegex& own) {
           return RE2::FullMatch({path.data(), path.size()}, *own);
         });
}

}  // namespace picket

#include "process/container.h"

#include "base/memory_budget.h"
#include "base/units.h"

namespace picket {
namespace {

constexpr int kMostContainerLookups = 3;  // Each that is stuck keeps a thread.
// At a start it stands in line with the adoption of every process.
constexpr absl::Duration kContainerPatience = absl::Seconds(5);
constexpr size_t kContainerBytes = kKiB;  // With an allowance for its names.

}  // namespace

absl::string_view NameOf(const Container& container, Field field) {
  const ContainerNames& names = container.names;
  if (field == Field::kContainerName) return names.name;
  if (field == Field::kContainerImage) return names.image;
  return field == Field::kPodName ? names.pod_name : names.pod_namespace;
}

const Container& TrackedContainer::Get() {
  if (const auto lookup = lookup_.lock(); lookup && lookup->done()) {
    if (std::optional<Container> found = lookup->Take()) container_ = *std::move(found);
    lookup_.reset();
    settled_ = true;
  }
  return container_;
}

std::shared_ptr<const Lookup> TrackedContainer::Pending(LookupPool& pool, FlowId flow) {
  Get();
  if (auto running = lookup_.lock()) return running;
  if (settled_ || attempts_ == kMostContainerLookups) return nullptr;
  ++attempts_;
  auto lookup =
      pool.Submit(flow, [query = query_] { return LookUpContainer(query); }, kContainerPatience);
  lookup_ = lookup;
  return lookup;
}

void TrackedContainer::StopWaiting() {
  Get();
  lookup_.reset();
}

std::shared_ptr<TrackedContainer> ContainerTable::Existing(const std::string& path) const {
  const auto found = by_path_->find(path);
  return found != by_path_->end() ? found->second.lock() : nullptr;
}

std::shared_ptr<TrackedContainer> ContainerTable::Find(absl::string_view cgroup, bool has_pid) {
  const std::optional<ContainerCgroup> outermost = FindContainerCgroup(cgroup);
  if (!outermost) return nullptr;
  std::shared_ptr<TrackedContainer> outer = Existing(outermost->path);
  // Whatever cgroups an ordinary container makes, they cost no lookup.
  if (outer && !outer->Get().may_run_pods) return outer;
  ContainerQuery query{*outermost, FindNestedPod(cgroup, *outermost), "", is_nested_ && has_pid};
  const std::string path = outermost->path + (query.nested_pod ? query.nested_pod->path : "");
  if (auto known = Existing(path)) return known;
  std::shared_ptr<TrackedContainer> added(
      new TrackedContainer(std::move(query),
                           outer ? outer->Get() : Container{outermost->id, outermost->pod_uid}),
      [by_path = by_path_, path,
       charge = Charge(account_, kContainerBytes + 3 * path.size())](TrackedContainer* unused) {
        by_path->erase(path);
        delete unused;
      });
  (*by_path_)[path] = added;
  return added;
}

}  // namespace picket

#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "process/inspect/container_lookup.h"
#include "process/inspect/lookup_pool.h"
#include "schema/field.h"

namespace picket {

// For one of kContainerNameFields.
absl::string_view NameOf(const Container& container, Field field);

// A container, shared by the images that run in it. It has its cgroup's ids at first, and its
// runtime's word once a lookup is done. Not thread-safe.
class TrackedContainer {
 public:
  TrackedContainer(ContainerQuery query, Container so_far)
      : query_(std::move(query)), container_(std::move(so_far)) {}

  const Container& Get();
  // The lookup that Get() still waits for, which it starts if need be; or null. Keep it until the
  // wait is over, then call StopWaiting() and free it, for it holds a place in the pool.
  std::shared_ptr<const Lookup> Pending(LookupPool& pool, FlowId flow);
  void StopWaiting();

 private:
  ContainerQuery query_;
  Container container_;
  std::weak_ptr<LookupOf<Container>> lookup_;
  int attempts_ = 0;
  bool settled_ = false;
};

// The containers that images refer to, by cgroup. No call blocks. Not thread-safe.
class ContainerTable {
 public:
  // `account` counts their memory.
  explicit ContainerTable(std::shared_ptr<size_t> account) : account_(std::move(account)) {}

  // Null if `cgroup` is no container's. `has_pid` says that the process in it is in the sensor's
  // PID namespace.
  std::shared_ptr<TrackedContainer> Find(absl::string_view cgroup, bool has_pid);

 private:
  using ByPath = absl::flat_hash_map<std::string, std::weak_ptr<TrackedContainer>>;

  std::shared_ptr<TrackedContainer> Existing(const std::string& path) const;

  std::shared_ptr<size_t> account_;
  bool is_nested_ = InNestedPidNamespace();
  std::shared_ptr<ByPath> by_path_ = std::make_shared<ByPath>();  // An image may outlive this.
};

}  // namespace picket

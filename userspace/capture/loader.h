#pragma once

#include <memory>
#include <vector>

#include "capture/capture.h"

namespace picket {

struct LoadedSensor {
  std::shared_ptr<sensor_bpf> sensor;
  HookPath path = HookPath::kBest;
  std::vector<HookStatus> hooks;
  std::vector<HookCopies> copies;  // Of the hooks that are attached.
};

bool HasCapability(int capability);
absl::Status CheckBpfPrivilege();
absl::Status CheckKernelBtf();

// The kernel's id of the cgroup v2 at `folder`.
absl::StatusOr<uint64_t> CgroupId(const std::string& folder);

// Loads and attaches the best set of hooks that the kernel takes. An error gives cause and fix.
absl::StatusOr<LoadedSensor> LoadSensor(const CaptureOptions& options);

}  // namespace picket

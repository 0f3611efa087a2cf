#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "bpf/abi.h"

struct bpf_map;
struct sensor_bpf;  // NOLINT(readability-identifier-naming): bpftool names it.

namespace picket {

// Whether the kernel lacks what bpf/portability.h names. It asks the kernel, and not its version.
bool NeedsBasicPrograms();

// The build of the programs that fits the kernel, not yet loaded. Null if it can't be opened.
std::shared_ptr<sensor_bpf> OpenSensorObject();

// The programs' variables, which each build lays out in its own way.
struct SensorVariables {
  // Only before the load.
  __u32& scope_kind;
  bool& full_confinement;
  bool& protects;
  __u64& ring_size;
  __u32& path_limit;
  __u32& argv_limit;
  __u32& environment_limit;

  __u64& scope_cgroup_id;
  HoldTable& holds;
  FileFilter& filter;
  bool& keeps_history;
  __u64* lost;
  Project (&projects)[kProjectIds];
  __u32& root_pid;
  __u8& root_marks;
  __u32& newly_marked;
  bool* has_spares;
  ExecBatching& batching;
  __u64& backlog_limit;
  Account (&accounts)[kAccountRows][kAccountColumns];
};
SensorVariables VariablesOf(sensor_bpf& sensor);

// A loaded table of one byte for each pid, shared with the kernel.
using PidTable = std::shared_ptr<uint8_t[]>;
absl::StatusOr<PidTable> MapPidTable(const bpf_map* table);

}  // namespace picket

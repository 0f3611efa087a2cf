#include "capture/sensor_object.h"

#include <sys/mman.h>

#include <cstdlib>

#include "base/status.h"
#include "basic_sensor.skel.h"
#include "sensor.skel.h"

namespace picket {
namespace {

template <typename Build>
SensorVariables Locate(sensor_bpf& sensor) {
  auto& constants = *reinterpret_cast<decltype(Build::rodata)>(sensor.rodata);
  auto& shared = *reinterpret_cast<decltype(Build::bss)>(sensor.bss);
  return {constants.scope_kind,
          constants.full_confinement,
          constants.protects,
          constants.ring_size,
          constants.path_limit,
          constants.argv_limit,
          constants.environment_limit,
          shared.scope_cgroup_id,
          shared.holds,
          shared.filter,
          shared.keeps_history,
          shared.lost,
          shared.projects,
          shared.root_pid,
          shared.root_marks,
          shared.newly_marked,
          shared.has_spares,
          shared.batching,
          shared.backlog_limit,
          shared.accounts};
}

}  // namespace

SensorVariables VariablesOf(sensor_bpf& sensor) {
  return NeedsBasicPrograms() ? Locate<basic_sensor_bpf>(sensor) : Locate<sensor_bpf>(sensor);
}

// Of what bpf/portability.h names, tracing programs got task storage last.
bool NeedsBasicPrograms() {
  static const bool needs = std::getenv("PICKET_BPF_BASIC") != nullptr ||
                            libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT,
                                                    BPF_FUNC_task_storage_get, nullptr) == 0;
  return needs;
}

std::shared_ptr<sensor_bpf> OpenSensorObject() {
  std::shared_ptr<sensor_bpf> sensor(static_cast<sensor_bpf*>(std::calloc(1, sizeof(sensor_bpf))),
                                     sensor_bpf__destroy);
  if (!sensor || sensor_bpf__create_skeleton(sensor.get()) != 0) return nullptr;
  // Both builds have the same programs and maps, so one skeleton serves.
  bpf_object_skeleton& skeleton = *sensor->skeleton;
  if (NeedsBasicPrograms()) skeleton.data = basic_sensor_bpf__elf_bytes(&skeleton.data_sz);
  return bpf_object__open_skeleton(&skeleton, nullptr) == 0 ? sensor : nullptr;
}

absl::StatusOr<PidTable> MapPidTable(const bpf_map* table) {
  void* bytes = mmap(nullptr, kPidLimit, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(table), 0);
  if (bytes == MAP_FAILED) return SystemError("cannot map the table `", bpf_map__name(table), "`");
  return PidTable(static_cast<uint8_t*>(bytes), [](uint8_t* mapped) { munmap(mapped, kPidLimit); });
}

}  // namespace picket

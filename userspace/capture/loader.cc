#include "capture/loader.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <linux/magic.h>
#include <sys/capability.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>

#include "base/status.h"
#include "capture/hooks.h"
#include "capture/refusal.h"
#include "capture/sensor_object.h"
#include "sensor.skel.h"

namespace picket {
namespace {

constexpr char kKernelBtf[] = "/sys/kernel/btf/vmlinux";

using HookList = std::vector<const Hook*>;

// libbpf's callback takes no context.
thread_local std::string libbpf_log;

int KeepLibbpfMessage(libbpf_print_level level, const char* format, va_list arguments) {
  char* text = nullptr;
  if (level == LIBBPF_DEBUG || vasprintf(&text, format, arguments) < 0) return 0;
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  if (std::getenv("PICKET_BPF_LOG") != nullptr) std::fputs(text, stderr);
  libbpf_log += text;
  return 0;
}

absl::Status Refused(int error) {
  return absl::FailedPreconditionError(
      ExplainRefusal(InspectRefusal(error, std::exchange(libbpf_log, {}))));
}

bool InHostUserNamespace() {
  constexpr ino_t kInitialUserNamespace = 0xEFFFFFFD;
  struct stat status;
  return stat("/proc/self/ns/user", &status) != 0 || status.st_ino == kInitialUserNamespace;
}

// False, with no change, if the kernel has no such function.
bool MoveTo(bpf_program* program, const char* function) {
  return bpf_program__set_attach_target(program, 0, function) == 0;
}

class Loader {
 public:
  Loader(const CaptureOptions& options, uint64_t cgroup_id, int copies)
      : options_(options), cgroup_id_(cgroup_id), copies_(copies) {}

  // All of `hooks`, or an error.
  absl::StatusOr<LoadedSensor> Attach(HookList hooks) const {
    LoadedSensor loaded{.sensor = OpenSensorObject()};
    sensor_bpf* sensor = loaded.sensor.get();
    if (sensor == nullptr) return SystemError("cannot open the BPF object");
    Configure(*sensor);
    bpf_program* program = nullptr;
    bpf_object__for_each_program(program, sensor->obj) bpf_program__set_autoload(program, false);
    std::erase_if(hooks, [&](const Hook* hook) {
      return hook->optional && !MoveTo(Copies(*sensor, *hook)[0], hook->place);
    });
    for (const Hook* hook : hooks) {
      const std::vector<bpf_program*> copies = Copies(*sensor, *hook);
      for (bpf_program* copy : copies) {
        if (hook->later_place != nullptr) MoveTo(copy, hook->later_place);
        bpf_program__set_autoload(copy, true);
        bpf_program__set_autoattach(copy, copy == copies[0] && hook->id != kHookMark);
      }
    }
    libbpf_log.clear();
    if (const int error = sensor_bpf__load(sensor)) return Refused(-error);
    if (const int error = sensor_bpf__attach(sensor)) return Refused(-error);
    for (const Hook* hook : hooks) {
      const std::vector<bpf_program*> copies = Copies(*sensor, *hook);
      bpf_prog_info info{};
      uint32_t size = sizeof info;
      bpf_obj_get_info_by_fd(bpf_program__fd(copies[0]), &info, &size);
      loaded.hooks.push_back({hook->place, hook->sees, "", info.verified_insns});
      loaded.copies.emplace_back(copies, &VariablesOf(*sensor).has_spares[hook->id]);
      if (hook->spares == Spares::kAtStart) loaded.copies.back().AttachSpares();
    }
    return loaded;
  }

  // Those of `hooks` that the kernel takes. libbpf loads all or none, so each is tried alone.
  absl::StatusOr<LoadedSensor> AttachWhatWorks(const HookList& hooks) const {
    if (absl::StatusOr<LoadedSensor> all = Attach(hooks); all.ok()) return all;
    HookList working;
    std::vector<HookStatus> failed;
    for (const Hook* hook : hooks) {
      const absl::Status status = Attach({hook}).status();
      if (status.ok()) {
        working.push_back(hook);
      } else if (hook->essential) {
        return absl::FailedPreconditionError(absl::StrCat(
            "hook ", hook->place, ": ", status.message(), " (PICKET_BPF_LOG=1 shows more)"));
      } else {
        failed.push_back({hook->place, hook->sees, std::string(status.message())});
      }
    }
    ASSIGN_OR_RETURN(LoadedSensor loaded, Attach(working));
    loaded.hooks.insert(loaded.hooks.end(), failed.begin(), failed.end());
    return loaded;
  }

 private:
  std::vector<bpf_program*> Copies(const sensor_bpf& sensor, const Hook& hook) const {
    std::vector<bpf_program*> copies(hook.spares == Spares::kNone ? 1 : copies_);
    for (size_t copy = 0; copy < copies.size(); ++copy) {
      copies[copy] = bpf_object__find_program_by_name(
          sensor.obj, absl::StrCat(hook.program, "_", copy).c_str());
    }
    return copies;
  }

  void Configure(sensor_bpf& sensor) const {
    const CaptureLimits& limits = options_.limits;
    const SensorVariables variables = VariablesOf(sensor);
    variables.scope_kind = options_.scope;
    variables.scope_cgroup_id = cgroup_id_;
    variables.full_confinement = options_.full_confinement;
    variables.ring_size = std::bit_ceil(std::max<uint64_t>(limits.ring_bytes, getpagesize()));
    variables.argv_limit = limits.argv_bytes;
    variables.environment_limit = limits.environment_bytes;
    variables.path_limit = limits.path_bytes;
    variables.protects = options_.protects;
    if (options_.protects) {
      bpf_map__set_max_entries(
          sensor.maps.protections,
          kPidLimit * sizeof(uint16_t) / bpf_map__value_size(sensor.maps.protections));
    }
    bpf_map__set_max_entries(sensor.maps.ring, variables.ring_size);
    bpf_map__set_max_entries(sensor.maps.scratch_buffers,
                             bpf_map__max_entries(sensor.maps.scratch_buffers) * copies_);
  }

  const CaptureOptions& options_;
  uint64_t cgroup_id_;
  int copies_;
};

HookList HooksOf(HookPath path, bool with_shared, bool protects) {
  HookList hooks;
  for (const Hook& hook : kHooks) {
    if (hook.protects && !protects) continue;
    if (hook.path == path || (with_shared && hook.path == HookPath::kBest)) hooks.push_back(&hook);
  }
  return hooks;
}

}  // namespace

bool HasCapability(int capability) {
  const std::shared_ptr<std::remove_pointer_t<cap_t>> own(cap_get_proc(), cap_free);
  cap_flag_value_t value = CAP_CLEAR;
  return own && cap_get_flag(own.get(), capability, CAP_EFFECTIVE, &value) == 0 && value == CAP_SET;
}

absl::Status CheckBpfPrivilege() {
  if (!HasCapability(CAP_SYS_ADMIN) && !(HasCapability(CAP_BPF) && HasCapability(CAP_PERFMON))) {
    return absl::PermissionDeniedError(
        "no privilege to load BPF programs; run as root (sudo picket ...), or with CAP_BPF and "
        "CAP_PERFMON");
  }
  if (!InHostUserNamespace()) {
    return absl::PermissionDeniedError(
        "picket is in a user namespace, whose capabilities don't count for BPF; run it in the "
        "host's, not in a rootless container");
  }
  return absl::OkStatus();
}

absl::Status CheckKernelBtf() {
  if (access(kKernelBtf, R_OK) != 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this kernel gives no BTF (", kKernelBtf,
        " is missing); use one built with CONFIG_DEBUG_INFO_BTF=y, and in a container mount /sys"));
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> CgroupId(const std::string& folder) {
  struct statfs filesystem;
  struct stat status;
  if (statfs(folder.c_str(), &filesystem) != 0 || stat(folder.c_str(), &status) != 0) {
    return SystemError("cgroup ", folder);
  }
  if (filesystem.f_type != CGROUP2_SUPER_MAGIC || !S_ISDIR(status.st_mode)) {
    return Invalid(folder,
                   " is not a cgroup v2 folder; give one such as /sys/fs/cgroup/system.slice");
  }
  return status.st_ino;
}

absl::StatusOr<LoadedSensor> LoadSensor(const CaptureOptions& options) {
  RETURN_IF_ERROR(CheckBpfPrivilege());
  RETURN_IF_ERROR(CheckKernelBtf());
  libbpf_set_print(KeepLibbpfMessage);
  uint64_t cgroup_id = 0;
  if (options.scope == kScopeCgroup) {
    ASSIGN_OR_RETURN(cgroup_id, CgroupId(options.cgroup));
  }

  const Loader loader(options, cgroup_id, KernelPreemptsTracepoints() ? kHookCopies : 1);
  HookPath path = HookPath::kTracepoint;
  if (options.hooks == HookPath::kFexit && NeedsBasicPrograms()) {
    return absl::FailedPreconditionError(
        "the fexit hook path needs what came with Linux 5.13; use --hooks tracepoint, or leave the "
        "choice to picket");
  }
  if (options.hooks != HookPath::kTracepoint && !NeedsBasicPrograms()) {
    // One small hook tells whether the kernel allows fexit at all.
    const Loader trial(options, cgroup_id, 1);
    absl::Status fexit = trial.Attach({&kHooks[kHookSocketConnect]}).status();
    if (fexit.ok()) {
      if (auto all = loader.Attach(HooksOf(HookPath::kFexit, true, options.protects)); all.ok()) {
        all->path = HookPath::kFexit;
        return all;
      }
      fexit = trial.Attach(HooksOf(HookPath::kFexit, false, false)).status();
    }
    if (fexit.ok()) path = HookPath::kFexit;
    if (!fexit.ok() && options.hooks == HookPath::kFexit) {
      return absl::FailedPreconditionError(
          absl::StrCat("the fexit hook path: ", fexit.message(),
                       "; use --hooks tracepoint, or leave the choice to picket"));
    }
  }
  ASSIGN_OR_RETURN(LoadedSensor loaded,
                   loader.AttachWhatWorks(HooksOf(path, true, options.protects)));
  loaded.path = path;
  return loaded;
}

}  // namespace picket

#include "capture/capture.h"

#include <bpf/bpf.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/file.h"
#include "base/status.h"
#include "capture/file_filter.h"
#include "capture/loader.h"
#include "sensor.skel.h"

namespace picket {
namespace {

constexpr absl::string_view kHookPathNames[] = {"auto", "tracepoint", "fexit"};
constexpr const char* kRecordNames[kRecordTypes] = {"fork",    "exec",    "exit",  "open",
                                                    "environ", "connect", "chunk", "forker"};
constexpr int kRecordsPerDrain = 4096;
constexpr int kMaxMarkingPasses = 8;

}  // namespace

absl::string_view HookPathName(HookPath path) { return kHookPathNames[static_cast<int>(path)]; }

absl::StatusOr<HookPath> ParseHookPath(absl::string_view name) {
  const auto* found = std::ranges::find(kHookPathNames, name);
  if (found == std::end(kHookPathNames)) {
    return Invalid("unknown hook path `", name, "`; use auto, tracepoint or fexit");
  }
  return static_cast<HookPath>(found - kHookPathNames);
}

absl::StatusOr<std::unique_ptr<Capture>> Capture::Start(const CaptureOptions& options) {
  ASSIGN_OR_RETURN(LoadedSensor loaded, LoadSensor(options));
  std::unique_ptr<Capture> capture(new Capture);
  capture->sensor_ = std::move(loaded.sensor);
  capture->hook_path_ = loaded.path;
  capture->hooks_ = std::move(loaded.hooks);
  capture->ring_.reset(
      ring_buffer__new(bpf_map__fd(capture->sensor_->maps.ring), OnRecord, capture.get(), nullptr),
      ring_buffer__free);
  if (!capture->ring_) return SystemError("cannot map the BPF ring");
  return capture;
}

Capture::~Capture() = default;

absl::Status Capture::WatchTree(int pid, bool unfiltered) {
  auto& shared = *sensor_->bss;
  shared.root_marks = kMarkInTree | (unfiltered ? kMarkUnfiltered : 0);
  shared.root_pid = pid;
  // A process may fork just before it is marked, so passes repeat until one finds nothing new.
  absl::StatusOr<std::vector<TaskRecord>> processes;
  for (int pass = 0; pass < kMaxMarkingPasses; ++pass) {
    shared.newly_marked = 0;
    processes = ListProcesses();
    if (!processes.ok() || shared.newly_marked == 0) break;
  }
  shared.root_pid = 0;
  RETURN_IF_ERROR(processes.status());
  if (processes->empty())
    return Invalid("no running process has the pid ", pid, "; check it with ps");
  return absl::OkStatus();
}

bool Capture::FollowCgroup(const std::string& folder) {
  const absl::StatusOr<uint64_t> id = CgroupId(folder);
  return id.ok() && std::atomic_ref(sensor_->bss->scope_cgroup_id).exchange(*id) != *id;
}

absl::StatusOr<std::vector<TaskRecord>> Capture::ListProcesses() {
  const Descriptor iterator(bpf_iter_create(bpf_link__fd(sensor_->links.list_processes)));
  if (!iterator.valid()) return SystemError("cannot list the processes in scope");
  ASSIGN_OR_RETURN(const std::string bytes, ReadUpTo(iterator.get(), SIZE_MAX));
  std::vector<TaskRecord> processes(bytes.size() / sizeof(TaskRecord));
  std::copy_n(bytes.data(), processes.size() * sizeof(TaskRecord),
              reinterpret_cast<char*>(processes.data()));
  std::ranges::sort(processes, {}, [](const TaskRecord& p) { return p.head.self.start; });
  return processes;
}

void Capture::SetInterest(const Interest& interest) {
  const FileFilter wanted = BuildFileFilter(interest);
  FileFilter& filter = sensor_->bss->filter;
  std::atomic_ref(filter.pass_all) = kAccessRead | kAccessWrite | kAccessCreate;
  std::ranges::copy(wanted.slots, filter.slots);
  filter.by_name = wanted.by_name;
  filter.by_suffix = wanted.by_suffix;
  filter.connects = wanted.connects;
  std::atomic_ref(filter.pass_all) = wanted.pass_all;
}

void Capture::Unfilter(const ProcessRef& process) {
  std::atomic_ref(sensor_->bss->marks[process.tgid % kPidLimit]) |= kMarkUnfiltered;
}

int Capture::descriptor() const { return bpf_map__fd(sensor_->maps.ring); }

int Capture::OnRecord(void* self, void* data, size_t size) {
  auto& capture = *static_cast<Capture*>(self);
  if (!capture.decoder_.Decode({static_cast<char*>(data), size}, *capture.handler_))
    ++capture.malformed_;
  return --capture.drain_budget_ > 0 ? 0 : -EAGAIN;
}

bool Capture::Drain(RecordHandler& handler) {
  handler_ = &handler;
  drain_budget_ = kRecordsPerDrain;
  return ring_buffer__consume(ring_.get()) >= 0;
}

std::map<std::string, int64_t> Capture::Losses() const {
  std::map<std::string, int64_t> losses = {{"malformed", malformed_}};
  for (int type = 0; type < kRecordTypes; ++type) {
    losses[kRecordNames[type]] = std::atomic_ref(sensor_->bss->lost[type]).load();
  }
  // A preemptible kernel skips a program while the same one is paused on that CPU.
  bpf_program* program = nullptr;
  bpf_object__for_each_program(program, sensor_->obj) {
    bpf_prog_info info{};
    uint32_t size = sizeof info;
    if (bpf_program__autoload(program) &&
        bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size) == 0) {
      losses["skipped_hook"] += static_cast<int64_t>(info.recursion_misses);
    }
  }
  std::erase_if(losses, [](const auto& loss) { return loss.second == 0; });
  return losses;
}

}  // namespace picket

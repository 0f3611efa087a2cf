#include "capture/capture.h"

#include <bpf/bpf.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/file.h"
#include "base/host.h"
#include "base/status.h"
#include "capture/file_filter.h"
#include "capture/hooks.h"
#include "capture/loader.h"
#include "sensor.skel.h"

namespace picket {
namespace {

constexpr absl::string_view kHookPathNames[] = {"auto", "tracepoint", "fexit"};
constexpr const char* kRecordNames[kRecordTypes] = {"fork",    "exec",    "exit",   "open",
                                                    "environ", "connect", "chunk",  "forker",
                                                    "flood",   "change",  "memory", "dns"};
constexpr uint64_t kDrainNanoseconds = 20'000'000;
constexpr uint64_t kSkipCheckNanoseconds = 10'000'000;
constexpr int kMaxMarkingPasses = 8;

// A needless store would take the cache line from every CPU that runs a hook.
void Publish(uint64_t value, __u64& shared) {
  if (shared != value) std::atomic_ref(shared).store(value, std::memory_order_relaxed);
}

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
  std::unique_ptr<Capture> capture(new Capture(std::move(loaded), options));
  ASSIGN_OR_RETURN(capture->marks_, MapPidTable(capture->sensor_->maps.marks));
  ASSIGN_OR_RETURN(capture->project_ids_, MapPidTable(capture->sensor_->maps.project_ids));
  capture->ring_.reset(
      ring_buffer__new(bpf_map__fd(capture->sensor_->maps.ring), OnRecord, capture.get(), nullptr),
      ring_buffer__free);
  if (!capture->ring_) return SystemError("cannot map the BPF ring");
  return capture;
}

Capture::Capture(LoadedSensor loaded, const CaptureOptions& options)
    : sensor_(std::move(loaded.sensor)),
      shared_(VariablesOf(*sensor_)),
      hook_path_(loaded.path),
      hooks_(std::move(loaded.hooks)),
      copies_(std::move(loaded.copies)),
      decoder_(options.limits.argv_bytes + options.limits.environment_bytes),
      floods_(bpf_map__fd(sensor_->maps.floods)),
      backlog_limit_(shared_.ring_size, options.max_delay),
      batcher_(shared_.batching),
      projects_(shared_.projects) {
  shared_.backlog_limit = backlog_limit_.bytes();
  if (options.protects) protection_ = std::make_unique<KernelProtection>(sensor_);
}

Capture::~Capture() = default;

void Capture::DetachReadGuard() {
  const auto hook = std::ranges::find(hooks_, kHooks[kHookSyscallEnter].place, &HookStatus::name);
  copies_.erase(copies_.begin() + (hook - hooks_.begin()));
  hooks_.erase(hook);
  bpf_link__destroy(std::exchange(sensor_->links.on_syscall_enter_0, nullptr));
}

absl::Status Capture::WatchTree(int pid, bool unfiltered) {
  shared_.root_marks = kMarkInTree | (unfiltered ? kMarkUnfiltered : 0);
  shared_.root_pid = pid;
  // A process may fork just before it is marked, so passes repeat until one finds nothing new.
  absl::StatusOr<std::vector<TaskRecord>> processes;
  for (int pass = 0; pass < kMaxMarkingPasses; ++pass) {
    shared_.newly_marked = 0;
    processes = ListProcesses();
    if (!processes.ok() || shared_.newly_marked == 0) break;
  }
  shared_.root_pid = 0;
  RETURN_IF_ERROR(processes.status());
  if (processes->empty())
    return Invalid("no running process has the pid ", pid, "; check it with ps");
  return absl::OkStatus();
}

bool Capture::FollowCgroup(const std::string& folder) {
  const absl::StatusOr<uint64_t> id = CgroupId(folder);
  return id.ok() && std::atomic_ref(shared_.scope_cgroup_id).exchange(*id) != *id;
}

absl::StatusOr<std::vector<TaskRecord>> Capture::ListProcesses() {
  const Descriptor iterator(bpf_iter_create(bpf_link__fd(sensor_->links.list_processes_0)));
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
  FileFilter& filter = shared_.filter;
  std::atomic_ref(filter.pass_all) = kAccessAny;
  std::ranges::copy(wanted.slots, filter.slots);
  filter.by_name = wanted.by_name;
  filter.by_suffix = wanted.by_suffix;
  shared_.keeps_history = interest.stories;
  filter.connects = wanted.connects;
  filter.dns_queries = wanted.dns_queries;
  filter.process_accesses = wanted.process_accesses;
  std::atomic_ref(filter.pass_all) = wanted.pass_all;
}

void Capture::Unfilter(const ProcessRef& process) {
  std::atomic_ref(marks_[process.tgid % kPidLimit]).fetch_or(kMarkUnfiltered);
}

void Capture::MarkAgent(const ProcessRef& process) {
  std::atomic_ref(marks_[process.tgid % kPidLimit]).fetch_or(kMarkAgent);
}

void Capture::SetProject(const ProcessRef& process, const std::shared_ptr<const void>& agent,
                         absl::string_view folder) {
  std::atomic_ref(project_ids_[process.tgid % kPidLimit])
      .store(agent ? projects_.IdOf(agent, folder) : uint8_t{kNoAgent});
}

int Capture::descriptor() const { return bpf_map__fd(sensor_->maps.ring); }

int Capture::OnRecord(void* self, void* data, size_t size) {
  auto& capture = *static_cast<Capture*>(self);
  const uint64_t now = NanosecondsSinceBoot();
  capture.Handle({static_cast<char*>(data), size}, now);
  return now < capture.drain_deadline_ ? 0 : -EAGAIN;
}

void Capture::Handle(absl::string_view record, uint64_t now) {
  backlog_limit_.OnRecord(record.size(), now);
  Publish(backlog_limit_.bytes(), shared_.backlog_limit);

  RecordHead head{};
  record.copy(reinterpret_cast<char*>(&head), sizeof head);
  for (int level = 0; level < std::min<int>(head.charge.levels, kAccountLevels); ++level) {
    for (int row = 0; row < kAccountRows; ++row) {
      Account& account = shared_.accounts[row][AccountColumn(&head.charge, level, row)];
      std::atomic_ref(account.bytes) -= record.size();
    }
  }
  if (head.type == kRecordFlood) {
    floods_.OnAnnounced(head, now, *handler_);
  } else if (!decoder_.Decode(record, *handler_)) {
    ++malformed_;
  }
}

bool Capture::Drain(RecordHandler& handler) {
  const uint64_t now = NanosecondsSinceBoot();
  if (now >= next_skip_check_) {
    next_skip_check_ = now + kSkipCheckNanoseconds;
    for (HookCopies& hook : copies_) hook.AttachSparesIfSkipped();
  }
  floods_.ReportEnded(now, handler);
  handler_ = &handler;
  drain_deadline_ = now + kDrainNanoseconds;
  if (ring_buffer__consume(ring_.get()) < 0) return false;
  batcher_.OnDrained(now);
  backlog_limit_.OnRingEmpty();
  Publish(backlog_limit_.bytes(), shared_.backlog_limit);
  return true;
}

std::map<std::string, int64_t> Capture::Losses() const {
  std::map<std::string, int64_t> losses = {{"malformed", malformed_}};
  for (int type = 0; type < kRecordTypes; ++type) {
    losses[kRecordNames[type]] = std::atomic_ref(shared_.lost[type]).load();
  }
  for (const HookCopies& hook : copies_) losses["skipped_hook"] += hook.Skipped();
  std::erase_if(losses, [](const auto& loss) { return loss.second == 0; });
  return losses;
}

}  // namespace picket

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/units.h"
#include "capture/backlog_limit.h"
#include "capture/decoder.h"
#include "capture/exec_batcher.h"
#include "capture/flood_reporter.h"
#include "capture/hook_copies.h"
#include "capture/kernel_protection.h"
#include "capture/project_table.h"
#include "capture/records.h"
#include "capture/sensor_object.h"
#include "schema/interest.h"

struct ring_buffer;
struct sensor_bpf;  // NOLINT(readability-identifier-naming): bpftool names it.

namespace picket {

struct LoadedSensor;

enum class HookPath { kBest, kTracepoint, kFexit };

absl::string_view HookPathName(HookPath path);
absl::StatusOr<HookPath> ParseHookPath(absl::string_view name);

struct CaptureLimits {
  uint64_t ring_bytes = 8 * kMiB;  // Rounded up to a power of two, and to a page.
  uint64_t argv_bytes = 1 * kMiB;
  uint64_t environment_bytes = 256 * kKiB;
  uint64_t path_bytes = kMaxPath;

  bool operator==(const CaptureLimits&) const = default;
};

struct CaptureOptions {
  ScopeKind scope = kScopeTree;
  std::string cgroup;  // For kScopeCgroup: its folder.
  HookPath hooks = HookPath::kBest;
  CaptureLimits limits;
  // Records also tell which procfs a process has, and how a parent is confined when it forks.
  bool full_confinement = false;
  bool protects = false;  // Loads what holds programs and guards processes.
  // A flood is cut once the records that wait would take this long to handle.
  absl::Duration max_delay = absl::Milliseconds(500);
};

struct HookStatus {
  std::string name;   // The kernel's name for the place.
  std::string sees;   // What is missed without it.
  std::string error;  // Empty if it is attached.
  uint32_t verified_instructions = 0;
};

// The loaded BPF programs and their ring. Nothing is pinned, so they end with this object or with
// the process. Not thread-safe.
class Capture {
 public:
  // Loads and attaches. A hook that fails is named in hooks() while the others run, unless it is
  // one that the scope depends on. No record comes before the first ListProcesses() or WatchTree().
  static absl::StatusOr<std::unique_ptr<Capture>> Start(const CaptureOptions& options);
  ~Capture();

  // For kScopeTree: brings `pid` and its descendants into scope.
  absl::Status WatchTree(int pid, bool unfiltered);
  // For kScopeCgroup: if `folder` was removed and made again, as when systemd restarts a unit,
  // moves the scope to the new cgroup and gives true.
  bool FollowCgroup(const std::string& folder);
  // The live processes in scope, the oldest first. In a tree, a descendant whose fork was missed
  // comes into scope.
  absl::StatusOr<std::vector<TaskRecord>> ListProcesses();

  // Takes effect without a moment in which an open wanted both before and after is dropped.
  void SetInterest(const Interest& interest);
  // Turns the file filter off for this process and those that it forks from now on.
  void Unfilter(const ProcessRef& process);
  // Each child that this process forks from now on gets a share of the ring for itself and its
  // descendants. Not for an agent that a tool started: that tool could multiply its share.
  void MarkAgent(const ProcessRef& process);
  // Where the agent of this process, and of those that it forks from now on, works. `agent` is null
  // if it has none. Until this is called, the kernel takes every path to be outside the project.
  void SetProject(const ProcessRef& process, const std::shared_ptr<const void>& agent,
                  absl::string_view folder);

  // Readable when records wait. It isn't so at once for those that no rule can match, nor for the
  // execs that batcher() holds back.
  int descriptor() const;
  ExecBatcher& batcher() { return batcher_; }
  // Hands over waiting records. False if it stopped early, so that a flood can't starve the caller.
  bool Drain(RecordHandler& handler);

  // Totals by kind of record, of those that are not zero.
  std::map<std::string, int64_t> Losses() const;

  // Null unless the options asked for it.
  KernelProtection* protection() { return protection_.get(); }
  // Once the kernel refuses a tool's reads, no system call need pay for the hook that ends them.
  void DetachReadGuard();

  HookPath hook_path() const { return hook_path_; }
  const std::vector<HookStatus>& hooks() const { return hooks_; }

 private:
  Capture(LoadedSensor loaded, const CaptureOptions& options);
  static int OnRecord(void* self, void* data, size_t size);
  void Handle(absl::string_view record, uint64_t now);

  std::shared_ptr<sensor_bpf> sensor_;
  std::shared_ptr<ring_buffer> ring_;
  SensorVariables shared_;
  PidTable marks_;
  PidTable project_ids_;
  HookPath hook_path_;
  std::vector<HookStatus> hooks_;
  std::vector<HookCopies> copies_;
  uint64_t next_skip_check_ = 0;
  Decoder decoder_;
  FloodReporter floods_;
  BacklogLimit backlog_limit_;
  ExecBatcher batcher_;
  ProjectTable projects_;
  std::unique_ptr<KernelProtection> protection_;
  RecordHandler* handler_ = nullptr;
  uint64_t drain_deadline_ = 0;
  int64_t malformed_ = 0;
};

}  // namespace picket

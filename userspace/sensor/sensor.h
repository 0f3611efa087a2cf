#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "capture/capture.h"
#include "config/config.h"
#include "process/tracker.h"
#include "protect/protector.h"
#include "sensor/child.h"

namespace picket {

struct SensorOptions {
  std::optional<RootAgent> root_agent;
  Interest interest;             // Of the rules. What the profiles need is added.
  bool kernel_filter = true;     // False delivers every open and connection in scope.
  bool unfilter_agents = false;  // The same, in agents' trees.
  bool keeps_history = false;
  // Ctrl-C reaches the command too. If it lives on, as a prompt does, `run` goes on watching it.
  bool stop_on_interrupt = false;
  EventOptions events;
  std::function<void(const Process&, bool execd)> on_change;  // See TrackerOptions.
};

// A watched scope: its command, the hooks, the process tree, and the signals that end the watch.
// Not thread-safe.
class Sensor {
 public:
  enum class Wake { kGoOn, kHangup, kEnd };

  // Loads the hooks, then gives up privileges. Call it before any thread starts. Nothing is watched
  // yet, and the command has not run. `meanwhile` runs while the kernel checks the hooks, and its
  // error comes first.
  static absl::StatusOr<std::unique_ptr<Sensor>> Open(
      const Config& config, const std::function<absl::Status()>& meanwhile = absl::OkStatus);

  // Learns the running processes, and starts the command. Events come from Watch().
  absl::Status Begin(SensorOptions options, Policy policy);

  // For Begin() and Reconfigure(). It may be called on another thread.
  absl::StatusOr<Policy> CompilePolicy(const Config& config, const RuleSet& rules) const;

  // Waits up to `longest` for records, and turns them into events. After kEnd all that happened in
  // scope has been handed over.
  Wake Watch(absl::Duration longest);

  // Ends the watch as SIGTERM would. Go on calling Watch() until it gives kEnd.
  void RequestStop() { OnStopSignal(SIGTERM); }

  void Reconfigure(Knowledge knowledge, Interest interest, Policy policy);

  // Whether the last Watch() left no record waiting.
  bool caught_up() const { return !records_wait_ && tracker_->idle(); }

  // The command's, or 0 for another scope.
  int exit_status() const { return exit_status_; }

  // Records that the kernel could not deliver, by kind. Fresh to a second, and final after kEnd.
  const std::map<std::string, int64_t>& losses() const { return losses_; }
  const std::set<std::string>& agents_seen() const { return agents_seen_; }

  const Scope& scope() const { return config_.scope; }
  const Capture& capture() const { return *capture_; }
  const Tracker& tracker() const { return *tracker_; }  // After Begin().
  ProtectionStatus protection() const { return protector_.Status(); }
  const Vault& vault() const { return redactor_.vault(); }
  Redactor& redactor() { return redactor_; }
  const FingerprintKey& key() const { return *key_; }

 private:
  using Clock = std::chrono::steady_clock;

  explicit Sensor(const Config& config) : config_(config), redactor_(config.knowledge.catalogue) {}

  absl::Status TakeCapture(absl::StatusOr<std::unique_ptr<Capture>> started);
  absl::Status LearnRunningProcesses();
  void ApplyInterest();
  void OnChange(const Process& process, bool execd);
  void NoteProgram(const Process& process);
  void AwaitLookups(absl::Duration longest);
  void DrainUpToNow();
  void FollowCgroup();
  void Resync();
  void Upkeep();
  bool ReadSignals();
  void OnStopSignal(int signal);
  bool HasEnded();

  Config config_;
  SensorOptions options_;
  Redactor redactor_;
  std::optional<FingerprintKey> key_;
  std::unique_ptr<Child> child_;
  std::unique_ptr<Capture> capture_;
  Protector protector_;
  std::unique_ptr<Tracker> tracker_;
  Descriptor signals_;

  std::map<std::string, int64_t> losses_;
  std::set<std::string> agents_seen_;
  bool records_wait_ = false;
  bool child_changed_ = false;
  Deadline next_resume_;
  Clock::time_point next_upkeep_;
  Clock::time_point next_resync_;
  Clock::time_point next_cgroup_check_;
  Clock::time_point stop_at_ = Clock::time_point::max();
  int exit_status_ = 0;
};

}  // namespace picket

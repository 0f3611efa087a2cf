#pragma once

#include <functional>

#include "capture/capture.h"
#include "process/held_records.h"
#include "process/inspect/procfs.h"
#include "process/lookup_stage.h"

namespace picket {

struct TrackerOptions {
  Knowledge knowledge;
  TrackerLimits limits;
  CaptureLimits capture_limits;  // For what is read from /proc.
  EventOptions events;
  // Gets a process when it has exec'd, or has been found running or to be an agent, while the tree
  // is as it was then. Its event, if any, comes later. May be empty.
  std::function<void(const Process&, bool execd)> on_change;
};

// Keeps the tree from the kernel's records, recognises agents, and has events made. No call waits
// for a disk or /proc. Not thread-safe. `redactor` must outlive it.
class Tracker : public RecordHandler {
 public:
  Tracker(TrackerOptions options, Redactor& redactor, FingerprintKey key);

  // Call first, for a scope with a root. `is_ours` says that it is still a copy of the sensor.
  void AdoptRoot(const TaskRecord& root, bool is_ours, std::optional<RootAgent> agent);
  // Squares the tree with `live`, the kernel's list at the time `listed_at`: adds the processes
  // that are older than the sensor or whose records were lost, and drops those whose exit was.
  // Records from before that time must have been handled.
  void Reconcile(const std::vector<TaskRecord>& live, uint64_t listed_at);
  // New profiles apply to running processes too.
  void SetKnowledge(Knowledge knowledge);
  // Shows every process to the enforcer again, as after a change of its policy.
  void PlaceAll();
  void SyncClock() { stage_.SyncClock(); }

  void OnFork(const TaskRecord& child) override;
  void OnForker(const TaskRecord& parent) override;
  void OnExec(const Exec& exec) override;
  void OnExit(const RecordHead& head) override;
  void OnOpen(const Open& open) override;
  void OnConnect(const Connect& connect) override;
  void OnChange(const FileChange& change) override;
  void OnMemoryAccess(const MemoryRecord& access) override;
  void OnDnsQuestion(const Connect& server, const DnsQuestion& question) override;
  void OnDnsAnswer(const Connect& server, const DnsAnswer& answer) override;
  void OnFlood(const RecordHead& flooder, uint64_t dropped) override;

  // Goes on with what waited for lookups. Call it when descriptor() is readable, and by the
  // deadline that it gives.
  Deadline Resume();
  int descriptor() const { return pool_.descriptor(); }
  bool idle() const { return held_.empty() && stage_.idle(); }
  // Judges the wrappers that never came to their command. Call it every second or so.
  void JudgeStuckWrappers(bool at_end);

  const ProcessTree& tree() const { return tree_; }
  const FingerprintKey& key() const { return images_.reducer().key(); }
  uint64_t latest_record_time() const { return latest_record_time_; }
  const std::map<std::string, int64_t>& script_counts() const { return stage_.script_counts(); }
  size_t bytes() const { return tree_.bytes() + *images_.account(); }
  int64_t evictions() const { return evictions_; }

 private:
  Process& Known(const RecordHead& head, const Confinement* confinement);
  Process* UpToDate(const RecordHead& head);
  void SetImage(Process& process, uint64_t exec_id, const Exec& exec, bool has_event);
  // Whether the process's records must first wait for its container's names. `then` comes before
  // them.
  bool AwaitContainer(const ProcessRef& process, uint32_t uid, const Exec& exec,
                      std::function<void()> then);
  void Place(Process& process);
  void NoteRead(Process& process, absl::string_view path);
  void KeepToBudget(const RecordHead& head);

  // In adoption.cc: what needs /proc, or a main script.
  void ReconcileTask(const TaskRecord& task);
  void Adopt(Process& process, uint64_t exec_id, bool forget_if_gone = false);
  void FinishAdoption(const ProcessRef& ref, uint64_t exec_id,
                      const std::shared_ptr<OwnedExec>& running);
  void RecogniseRunning(Process& process, Profiles::Found by_import = nullptr);
  void RecogniseAgain(const RecordHead& head);
  void NoteRecognised(Process& process);

  TrackerOptions options_;
  Redactor& redactor_;
  ImageMaker images_;
  ProcessTree tree_;
  LookupPool pool_;
  LookupStage stage_;
  HeldRecords held_;
  std::optional<ProcessRef> root_;
  // A listing can catch a process in mid-exec, before the record of that exec. The adoption is then
  // undone, or the record would count as a second exec and the tool run would have no entry.
  absl::flat_hash_map<uint32_t, Process> before_adoption_;
  // Shells with secrets whose text the model may have written, until their run's entry is seen.
  std::vector<std::pair<RecordHead, Process>> wrappers_;
  uint64_t latest_record_time_ = 0;
  int64_t evictions_ = 0;
};

}  // namespace picket

// The tracker's work on processes whose start it didn't see.
#include <algorithm>

#include "base/text.h"
#include "process/inspect/procfs.h"
#include "process/tracker.h"

namespace picket {
namespace {

constexpr size_t kMaxMemoryMapBytes = 1 * kMiB;
// At a start, thousands of processes wait for their turn.
constexpr absl::Duration kAdoptionPatience = absl::Seconds(30);

FlowId FlowOf(const ProcessRef& process) { return absl::HashOf(process.start, process.tgid, 0); }

}  // namespace

void Tracker::AdoptRoot(const TaskRecord& root, bool is_ours, std::optional<RootAgent> agent) {
  Process& process = tree_.Fork(root, nullptr);
  root_ = process.ref;
  process.exec_id = root.head.exec_id;
  if (agent) tree_.MakeRootAgent(process, *std::move(agent));
  is_ours ? Place(process) : Adopt(process, root.head.exec_id);
}

void Tracker::Reconcile(const std::vector<TaskRecord>& live, uint64_t listed_at) {
  before_adoption_.clear();
  absl::flat_hash_set<uint32_t> listed;
  for (const TaskRecord& task : live) {
    listed.insert(task.head.self.tgid);
    ReconcileTask(task);
  }
  std::vector<ProcessRef> gone;
  for (const auto& [tgid, process] : tree_.processes()) {
    if (process.ref.start < listed_at && process.ref.pid != 0 && !listed.contains(tgid))
      gone.push_back(process.ref);
  }
  for (const ProcessRef& ref : gone) OnExit({.self = ref});
}

void Tracker::ReconcileTask(const TaskRecord& task) {
  if (held_.Holds(task.head)) return held_.Add(task.head, 0, [this, task] { ReconcileTask(task); });
  Process* known = tree_.Find(task.head.self);
  const Process* parent = tree_.Find(task.head.parent);
  const bool lineage_found =
      known != nullptr && known->lineage_lost && parent != nullptr && !parent->lineage_lost;
  if (known == nullptr || lineage_found) {
    Process& process = parent != nullptr || !root_ ? tree_.Fork(task, parent)
                                                   : Known(task.head, &task.confinement);
    // A fork has its parent's exec id, but so may a child whose parent has exec'd since.
    Adopt(process, task.head.exec_id, /*forget_if_gone=*/true);
  } else if (known->exec_id < task.head.exec_id) {
    known->confinement = task.confinement;
    Adopt(*known, task.head.exec_id);
  } else if (known->exec_id == task.head.exec_id) {
    known->confinement.protection = task.confinement.protection;
    Place(*known);
  }
}

// Learns from /proc what an exec record would have told. It gives no event.
void Tracker::Adopt(Process& adoptee, uint64_t exec_id, bool forget_if_gone) {
  const auto lookup = pool_.Submit(
      FlowOf(adoptee.ref),
      [ref = adoptee.ref, limits = options_.capture_limits] {
        return ReadRunningProcess(ref, limits);
      },
      kAdoptionPatience);
  held_.Begin(adoptee.ref, lookup, [this, lookup, ref = adoptee.ref, exec_id, forget_if_gone] {
    const std::optional<std::shared_ptr<OwnedExec>> running = lookup->Take();
    if (forget_if_gone && running == nullptr) return tree_.Remove(ref);
    FinishAdoption(ref, exec_id, running.value_or(nullptr));
  });
}

void Tracker::FinishAdoption(const ProcessRef& ref, uint64_t exec_id,
                             const std::shared_ptr<OwnedExec>& running) {
  Process* process = tree_.Find(ref);
  if (process == nullptr) return;
  const Exec exec = running ? running->exec() : Exec{};
  const bool is_plain_fork = process->exec_id == exec_id && !exec.exe.bytes.empty() &&
                             exec.exe.bytes == process->image->exe;
  if (!is_plain_fork) {
    if (AwaitContainer(ref, process->confinement.uid, exec,
                       [=, this] { FinishAdoption(ref, exec_id, running); }))
      return;
    if (process->role == Role::kWorker || process->awaits_entry)
      before_adoption_[ref.tgid] = *process;
    SetImage(*process, exec_id, exec, /*has_event=*/false);
    NoteRecognised(*process);
    RecogniseRunning(*process);
  }
  Place(*process);
  KeepToBudget({.time = latest_record_time_});
}

// By the traces of its imports; or, given the profile of a package that it has just loaded, unless
// its main script rules that out.
void Tracker::RecogniseRunning(Process& candidate, Profiles::Found by_import) {
  if (!ProcessTree::MayTakeProfile(candidate) || !MayBeAgentByImport(*candidate.image)) return;
  if (by_import && (by_import->not_importing.empty() || candidate.image->script_path.empty())) {
    tree_.ApplyProfile(candidate, std::move(by_import));
    Place(candidate);
    if (options_.on_change) options_.on_change(candidate, false);
    return;
  }
  if (by_import && std::exchange(candidate.script_was_asked, true)) return;
  const auto lookup = pool_.Submit(
      FlowOf(candidate.ref),
      [viewpoint = ViewpointOf(tree_, candidate), path = candidate.image->raw_script_path,
       limit = options_.limits.script_bytes] {
        const std::optional<ProcFolder> folder = ProcFolder::Open(viewpoint.sharing_root.front());
        std::string maps = folder ? folder->Read("maps", kMaxMemoryMapBytes) : "";
        return std::pair(std::move(maps),
                         path.empty() ? "" : ReadScript(ProcessView(viewpoint), path, limit).text);
      },
      kAdoptionPatience);
  held_.Begin(candidate.ref, lookup, [this, lookup, ref = candidate.ref, by_import] {
    const auto [maps, script] = lookup->Take().value_or(std::pair<std::string, std::string>());
    Process* process = tree_.Find(ref);
    if (process == nullptr) return;
    auto profile = by_import ? by_import : tree_.profiles().ByTraces(*process->image, maps, script);
    if (!profile || ScriptRulesOut(*profile, *process->image, script)) return;
    tree_.ApplyProfile(*process, std::move(profile));
    NoteRecognised(*process);
  });
}

// After new profiles came. Parents come first, so a new agent's children find it in place.
void Tracker::RecogniseAgain(const RecordHead& head) {
  if (held_.Holds(head)) return held_.Add(head, 0, [this, head] { RecogniseAgain(head); });
  Process* process = tree_.Find(head.self);
  if (process == nullptr || !ProcessTree::MayTakeProfile(*process)) return;
  const Process* parent = tree_.Find(head.parent);
  if (!process->agent && parent != nullptr && parent->agent)
    tree_.AdoptIntoAgent(*process, *parent);
  tree_.Recognise(*process);
  NoteRecognised(*process);
  RecogniseRunning(*process);
}

void Tracker::NoteRecognised(Process& process) {
  if (!process.agent) return;
  Place(process);
  // It is likely past its start. Its package is out of sight, but likely under one of these.
  if (process.role == Role::kAgent) process.agent->has_connected = true;
  const Image& image = *process.image;
  for (const absl::string_view path :
       {View(image.raw_script_path), image.argv.empty() ? "" : image.argv[0], View(image.exe)})
    stage_.FindVersion(process, path, "/bin/");
  if (options_.on_change) options_.on_change(process, false);
}

}  // namespace picket

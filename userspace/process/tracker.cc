#include "process/tracker.h"

#include <algorithm>

#include "base/host.h"
#include "process/endpoints.h"
#include "process/roles.h"

namespace picket {
namespace {

constexpr size_t kHeldRecordBytes = 512;  // Apart from its texts.
// Far longer than a shell takes to load its snapshot.
constexpr uint64_t kLongestWrapperNanoseconds = 5'000'000'000;

}  // namespace

Tracker::Tracker(TrackerOptions options, Redactor& redactor, FingerprintKey key)
    : options_(std::move(options)),
      redactor_(redactor),
      images_(redactor, std::move(key)),
      tree_(options_.knowledge.profiles, options_.limits.ancestors),
      stage_(options_.events, options_.limits, tree_, images_.reducer(), pool_),
      held_(options_.limits.memory.lookups() / 2) {
  SetKnowledge(options_.knowledge);
}

void Tracker::SetKnowledge(Knowledge knowledge) {
  redactor_.SetCatalogue(knowledge.catalogue);
  images_.reducer().SetSessionVariables(knowledge.profiles->SessionVariables());
  images_.reducer().ForgetVerdicts();
  stage_.SetKnowledge(knowledge);
  tree_.SetProfiles(knowledge.profiles);
  options_.knowledge = std::move(knowledge);
  for (const Process* process : tree_.OldestFirst()) {
    RecogniseAgain(
        {.self = process->ref,
         .parent = process->ancestors.empty() ? ProcessRef{} : process->ancestors.front().ref});
  }
}

void Tracker::Place(Process& process) {
  if (options_.events.enforcer != nullptr) options_.events.enforcer->OnPlaced(process);
}

void Tracker::PlaceAll() {
  for (const Process* process : tree_.OldestFirst()) Place(*tree_.Find(process->ref));
}

Deadline Tracker::Resume() {
  pool_.Acknowledge();
  const Deadline records = held_.Release();
  return std::min(records, stage_.Release());
}

// The process of a record, even if its fork was lost.
Process& Tracker::Known(const RecordHead& head, const Confinement* confinement) {
  latest_record_time_ = std::max<uint64_t>(latest_record_time_, head.time);
  if (Process* process = tree_.Find(head.self)) return *process;
  const Process* parent = tree_.Find(head.parent);
  const bool lineage_lost = parent == nullptr && root_;
  if (lineage_lost) parent = tree_.Find(*root_);
  TaskRecord task{head, {.uid = head.uid, .gid = head.uid, .session_id = UINT32_MAX}};
  if (confinement != nullptr) task.confinement = *confinement;
  Process& process = tree_.Fork(task, parent);
  process.lineage_lost |= lineage_lost || parent == nullptr;
  return process;
}

// Null if the record must be held, as when the process's latest exec was lost.
Process* Tracker::UpToDate(const RecordHead& head) {
  if (held_.Holds(head)) return nullptr;
  Process& process = Known(head, nullptr);
  if (process.exec_id >= head.exec_id) return &process;
  Adopt(process, head.exec_id);
  return nullptr;
}

void Tracker::OnFork(const TaskRecord& child) {
  const RecordHead& head = child.head;
  if (!root_ && child.parent_in_scope != 0 && !held_.Holds(head) &&
      tree_.Find(head.parent) == nullptr) {
    // It was moved into the cgroup while it ran, or its own fork was lost.
    TaskRecord parent{{.uid = head.uid, .self = head.parent}, child.confinement};
    parent.confinement.inner_pid = 0;
    Adopt(Known(parent.head, &parent.confinement), head.exec_id);
  }
  if (held_.Holds(head)) return held_.Add(head, kHeldRecordBytes, [this, child] { OnFork(child); });
  if (const Process* parent = tree_.Find(head.parent)) tree_.Fork(child, parent);
  Place(Known(head, &child.confinement));
  KeepToBudget(head);
}

void Tracker::OnForker(const TaskRecord& parent) {
  if (Process* process = tree_.Find(parent.head.self)) process->confinement = parent.confinement;
}

void Tracker::OnExit(const RecordHead& head) {
  latest_record_time_ = std::max<uint64_t>(latest_record_time_, head.time);
  if (held_.Holds(head)) return held_.Add(head, kHeldRecordBytes, [this, head] { OnExit(head); });
  tree_.Remove(head.self);
  before_adoption_.erase(head.self.tgid);
}

bool Tracker::AwaitContainer(const ProcessRef& process, uint32_t uid, const Exec& exec,
                             std::function<void()> then) {
  const std::shared_ptr<TrackedContainer> container = images_.ContainerOf(exec);
  // By user, since one may make any number of cgroups that are named like containers.
  const auto lookup = container ? container->Pending(pool_, absl::HashOf(uid, true)) : nullptr;
  if (lookup == nullptr) return false;
  held_.Begin(process, lookup, [container, lookup, then = std::move(then)] {
    container->StopWaiting();
    then();
  });
  return true;
}

void Tracker::OnExec(const Exec& exec) {
  if (held_.Holds(exec.head) || AwaitContainer(exec.head.self, exec.head.uid, exec, [] {})) {
    const auto copy = std::make_shared<OwnedExec>(exec);
    return held_.Add(exec.head,
                     kHeldRecordBytes + exec.argv.bytes.size() + exec.environment.bytes.size(),
                     [this, copy] { OnExec(copy->exec()); });
  }
  Process& process = Known(exec.head, &exec.confinement);
  if (auto before = before_adoption_.extract(process.ref.tgid);
      before && before.mapped().ref.start == process.ref.start &&
      process.exec_id == exec.head.exec_id) {
    process = std::move(before.mapped());
  }
  process.confinement = exec.confinement;
  SetImage(process, exec.head.exec_id, exec, /*has_event=*/true);
  KeepToBudget(exec.head);
}

void Tracker::SetImage(Process& process, uint64_t exec_id, const Exec& exec, bool has_event) {
  const std::shared_ptr<Image> whole = images_.Make(exec);
  if (process.agent) whole->environment = WithoutOwnVariables(*process.agent, whole->environment);
  tree_.Exec(process, exec_id, whole);
  if (has_event && options_.events.enforcer != nullptr)
    options_.events.enforcer->OnExec(exec, process, *whole, images_.reducer());
  stage_.FindVersion(process, whole->raw_script_path, "/bin/");
  if (process.role == Role::kAgent && !whole->invocation.interpreter &&
      !whole->invocation.is_launcher)
    stage_.FindVersion(process, whole->exe, "/bin/");
  if (options_.on_change) options_.on_change(process, has_event);
  if (has_event) stage_.OnExec(exec.head, process);
  if (has_event && !process.preamble.empty() && !whole->environment->secrets.empty())
    wrappers_.emplace_back(exec.head, process);

  process.preamble = {};
  process.image = images_.Retain(whole, bytes() > options_.limits.memory.process_tree() / 2);
  if (process.role == Role::kAgent) process.agent->image = process.image;
  if (!process.is_entry) return;
  process.run->entry_environment = process.image->environment;
  process.run->charge = Charge(images_.account(), process.run->command.size());
  std::erase_if(wrappers_, [&](const auto& wrapper) {
    if (wrapper.second.run != process.run) return false;
    const Secrets& held = wrapper.second.image->environment->secrets;
    absl::flat_hash_set<std::shared_ptr<const Secret>> dropped(held.begin(), held.end());
    for (const auto& passed_on : whole->environment->secrets) dropped.erase(passed_on);
    return dropped.empty();
  });
}

void Tracker::JudgeStuckWrappers(bool at_end) {
  const uint64_t now = NanosecondsSinceBoot();
  std::erase_if(wrappers_, [&](auto& wrapper) {
    auto& [head, shell] = wrapper;
    if (!at_end && now - head.time < kLongestWrapperNanoseconds && tree_.Find(shell.ref) != nullptr)
      return false;
    // It ended, lingers, or dropped secrets on the way, so it was the tool.
    shell.run = std::make_shared<ToolRun>(ToolRun{.id = shell.run->id, .flow = shell.run->flow});
    shell.awaits_entry = false;
    shell.is_entry = true;
    if (options_.on_change) options_.on_change(shell, true);
    stage_.OnExec(head, shell);
    return true;
  });
}

void Tracker::OnOpen(const Open& open) {
  Process* process = UpToDate(open.record.head);
  if (process == nullptr) {
    return held_.Add(open.record.head,
                     kHeldRecordBytes + open.path.bytes.size() + open.requested.bytes() +
                         open.hard_link.bytes.size(),
                     [this, open] { OnOpen(open); });
  }
  if (!open.record.denied && open.record.access == kAccessRead) NoteRead(*process, open.path.bytes);
  stage_.OnOpen(open, *process);
}

void Tracker::OnConnect(const Connect& connect) {
  Process* process = UpToDate(connect.head);
  if (process == nullptr)
    return held_.Add(connect.head, kHeldRecordBytes, [this, connect] { OnConnect(connect); });
  if (process->acts_as_agent()) NoteAgentConnection(*process->agent, connect);
  stage_.OnConnect(connect, *process);
}

void Tracker::OnChange(const FileChange& change) {
  if (const Process* process = UpToDate(change.record.head))
    return stage_.OnChange(change, *process);
  held_.Add(change.record.head, kHeldRecordBytes + change.from.bytes() + change.to.bytes(),
            [this, change] { OnChange(change); });
}

void Tracker::OnMemoryAccess(const MemoryRecord& access) {
  if (options_.events.enforcer != nullptr) options_.events.enforcer->OnMemoryAccess(access);
  if (const Process* process = UpToDate(access.head))
    return stage_.OnMemoryAccess(access, *process);
  held_.Add(access.head, kHeldRecordBytes, [this, access] { OnMemoryAccess(access); });
}

void Tracker::OnDnsQuestion(const Connect& server, const DnsQuestion& question) {
  if (const Process* process = UpToDate(server.head))
    return stage_.OnDnsQuestion(server, question, *process);
  held_.Add(server.head, kHeldRecordBytes + question.name.bytes.size(),
            [this, server, question] { OnDnsQuestion(server, question); });
}

void Tracker::OnDnsAnswer(const Connect& server, const DnsAnswer& answer) {
  if (const Process* process = UpToDate(server.head))
    return stage_.OnDnsAnswer(server, answer, *process);
  held_.Add(server.head, kHeldRecordBytes + sizeof(DnsRecord),
            [this, server, answer] { OnDnsAnswer(server, answer); });
}

void Tracker::OnFlood(const RecordHead& flooder, uint64_t dropped) {
  // A short-lived one may be gone, or never have been seen.
  const Process* process = tree_.Find(flooder.self);
  if (process == nullptr) process = tree_.Find(flooder.parent);
  const Process unknown{.ref = flooder.self,
                        .confinement = {.session_id = UINT32_MAX},
                        .image = std::make_shared<Image>()};
  stage_.OnFlood(flooder, process != nullptr ? *process : unknown, dropped);
}

void Tracker::NoteRead(Process& process, absl::string_view path) {
  if (ProcessTree::MayTakeProfile(process)) {
    auto profile = tree_.profiles().ByImport(*process.image, path);
    if (profile && !(process.agent && process.agent->profile == profile))
      RecogniseRunning(process, std::move(profile));
  }
  if (process.role == Role::kAgent && process.agent->profile &&
      process.agent->profile->npm_package.empty()) {
    const Profile& profile = *process.agent->profile;
    stage_.FindVersion(process, path, absl::StrCat("/", profile.distribution, "/"));
    for (const std::string& package : profile.packages)
      stage_.FindVersion(process, path, absl::StrCat("/", package, "/"));
  }
}

void Tracker::KeepToBudget(const RecordHead& head) {
  while (bytes() > options_.limits.memory.process_tree()) {
    const std::vector<const Process*> doomed = tree_.EvictionCandidates();
    if (doomed.empty()) return;
    evictions_ += std::ssize(doomed);
    stage_.OnFlood({.uid = doomed.front()->confinement.uid, .time = head.time}, *doomed.front(),
                   doomed.size());
    for (const Process* process : doomed) tree_.Remove(ProcessRef(process->ref));
  }
}

}  // namespace picket

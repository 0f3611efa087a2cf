#include "audit/observer.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "audit/knowledge.h"

namespace picket::audit {
namespace {

constexpr size_t kMaxLaunchers = 8;
constexpr size_t kFewestRunsToSweep = 256;

absl::Time TimeOf(const Event& event) { return event.time().value_or(absl::Now()); }

// A notebook's kernel is its own tool.
bool RunsToolCode(const Process& process) {
  return process.role == Role::kTool || process.runs_code();
}

std::shared_ptr<const void> RunKey(const Process& process) {
  return process.runs_code() ? std::shared_ptr<const void>(process.agent) : process.run;
}

bool IsPlainFork(const Process& process) {
  return !process.ancestors.empty() && process.ancestors.front().image == process.image;
}

}  // namespace

void Observer::Survey(absl::Time now) {
  for (const Process* process : tree_.OldestFirst()) {
    // With no executable it is the audit's own child, which has yet to start the command.
    if (process->role == Role::kAgent && !process->image->exe.empty()) {
      LogOf(*process).NoteAgent(*process);
    }
    if (!RunsToolCode(*process) || IsPlainFork(*process)) continue;
    OnToolExec(*process, now);
    if (const Run& run = RunOf(*process); process->is_entry) {
      ++run.log->way(*run.way).already_running;
    }
  }
}

void Observer::OnEvent(const Activity& activity) {
  const Event& event = activity.event;
  if (event.type() == EventType::kFileRead) OnRead(activity);
  if (event.type() != EventType::kExecuteProcess) return;
  std::optional<ExposureFinder> finder = FinderFor(activity.process, TimeOf(event));
  if (!finder) return;
  std::vector<Span> spans;
  std::vector<Hold> in_script;
  redactor_.vault().Find(event.Text(Field::kScript), &spans, &in_script);
  finder->RanCode(event.List(Field::kReferencedSecrets), std::move(in_script));
}

void Observer::OnExec(const Process& process, absl::Time time) {
  if (process.role == Role::kAgent) LogOf(process).NoteAgent(process);
  if (RunsToolCode(process)) OnToolExec(process, time);
  // A tool that is still running can look into this process too.
  const Environment& environment = *process.image->environment;
  if (environment.secrets.empty() && !environment.cut && process.image->holds.empty()) return;
  for (const auto& [tgid, other] : tree_.processes()) {
    if (auto finder = FinderFor(other, time)) finder->Beside(process);
  }
}

void Observer::OnToolExec(const Process& tool, absl::Time time) {
  const Image& image = *tool.image;
  Run& run = RunOf(tool);
  ObservationLog& log = *run.log;
  const bool is_from_agent = run.launchers.empty() && !run.way;
  // A tool run has a way by its first program, even if the record of that one was lost.
  const bool begins = tool.is_entry || (!run.way && !tool.awaits_entry);
  if (is_from_agent || begins) {
    // The agent may have changed its user or namespaces since its exec.
    const auto agent = tree_.processes().find(tool.agent->ref.tgid);
    if (agent != tree_.processes().end() && agent->second.agent == tool.agent) {
      log.NoteAgent(agent->second);
    }
  }
  if (is_from_agent) {
    const size_t agent = log.NoteAgent(tool);
    log.agent(agent).secrets.merge(log.NoteSecrets(image.environment->secrets));
    log.agent(agent).secrets.merge(log.NoteSecrets(image.withholding.secrets));
  }
  if (tool.awaits_entry) {
    if (run.launchers.size() == kMaxLaunchers) run.launchers.pop_back();
    run.launchers.push_back(
        {describer_.Program(image), log.NoteSecrets(image.environment->secrets)});
    log.NoteLauncher(run.launchers.back().program);
  }
  if (begins) run.way = log.NoteRun(tool, run.launchers, time);

  std::optional<ExposureFinder> finder = FinderFor(tool, time);
  if (!finder) return;
  finder->Started();
  for (const Process* other : tree_.OldestFirst()) finder->Beside(*other);
}

void Observer::OnRead(const Activity& read) {
  const auto& [event, process, target] = read;
  if (process.agent == nullptr || event.is_attempt()) return;
  if (process.acts_as_agent()) {
    ObservationLog& log = LogOf(process);
    AgentSeen& agent = log.agent(log.NoteAgent(process));
    for (const RemoteSandbox& sandbox : AuditKnowledge::Get().remote_sandboxes) {
      if (sandbox.Owns(event.Text(Field::kFilePath))) agent.remote_sandboxes.insert(sandbox.name);
    }
  }
  if (!event.Has(Field::kTargetRelation)) return;
  std::optional<ExposureFinder> finder = FinderFor(process, TimeOf(event));
  if (!finder) return;
  finder->ReadEnvironOf(target);
}

void Observer::OnAlert(const Alert& alert, const Process* process) {
  if (alert.type != Alert::Type::kAlert) return;
  if (process == nullptr || process->agent == nullptr) {
    real_.NoteAlert(alert);
    wrapper_.NoteAlert(alert);
    return;
  }
  LogOf(*process).NoteAlert(alert);
  std::optional<ExposureFinder> finder = FinderFor(*process, alert.time);
  if (alert.event->is_attempt()) return;
  const AuditKnowledge& knowledge = AuditKnowledge::Get();
  if (!finder) {
    // The agent's own file tool, or a helper such as its search, gives the model what it reads.
    if (std::ranges::count(knowledge.file_signatures, alert.rule->name) > 0)
      LogOf(*process).NoteFileRead(nullptr, alert.event->Text(Field::kFilePath), alert.time);
    return;
  }
  if (std::ranges::count(knowledge.environment_signatures, alert.rule->name) > 0) {
    finder->DumpedEnvironment();
  }
  if (std::ranges::count(knowledge.file_signatures, alert.rule->name) > 0) {
    finder->ReadCredentials(alert.event->Text(Field::kFilePath));
  }
}

ObservationLog& Observer::LogOf(const Process& process) {
  if (const auto run = runs_.find(RunKey(process).get()); run != runs_.end()) {
    return *run->second.log;
  }
  return process.agent->is_wrapper ? wrapper_ : real_;
}

Observer::Run& Observer::RunOf(const Process& tool) {
  if (runs_.size() >= sweep_at_) {
    absl::erase_if(runs_, [](const auto& entry) { return entry.second.alive.expired(); });
    sweep_at_ = std::max(kFewestRunsToSweep, 2 * runs_.size());
  }
  // A run shares one allocation with its weak pointers, so its address isn't reused while it's
  // here.
  return runs_.try_emplace(RunKey(tool).get(), Run{RunKey(tool), &LogOf(tool)}).first->second;
}

std::optional<ExposureFinder> Observer::FinderFor(const Process& process, absl::Time time) {
  if (!RunsToolCode(process) || process.awaits_entry) return std::nullopt;
  const auto run = runs_.find(RunKey(process).get());
  if (run == runs_.end() || !run->second.way) return std::nullopt;
  return ExposureFinder(*run->second.log, describer_, *run->second.way, process, time);
}

Observations Observer::Close() const {
  Observations wrapper = wrapper_.Close();
  if (!real_.HasRealAgent()) return wrapper;
  Observations seen = real_.Close();
  for (const LaunchPath& way : wrapper.ways) seen.wrapper_programs.insert(way.tool.program);
  return seen;
}

}  // namespace picket::audit

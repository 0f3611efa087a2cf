#include "sensor/sensor.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "absl/strings/str_cat.h"
#include "base/host.h"
#include "base/status.h"
#include "base/text.h"
#include "config/state_path.h"
#include "sensor/privileges.h"

namespace picket {
namespace {

// Records that no rule can match don't wake the sensor, so it looks for them this often.
constexpr absl::Duration kLongestWait = absl::Milliseconds(250);
constexpr std::chrono::seconds kUpkeepPeriod(1);
constexpr std::chrono::seconds kResyncPeriod(60);
// How long a command that was told to stop is still watched.
constexpr std::chrono::seconds kStopGrace(5);

// A held program's record waits behind any flood, and must come well before its deadline.
constexpr absl::Duration kLongestBacklogOfAHold = absl::Milliseconds(100);

// How long a start waits to learn the running processes, and a stop for the last events.
constexpr absl::Duration kFirstLookups = absl::Seconds(10);
constexpr absl::Duration kLastLookups = absl::Seconds(2);

void Poll(absl::Span<pollfd> sources, absl::Duration longest) {
  const timespec timeout = absl::ToTimespec(std::max(longest, absl::ZeroDuration()));
  ppoll(sources.data(), sources.size(), &timeout, nullptr);
}

absl::Status CheckScope(const Config& config) {
  if (config.scope.kind == Scope::Kind::kNone) {
    return Invalid("no scope; say what to watch: -- COMMAND, --pid N, --cgroup PATH or --host");
  }
  if (!config.agent.empty() && !config.scope.has_root()) {
    return Invalid(
        "--agent names the root of `-- COMMAND` or --pid; for a wider scope, add a profile under "
        "`agents` in the configuration");
  }
  return absl::OkStatus();
}

CaptureOptions CaptureOptionsOf(const Config& config) {
  CaptureOptions options{.cgroup = config.scope.cgroup,
                         .hooks = config.hooks,
                         .limits = config.capture_limits,
                         .full_confinement = config.auditing,
                         .protects = config.protect.mode == ProtectMode::kEnforce};
  if (options.protects) options.max_delay = kLongestBacklogOfAHold;
  if (config.auditing) options.max_delay = absl::InfiniteDuration();
  if (config.scope.kind == Scope::Kind::kCgroup) options.scope = kScopeCgroup;
  if (config.scope.kind == Scope::Kind::kHost) options.scope = kScopeHost;
  return options;
}

Descriptor TakeSignals() {
  sigset_t taken;
  sigemptyset(&taken);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE})
    sigaddset(&taken, signal);
  pthread_sigmask(SIG_BLOCK, &taken, nullptr);
  return Descriptor(signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Sensor>> Sensor::Open(
    const Config& config, const std::function<absl::Status()>& meanwhile) {
  RETURN_IF_ERROR(CheckScope(config));
  std::unique_ptr<Sensor> sensor(new Sensor(config));
  if (config.scope.kind == Scope::Kind::kCommand) {
    ASSIGN_OR_RETURN(sensor->child_, Child::Fork(config.scope.command));
  }
  ProtectMemory();
  sensor->signals_ = TakeSignals();
  auto capture = std::async(std::launch::async, Capture::Start, CaptureOptionsOf(config));
  RETURN_IF_ERROR(meanwhile());
  RETURN_IF_ERROR(sensor->TakeCapture(capture.get()));
  ASSIGN_OR_RETURN(sensor->key_, LoadFingerprintKey(config));
  // A tool's script may be deleted within a millisecond of its exec.
  RaiseThreadPriority();
  if (sensor->capture_->protection() != nullptr) {
    const absl::Status armed = sensor->protector_.Arm(*sensor->capture_);
    if (!config.protect.may_fail_to_start) RETURN_IF_ERROR(armed);
  }
  RETURN_IF_ERROR(DropPrivileges(config));
  return sensor;
}

// If it is protection's hooks that the kernel refused, the others may still watch.
absl::Status Sensor::TakeCapture(absl::StatusOr<std::unique_ptr<Capture>> started) {
  if (CaptureOptions options = CaptureOptionsOf(config_);
      !started.ok() && options.protects && config_.protect.may_fail_to_start) {
    protector_.NoteTrouble(started.status());
    options.protects = false;
    started = Capture::Start(options);
  }
  ASSIGN_OR_RETURN(capture_, std::move(started));
  return absl::OkStatus();
}

absl::StatusOr<Policy> Sensor::CompilePolicy(const Config& config, const RuleSet& rules) const {
  if (config.protect.mode != ProtectMode::kOff)
    RETURN_IF_ERROR(CheckProtectedAgents(config.protect, *config.knowledge.profiles, config.agent));
  return Policy::Compile(config.protect, rules,
                         [this](const Event& event) { return redactor_.Redact(event); });
}

absl::Status Sensor::Begin(SensorOptions options, Policy policy) {
  options_ = std::move(options);
  options_.events.enforcer = &protector_;
  protector_.SetPolicy(std::move(policy));
  if (child_) protector_.SetOwnChild(child_->pid());
  options_.events.suggest_profiles = !config_.scope.has_root();
  redactor_.vault().SetBudget(config_.tracker_limits.memory.vault());
  tracker_ = std::make_unique<Tracker>(
      TrackerOptions{
          .knowledge = config_.knowledge,
          .limits = config_.tracker_limits,
          .capture_limits = config_.capture_limits,
          .events = options_.events,
          .on_change = [this](const Process& process, bool execd) { OnChange(process, execd); }},
      redactor_, *key_);
  ApplyInterest();
  RETURN_IF_ERROR(LearnRunningProcesses());
  return child_ ? child_->Release() : absl::OkStatus();
}

absl::Status Sensor::LearnRunningProcesses() {
  const uint64_t began = NanosecondsSinceBoot();
  const int root_pid = child_ ? child_->pid() : config_.scope.pid;
  if (root_pid != 0) RETURN_IF_ERROR(capture_->WatchTree(root_pid, options_.unfilter_agents));
  ASSIGN_OR_RETURN(std::vector<TaskRecord> running, capture_->ListProcesses());
  // Younger ones come with their own fork and exec records, or else with the first resync.
  std::erase_if(running, [&](const TaskRecord& task) { return task.head.self.start >= began; });
  if (root_pid != 0) {
    const auto root = std::ranges::find(running, root_pid, [](const TaskRecord& task) {
      return static_cast<int>(task.head.self.pid);
    });
    if (root == running.end())
      return Invalid("no running process has the pid ", root_pid, "; check it with ps");
    tracker_->AdoptRoot(*root, child_ != nullptr, options_.root_agent);
  }
  tracker_->Reconcile(running, began);
  AwaitLookups(kFirstLookups);
  protector_.Begin(tracker_->tree());
  return absl::OkStatus();
}

void Sensor::Reconfigure(Knowledge knowledge, Interest interest, Policy policy) {
  protector_.SetPolicy(std::move(policy));
  config_.knowledge = knowledge;
  options_.interest = std::move(interest);
  capture_->batcher().ForgetPrograms();
  tracker_->SetKnowledge(std::move(knowledge));
  tracker_->PlaceAll();
  ApplyInterest();
}

void Sensor::ApplyInterest() {
  Interest interest = options_.interest;
  std::ranges::move(config_.knowledge.profiles->Clues(), std::back_inserter(interest.reads.clues));
  // `file_tool` depends on whether the agent has connected yet.
  interest.connects |= options_.interest.reads.all || !options_.interest.reads.clues.empty();
  interest.process_accesses |= protector_.is_on();
  interest.stories = options_.keeps_history;
  interest.connects |= options_.keeps_history;
  if (!options_.kernel_filter) {
    const FileInterest all{.all = true};
    interest = {all, all, all, {all}, {all}, {all}, true, true, true};
  }
  capture_->SetInterest(interest);
}

void Sensor::OnChange(const Process& process, bool execd) {
  if (process.agent) agents_seen_.insert(process.agent->name);
  if (process.agent && options_.unfilter_agents) capture_->Unfilter(process.ref);
  if (process.acts_as_agent()) capture_->MarkAgent(process.ref);
  capture_->SetProject(process.ref, process.agent,
                       process.agent ? process.agent->project_dir() : "");
  if (execd) NoteProgram(process);
  if (options_.on_change) options_.on_change(process, execd);
}

// Nothing races with a plain program's exec: it has no script to read, and needs no marks of its
// own. Protection and the audit act on every process.
void Sensor::NoteProgram(const Process& process) {
  const Image& image = *process.image;
  if (image.program_key == 0 || config_.auditing || capture_->protection() != nullptr) return;
  ExecBatcher& batcher = capture_->batcher();
  // As when its folder was renamed, or --agent names it.
  if (process.role == Role::kAgent) return batcher.ForgetProgram(image.program_key);
  if (!batcher.IsPlain(image.program_key)) {
    if (MayInterpret(image.exe) || config_.knowledge.profiles->NamesExecutable(image.exe)) return;
    batcher.MarkPlain(image.program_key);
  }
  batcher.Count(process.agent ? kUnderAgent : kOutsideAgents);
}

// Only before the watch and after it. A signal cuts it short.
void Sensor::AwaitLookups(absl::Duration longest) {
  Deadline end = After(longest);
  pollfd sources[] = {{tracker_->descriptor(), POLLIN}, {signals_.get(), POLLIN}};
  for (Deadline next = tracker_->Resume(); !tracker_->idle() && Clock::now() < end;
       next = tracker_->Resume()) {
    Poll(sources, Until(std::min(next, end)));
    if (sources[1].revents == 0) continue;
    sources[1].fd = -1;
    end = std::min(end, After(kLastLookups));
  }
}

Sensor::Wake Sensor::Watch(absl::Duration longest) {
  pollfd sources[] = {
      {signals_.get(), POLLIN}, {capture_->descriptor(), POLLIN}, {tracker_->descriptor(), POLLIN}};
  Poll(sources, records_wait_ ? absl::ZeroDuration()
                              : std::min({longest, kLongestWait, Until(next_resume_),
                                          capture_->batcher().longest_wait()}));
  tracker_->SyncClock();
  records_wait_ = !capture_->Drain(*tracker_);
  const bool hung_up = sources[0].revents != 0 && ReadSignals();
  if (config_.scope.kind == Scope::Kind::kCgroup && Clock::now() >= next_cgroup_check_)
    FollowCgroup();
  if (Clock::now() >= next_upkeep_) Upkeep();
  next_resume_ =
      sources[2].revents != 0 || !tracker_->idle() ? tracker_->Resume() : Deadline::max();
  if (!HasEnded()) return hung_up ? Wake::kHangup : Wake::kGoOn;
  DrainUpToNow();
  tracker_->JudgeStuckWrappers(/*at_end=*/true);
  AwaitLookups(kLastLookups);
  protector_.Stop();
  losses_ = capture_->Losses();
  return Wake::kEnd;
}

void Sensor::DrainUpToNow() {
  const uint64_t now = NanosecondsSinceBoot();
  while (!capture_->Drain(*tracker_) && tracker_->latest_record_time() < now) {
  }
}

void Sensor::Upkeep() {
  const auto before = std::exchange(losses_, capture_->Losses());
  const auto grew = [&](const auto& loss) {
    const auto known = before.find(loss.first);
    return loss.first != "open" && loss.first != "change" && loss.first != "dns" &&
           (known == before.end() || known->second != loss.second);
  };
  if (Clock::now() >= next_resync_ || std::ranges::any_of(losses_, grew)) Resync();
  tracker_->JudgeStuckWrappers(/*at_end=*/false);
  next_upkeep_ = Clock::now() + kUpkeepPeriod;
}

void Sensor::FollowCgroup() {
  next_cgroup_check_ = Clock::now() + absl::ToChronoMilliseconds(kLongestWait);
  if (capture_->FollowCgroup(config_.scope.cgroup)) Resync();
}

// Mends the tree where forks, execs or exits were lost.
void Sensor::Resync() {
  const uint64_t listed_at = NanosecondsSinceBoot();
  const absl::StatusOr<std::vector<TaskRecord>> running = capture_->ListProcesses();
  DrainUpToNow();
  if (running.ok()) tracker_->Reconcile(*running, listed_at);
  if (!running.ok()) Log(running.status().message());
  // One that was forked before its parent's exec was handled still pays for the agents' checks.
  for (const auto& [tgid, process] : tracker_->tree().processes()) {
    if (!process.agent && caught_up()) capture_->SetProject(process.ref, nullptr, "");
  }
  next_resync_ = Clock::now() + kResyncPeriod;
}

// True if one was SIGHUP.
bool Sensor::ReadSignals() {
  bool hung_up = false;
  for (signalfd_siginfo signal; read(signals_.get(), &signal, sizeof signal) == sizeof signal;) {
    const int number = static_cast<int>(signal.ssi_signo);
    hung_up |= number == SIGHUP;
    child_changed_ |= number == SIGCHLD;
    if (number == SIGCHLD) protector_.KeepWatchdogRunning();
    if (number != SIGINT && number != SIGQUIT && number != SIGTERM) continue;
    // The terminal sends its signals to the command too.
    const bool command_has_it = child_ && signal.ssi_code == SI_KERNEL;
    if (!command_has_it || options_.stop_on_interrupt) OnStopSignal(command_has_it ? 0 : number);
  }
  return hung_up;
}

void Sensor::OnStopSignal(int signal) {
  const bool is_first = stop_at_ == Clock::time_point::max();
  stop_at_ = Clock::now() + (child_ && is_first ? kStopGrace : std::chrono::seconds(0));
  if (!child_) return;
  kill(child_->pid(), signal);
  exit_status_ = 128 + (signal != 0 ? signal : SIGINT);
}

bool Sensor::HasEnded() {
  if (child_ && std::exchange(child_changed_, false)) {
    if (const std::optional<int> status = child_->ExitStatus()) {
      exit_status_ = *status;
      return true;
    }
  }
  if (config_.scope.kind == Scope::Kind::kPid && tracker_->tree().processes().empty()) {
    Resync();
    if (tracker_->tree().processes().empty()) return true;
  }
  if (Clock::now() < stop_at_) return false;
  if (child_)
    Log(absl::StrCat("the command (pid ", child_->pid(),
                     ") has not ended, and is no longer watched"));
  return true;
}

}  // namespace picket

#include "daemon/daemon.h"

#include <malloc.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/status.h"
#include "base/text.h"
#include "config/service_rules.h"
#include "daemon/agent_inventory.h"
#include "daemon/health_monitor.h"
#include "daemon/reloader.h"
#include "daemon/rotation_watch.h"
#include "daemon/service_manager.h"
#include "daemon/status_board.h"
#include "sensor/feed.h"
#include "sensor/sensor.h"

namespace picket {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(250);
constexpr absl::Duration kReloadPoll = absl::Milliseconds(5);
// Events reach the engine a little after they happen, and must still find their windows open.
constexpr absl::Duration kEventLag = absl::Seconds(2);

// The keys that changed, and that a reload can't apply.
std::vector<absl::string_view> AwaitingRestart(const Config& running, const Config& wanted) {
  std::vector<absl::string_view> keys;
  if (running.scope != wanted.scope) keys.emplace_back("scope");
  if (running.agent != wanted.agent) keys.emplace_back("agent");
  if (running.hooks != wanted.hooks) keys.emplace_back("hooks");
  if (running.capture_limits != wanted.capture_limits ||
      running.tracker_limits != wanted.tracker_limits) {
    keys.emplace_back("limits");
  }
  if (running.history.enabled != wanted.history.enabled ||
      running.history.all_events != wanted.history.all_events) {
    keys.emplace_back("history");
  }
  if (running.state_dir != wanted.state_dir) keys.emplace_back("state_dir");
  if (running.fingerprint_key_file != wanted.fingerprint_key_file)
    keys.emplace_back("fingerprint_key_file");
  return keys;
}

class Daemon {
 public:
  Daemon(const Options& options, const Config& config, Sensor& sensor, Feed& feed,
         ConfigWatch* watch)
      : options_(options),
        config_(config),
        sensor_(sensor),
        feed_(feed),
        health_(sensor, feed),
        inventory_(feed.state().path(), sensor.redactor()),
        rotation_(sensor, feed),
        reloader_(options, sensor, feed, watch),
        board_([this] { return health_.TakeSnapshot(); }, [this] { BeginReload(); }),
        manager_(options.service) {}

  absl::Status Begin(const StartingRules& start) {
    SensorOptions watch{
        .interest = feed_.engine().interest(),
        .kernel_filter = !options_.no_kernel_filter,
        .unfilter_agents =
            !options_.record_file.empty() || (feed_.has_history() && config_.history.all_events),
        .keeps_history = feed_.has_history(),
        .events = {
            .wants_file_secrets =
                [this](const Event& event) {
                  return reads_files_ && feed_.WantsFileSecrets(event);
                },
            .on_event =
                [this](const Activity& seen) {
                  feed_.Process(seen.event);
                  rotation_.OnEvent(seen);
                },
            .matching_rules = [this](const Event& event) { return feed_.MatchingRules(event); }},
        .on_change = [this](const Process& process, bool execd) {
          inventory_.OnChange(process, execd);
          rotation_.OnChange(process);
        }};
    if (!config_.agent.empty()) watch.root_agent = RootAgent{config_.agent};
    ASSIGN_OR_RETURN(Policy policy, sensor_.CompilePolicy(config_, start.rules));
    RETURN_IF_ERROR(sensor_.Begin(std::move(watch), std::move(policy)));
    health_.Configure(start.rules, config_.heartbeat);
    health_.ReportStart();
    if (start.current.ok()) {
      KeepAsLastGood(options_, start.rules, feed_.state().path());
    } else {
      health_.ReportTrouble("stale_rules", Level::kHigh,
                            absl::StrCat("the last good rules run: ", start.current.message()));
    }
    if (const absl::Status offered = board_.OfferStatus(feed_.state()); !offered.ok())
      health_.ReportTrouble("status_failed", Level::kMedium, std::string(offered.message()));
    OfferMetrics(config_);
    std::string summary =
        absl::StrCat("watching with ", HookPathName(sensor_.capture().hook_path()), " hooks; ",
                     start.rules.Totals());
    if (const ProtectMode mode = sensor_.protection().mode; mode != ProtectMode::kOff)
      absl::StrAppend(&summary, "; protection: ", ProtectModeName(mode));
    Log(summary);
    manager_.Ready(summary);
    return absl::OkStatus();
  }

  void WatchToTheEnd() {
    for (Sensor::Wake wake = Sensor::Wake::kGoOn; wake != Sensor::Wake::kEnd;) {
      wake = sensor_.Watch(reloader_.busy() ? kReloadPoll : kTick);
      if (reloader_.TakeChange() || wake == Sensor::Wake::kHangup) BeginReload();
      if (auto outcome = reloader_.Take()) FinishReload(*std::move(outcome));
      feed_.Flush();
      if (std::chrono::steady_clock::now() >= next_tick_) Tick();
    }
    manager_.Stopping();
    rotation_.Review();
    feed_.Finish();
    if (config_.scope.has_root() && sensor_.agents_seen().empty()) {
      Log("warning: no agent was seen, so only host-wide rules applied; name it with --agent NAME, "
          "or add a profile under `agents` in the configuration");
    }
    health_.ReportStop();
    inventory_.Close();
  }

 private:
  void Tick() {
    next_tick_ = After(kTick);
    // Parsing and compiling rules leaves more free memory behind than the sensor needs in all.
    if (std::exchange(rules_are_new_, false)) malloc_trim(0);
    if (sensor_.caught_up()) feed_.engine().AdvanceTo(absl::Now() - kEventLag);
    rotation_.ReviewIfDue();
    health_.ReportWhatIsDue();
    inventory_.Save();
    board_.Serve();
    manager_.StillAlive();
  }

  void OfferMetrics(const Config& config) {
    health_.Mend("metrics_failed");
    if (const absl::Status offered = board_.OfferMetrics(config.metrics); !offered.ok())
      health_.ReportTrouble("metrics_failed", Level::kMedium,
                            absl::StrCat("no metrics: ", offered.message()));
  }

  void BeginReload() {
    manager_.Reloading();
    feed_.outputs().Reopen();
    reloader_.Request();
  }

  void TellReloadOutcome(bool applied, absl::string_view message) {
    if (reloader_.busy()) return;
    manager_.Ready(message);
    board_.ShowReloadOutcome(applied, message);
  }

  void FinishReload(absl::StatusOr<Reloaded> loaded) {
    const absl::Status applied =
        loaded.ok() ? feed_.Replace(std::move(loaded->engine), loaded->config) : loaded.status();
    health_.Mend("reload_failed");
    if (!applied.ok()) {
      std::string message =
          absl::StrCat("the last good rules and configuration stay: ", applied.message());
      TellReloadOutcome(false, message);
      health_.ReportTrouble("reload_failed", Level::kHigh, std::move(message));
      return;
    }
    rules_are_new_ = true;
    reads_files_ = loaded->config.knowledge.read_credentials_files;
    health_.Mend("stale_rules");
    KeepAsLastGood(options_, loaded->rules, feed_.state().path());
    OfferMetrics(loaded->config);
    sensor_.Reconfigure(loaded->config.knowledge, feed_.engine().interest(),
                        std::move(loaded->policy));
    health_.Configure(loaded->rules, loaded->config.heartbeat);
    std::string message = absl::StrCat("reloaded; ", loaded->rules.Totals());
    std::vector<absl::string_view> waiting = AwaitingRestart(config_, loaded->config);
    if (sensor_.protection().mode != loaded->config.protect.mode) waiting.emplace_back("protect");
    if (!waiting.empty())
      absl::StrAppend(&message, "; restart picket to apply ", absl::StrJoin(waiting, ", "));
    TellReloadOutcome(true, message);
    health_.Report("reload", waiting.empty() ? Level::kInformational : Level::kMedium,
                   std::move(message));
  }

  const Options& options_;
  const Config& config_;
  Sensor& sensor_;
  Feed& feed_;
  HealthMonitor health_;
  AgentInventory inventory_;
  RotationWatch rotation_;
  Reloader reloader_;
  StatusBoard board_;
  ServiceManager manager_;
  Deadline next_tick_;
  bool rules_are_new_ = true;
  bool reads_files_ = config_.knowledge.read_credentials_files;
};

}  // namespace

absl::StatusOr<int> RunDaemon(const Options& options, const Config& config) {
  StartingRules start;
  std::unique_ptr<ConfigWatch> watch;
  std::unique_ptr<Recorder> recorder;
  const auto open_files = [&]() -> absl::Status {
    if (options.reload_on_change)
      watch = std::make_unique<ConfigWatch>(options.config_file, config);
    ASSIGN_OR_RETURN(start, LoadStartingRules(options, config));
    if (options.record_file.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(recorder, Recorder::Open(options.record_file, /*live=*/true));
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const std::unique_ptr<Sensor> sensor, Sensor::Open(config, open_files));
  ASSIGN_OR_RETURN(const std::unique_ptr<Feed> feed,
                   Feed::Open(options, config, start.rules, sensor->redactor(), &sensor->key(),
                              std::move(recorder)));
  if (watch) watch->Start();  // Only now, so that its thread has no privileges.
  Daemon run(options, config, *sensor, *feed, watch.get());
  RETURN_IF_ERROR(run.Begin(start));
  run.WatchToTheEnd();
  feed->Close();
  return sensor->exit_status();
}

}  // namespace picket

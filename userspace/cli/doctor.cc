#include <sys/utsname.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "absl/strings/str_format.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/text.h"
#include "bpf/arch.h"
#include "capture/loader.h"
#include "cli/commands.h"
#include "config/service_rules.h"
#include "config/state_path.h"
#include "daemon/blind_spots.h"
#include "sensor/canary.h"

namespace picket {
namespace {

constexpr char kServiceConfig[] = "/etc/picket/picket.yaml";

enum class Result { kOk, kWarning, kFailed };
constexpr absl::string_view kResultNames[] = {"ok", "warning", "failed"};

class Checkup {
 public:
  void Add(Result result, std::string name, absl::string_view detail) {
    failed_ |= result == Result::kFailed;
    checks_.push_back(
        {kResultNames[static_cast<int>(result)], std::move(name), std::string(detail)});
  }

  // Gives whether it passed.
  bool Require(const absl::Status& status, std::string name, absl::string_view if_fine) {
    Add(status.ok() ? Result::kOk : Result::kFailed, std::move(name),
        status.ok() ? if_fine : status.message());
    return status.ok();
  }

  bool failed() const { return failed_; }

  std::string Text() const {
    std::string out;
    for (const Check& check : checks_) {
      absl::StrAppendFormat(&out, "%-8s %-14s %s\n", check.result, check.name,
                            Printable(check.detail));
    }
    return out + (failed_ ? "\nA check failed.\n" : "\npicket works on this host.\n");
  }

  std::string Json() const {
    std::string out;
    JsonWriter json(&out);
    json.BeginObject()
        .Key("schema")
        .Number(1)
        .Key("passed")
        .Bool(!failed_)
        .Key("checks")
        .BeginArray();
    for (const Check& check : checks_) {
      json.BeginObject().Key("name").String(check.name).Key("result").String(check.result);
      json.Key("detail").String(check.detail).EndObject();
    }
    json.EndArray().EndObject();
    return out + "\n";
  }

 private:
  struct Check {
    absl::string_view result;
    std::string name;
    std::string detail;
  };

  std::vector<Check> checks_;
  bool failed_ = false;
};

// False if the hooks can't load.
bool CheckMachine(Checkup& checkup) {
  utsname system{};
  uname(&system);
  std::pair<int, int> version;
  // Distributions backport BPF, so the version only warns. The canary decides.
  const bool is_old = std::sscanf(system.release, "%d.%d", &version.first, &version.second) == 2 &&
                      version < std::pair(5, 10);
  checkup.Add(is_old ? Result::kWarning : Result::kOk, "kernel",
              absl::StrCat("Linux ", system.release,
                           is_old ? "; picket is written for 5.10 and later" : ""));
  checkup.Require(
      HAS_CPU_FEATURE()
          ? absl::OkStatus()
          : Invalid("no " CPU_FEATURE
                    ", which matching needs; give a virtual machine its host's CPU model"),
      "cpu", "has " CPU_FEATURE);
  const bool has_btf = checkup.Require(CheckKernelBtf(), "btf", "the kernel describes its types");
  return checkup.Require(CheckBpfPrivilege(), "privileges", "may load BPF programs") && has_btf;
}

absl::Status CheckStateFolder(const Config& config) {
  std::error_code error;
  std::filesystem::path folder = std::filesystem::absolute(StatePath(config), error);
  while (!std::filesystem::exists(folder, error) && folder.has_relative_path())
    folder = folder.parent_path();
  if (access((folder / ".").c_str(), W_OK) != 0)
    return SystemError("cannot keep state in ", StatePath(config));
  return config.fingerprint_key_file.empty() ? absl::OkStatus()
                                             : LoadFingerprintKey(config).status();
}

void CheckSetup(const Options& options, const Config& config, Checkup& checkup) {
  const absl::StatusOr<RuleSet> rules = LoadRunnableRules(config);
  checkup.Require(rules.status(), "rules", rules.ok() ? rules->Totals() : "");
  if (rules.ok() && !config.protect.block.empty()) {
    checkup.Require(BlockedRules(config.protect, *rules).status(), "blocked rules",
                    Counted(std::ssize(config.protect.block), "rule"));
  }
  checkup.Require(CheckStateFolder(config), "state", StatePath(config));
  absl::Status trusted = CheckConfigIsTrusted(options, config);
  if (rules.ok()) trusted.Update(CheckRulesAreTrusted(config, *rules));
  if (options.service) {
    checkup.Require(trusted, "permissions", "others can't change the configuration or the rules");
  } else if (!trusted.ok()) {
    checkup.Add(Result::kWarning, "permissions", trusted.message());
  }
  for (const SinkConfig& sink : config.sinks) {
    checkup.Require(ProbeSink(sink), "output",
                    absl::StrCat(sink.name, UsesSpool(sink) ? " answers" : " can be written"));
  }
}

void CheckCapture(const Config& config, Checkup& checkup) {
  for (const std::string& spot : BlindSpots(!config.scope.has_root()))
    checkup.Add(Result::kWarning, "blind spot", spot);
  const absl::StatusOr<CanaryResult> canary = RunCanary(config);
  if (!checkup.Require(canary.status(), "hook path",
                       canary.ok() ? HookPathName(canary->hook_path) : ""))
    return;
  for (const HookStatus& hook : canary->hooks) {
    checkup.Require(hook.error.empty() ? absl::OkStatus()
                                       : Invalid(hook.name, ": ", hook.error, "; picket sees no ",
                                                 hook.sees, " (PICKET_BPF_LOG=1 shows more)"),
                    "hook",
                    absl::StrCat(hook.name, " sees ", hook.sees,
                                 // The kernel counts them from Linux 5.16.
                                 hook.verified_instructions == 0
                                     ? ""
                                     : absl::StrCat(" (", hook.verified_instructions,
                                                    " verified instructions)")));
  }
  if (canary->hook_path == HookPath::kTracepoint) {
    checkup.Add(
        Result::kWarning, "blind spot",
        absl::StrCat("opens and connects through io_uring, since ",
                     config.hooks == HookPath::kTracepoint ? "the tracepoint path was asked for"
                                                           : "this kernel refuses the fexit hooks",
                     "; from Linux 6.6, `sysctl kernel.io_uring_disabled=2` closes that way"));
  }
  const auto came_back = [](bool seen) {
    return seen ? absl::OkStatus() : Invalid("it did not come back attributed to its agent");
  };
  checkup.Require(came_back(canary->saw_exec), "canary exec",
                  "came back as a tool run, with its made-up secret");
  checkup.Require(came_back(canary->saw_open), "canary open",
                  "came back as that tool's read of an environ file");
  const ProtectionStatus& protection = canary->protection;
  if (canary->withheld) return checkup.Add(Result::kOk, "protection", protection.Abilities());
  checkup.Add(config.protect.mode == ProtectMode::kEnforce ? Result::kFailed : Result::kWarning,
              "protection",
              protection.trouble.empty() ? "the canary's tool got a secret that was to be withheld"
                                         : protection.trouble);
}

}  // namespace

absl::StatusOr<int> DoctorCommand(const Options& given, const Config& given_config) {
  Checkup checkup;
  const bool can_load = CheckMachine(checkup);

  Options options = given;
  if (options.config_file.empty() && access(kServiceConfig, F_OK) == 0) {
    options.config_file = kServiceConfig;
    options.service = true;
  }
  const absl::StatusOr<Config> config = LoadConfig(options);
  if (checkup.Require(
          config.status(), "configuration",
          options.config_file.empty() ? "none, so the defaults" : options.config_file)) {
    CheckSetup(options, *config, checkup);
  }
  if (can_load) CheckCapture(config.ok() ? *config : given_config, checkup);

  RETURN_IF_ERROR(
      WriteAll(STDOUT_FILENO, options.format == "json" ? checkup.Json() : checkup.Text()));
  return checkup.failed() ? kExitCheckFailed : kExitOk;
}

}  // namespace picket

#include "config/config.h"

#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "agents/profiles.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/status.h"
#include "base/text.h"
#include "secrets/catalogue.h"
#include "signature/mapping.h"

namespace picket {
namespace {

constexpr uint64_t kMaxConfigBytes = 16 * kMiB;
constexpr uint64_t kMaxStringBytes = uint64_t{kChunkSize} * kMaxChunks;

absl::StatusOr<yaml::Node> ReadDocument(const std::string& path) {
  if (path.empty()) return yaml::Node();
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxConfigBytes));
  ASSIGN_OR_RETURN(std::vector<yaml::Node> documents, yaml::Parse(text, path));
  if (documents.size() > 1) return documents[1].Error("a second document; remove the `---`");
  return documents.empty() ? yaml::Node() : std::move(documents.front());
}

absl::Status ReadScope(const yaml::Node& node, Scope* scope) {
  if (node.is_scalar() && node.text == "host") {
    scope->kind = Scope::Kind::kHost;
    return absl::OkStatus();
  }
  if (node.keys.size() != 1) {
    return node.Error("`scope` is one of: host, {cgroup: PATH}, {pid: N}, {command: [WORD, ...]}");
  }
  yaml::Settings settings(node);
  uint64_t pid = 0;
  settings.Number("pid", 1, kPidLimit, &pid);
  settings.Text("cgroup", &scope->cgroup);
  settings.Texts("command", &scope->command);
  scope->pid = static_cast<int>(pid);
  if (pid != 0) scope->kind = Scope::Kind::kPid;
  if (!scope->cgroup.empty()) scope->kind = Scope::Kind::kCgroup;
  if (!scope->command.empty()) scope->kind = Scope::Kind::kCommand;
  return settings.Finish();
}

absl::Status ReadLimits(const yaml::Node& node, Config* config) {
  yaml::Settings limits(node);
  limits.Size("ring", 4 * kKiB, 1024 * kMiB, &config->capture_limits.ring_bytes);
  limits.Size("argv", 256, kMaxStringBytes, &config->capture_limits.argv_bytes);
  limits.Size("environment", 256, kMaxStringBytes, &config->capture_limits.environment_bytes);
  limits.Size("path", 256, kMaxPath, &config->capture_limits.path_bytes);
  limits.Size("script", 256, 64 * kMiB, &config->tracker_limits.script_bytes);
  limits.Number("ancestors", 1, 1024, &config->tracker_limits.ancestors);
  limits.Size("memory", 8 * kMiB, 64 * 1024 * kMiB, &config->tracker_limits.memory.total);
  limits.Size("rule_file", 256, 1024 * kMiB, &config->tuning.limits.file_bytes);
  limits.Number("condition_nesting", 1, 512, &config->tuning.limits.condition_depth);
  limits.Size("event_line", 256, 1024 * kMiB, &config->event_line_bytes);
  return limits.Finish();
}

absl::Status ReadHistory(const yaml::Node& node, HistoryConfig* history) {
  if (node.is_scalar()) {
    if (absl::SimpleAtob(node.text, &history->enabled)) return absl::OkStatus();
    return node.Error("`history` takes false, or {max_size: 256MiB, max_age: 7d}");
  }
  yaml::Settings settings(node);
  settings.Size("max_size", 4 * kMiB, 1024 * 1024 * kMiB, &history->max_size);
  settings.Duration("max_age", &history->max_age);
  if (history->max_age <= absl::ZeroDuration())
    settings.Check(
        node.Error("`max_age` must be more than 0; to keep nothing, write `history: false`"));
  settings.Flag("all_events", &history->all_events);
  return settings.Finish();
}

absl::Status ReadLabels(const yaml::Node& node, Config* config) {
  if (!node.is_map()) return node.Error("`labels` is a map, such as {env: production}");
  for (size_t i = 0; i < node.keys.size(); ++i) {
    if (!node.items[i].is_scalar()) {
      return node.keys[i].Error("the label `", node.keys[i].text, "` needs one text as its value");
    }
    config->labels[node.keys[i].text] = node.items[i].text;
  }
  return absl::OkStatus();
}

absl::Status ReadHooks(const yaml::Node& node, Config* config) {
  const absl::StatusOr<HookPath> hooks = ParseHookPath(node.text);
  if (!hooks.ok()) return node.Error(hooks.status().message());
  config->hooks = *hooks;
  return absl::OkStatus();
}

absl::Status ReadKnowledge(yaml::Settings& file, Knowledge* knowledge) {
  if (const yaml::Node* programs = file.Get("programs")) file.Check(Programs::Extend(*programs));
  file.Flag("read_credentials_files", &knowledge->read_credentials_files);
  const auto allowed_hosts = std::make_shared<HostList>();
  for (const yaml::Node& host : file.List("allowed_hosts")) file.Check(allowed_hosts->Add(host));
  knowledge->allowed_hosts = allowed_hosts;
  const auto secrets = file.List("secrets");
  const auto agents = file.List("agents");
  const auto advisories = file.List("advisories");
  ASSIGN_OR_RETURN(knowledge->catalogue, Catalogue::Load(secrets));
  ASSIGN_OR_RETURN(knowledge->profiles, Profiles::Load(agents));
  ASSIGN_OR_RETURN(knowledge->advisories, LoadAdvisories(advisories));
  return absl::OkStatus();
}

absl::Status ReadFileSettings(const yaml::Node& document, Config* config) {
  yaml::Settings file(document);
  if (const yaml::Node* scope = file.Get("scope")) file.Check(ReadScope(*scope, &config->scope));
  file.Text("agent", &config->agent);
  if (const yaml::Node* hooks = file.Get("hooks")) file.Check(ReadHooks(*hooks, config));
  file.Check(ReadKnowledge(file, &config->knowledge));
  file.Texts("rules", &config->rules);
  config->tuning = ReadTuning(file);
  config->protect = ReadProtect(file);
  if (const yaml::Node* limits = file.Get("limits")) file.Check(ReadLimits(*limits, config));
  config->sinks = ReadSinks(file);
  config->spool = ReadSpool(file);
  if (const yaml::Node* history = file.Get("history"))
    file.Check(ReadHistory(*history, &config->history));
  if (const yaml::Node* labels = file.Get("labels")) file.Check(ReadLabels(*labels, config));
  file.Duration("drain_timeout", &config->drain_timeout);
  file.Duration("heartbeat", &config->heartbeat);
  config->metrics = ReadMetrics(file);
  file.Text("state_dir", &config->state_dir);
  file.Text("fingerprint_key_file", &config->fingerprint_key_file);
  return file.Finish();
}

void AnchorPaths(const std::filesystem::path& folder, Config* config) {
  const auto anchor = [&](std::string& path) {
    if (!path.empty()) path = folder / path;
  };
  for (std::string& rules : config->rules) {
    if (rules != "builtin") anchor(rules);
  }
  for (SinkConfig& sink : config->sinks) {
    if (sink.kind == SinkKind::kFile) anchor(sink.address);
    for (std::string* file :
         {&sink.credentials_file, &sink.ca_file, &sink.cert_file, &sink.key_file})
      anchor(*file);
  }
  anchor(config->state_dir);
  anchor(config->fingerprint_key_file);
}

absl::Status ApplyScopeFlags(const Options& options, Config* config) {
  std::vector<Scope> given;
  if (!options.command.empty())
    given.push_back({.kind = Scope::Kind::kCommand, .command = options.command});
  if (options.pid != 0) given.push_back({.kind = Scope::Kind::kPid, .pid = options.pid});
  if (!options.cgroup.empty())
    given.push_back({.kind = Scope::Kind::kCgroup, .cgroup = options.cgroup});
  if (options.host) given.push_back({.kind = Scope::Kind::kHost});
  if (given.size() > 1)
    return Invalid("more than one scope; give only one of -- COMMAND, --pid, --cgroup and --host");
  if (!given.empty()) config->scope = std::move(given.front());
  if (!options.agent.empty()) config->agent = options.agent;
  if (!options.hooks.empty()) {
    ASSIGN_OR_RETURN(config->hooks, ParseHookPath(options.hooks));
  }
  if (!options.protect.empty()) {
    ASSIGN_OR_RETURN(config->protect.mode, ParseProtectMode(options.protect));
  }
  // A service that ended here would detect nothing either.
  config->protect.may_fail_to_start = options.service;
  return absl::OkStatus();
}

absl::Status ApplyOutputFlags(const Options& options, Config* config) {
  std::vector<std::string> destinations = options.outputs;
  if (destinations.empty() && config->sinks.empty()) destinations = {"-"};
  std::vector<SinkConfig> sinks;
  for (const std::string& destination : destinations) {
    ASSIGN_OR_RETURN(sinks.emplace_back(), SinkFromFlag(destination, ""));
    InheritSettings(&sinks.back(), config->sinks);
  }
  if (!sinks.empty()) config->sinks = std::move(sinks);
  if (options.drain_timeout) config->drain_timeout = *options.drain_timeout;
  // Other commands have a --format of their own.
  if (options.name != "run" && options.name != "replay") return absl::OkStatus();
  for (SinkConfig& sink : config->sinks) RETURN_IF_ERROR(OverrideFormat(&sink, options.format));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Config> LoadConfig(const Options& options) {
  Config config;
  ASSIGN_OR_RETURN(const yaml::Node document, ReadDocument(options.config_file));
  RETURN_IF_ERROR(ReadFileSettings(document, &config));
  AnchorPaths(std::filesystem::path(options.config_file).parent_path(), &config);

  RETURN_IF_ERROR(ApplyScopeFlags(options, &config));
  RETURN_IF_ERROR(ApplyOutputFlags(options, &config));
  if (!options.rules.empty()) config.rules = options.rules;
  for (const std::string& name : options.mappings) RETURN_IF_ERROR(CheckMappingName(name));
  if (!options.mappings.empty()) config.tuning.mappings = options.mappings;
  if (config.rules.empty()) config.rules = {"builtin"};
  if (!options.state_dir.empty()) config.state_dir = options.state_dir;
  config.leaves_findings_alone = options.name != "run" && !options.keep_findings;
  return config;
}

}  // namespace picket

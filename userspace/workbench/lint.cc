#include <unistd.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/table.h"
#include "base/text.h"
#include "protect/protect_config.h"
#include "workbench/warnings.h"
#include "workbench/workbench.h"

namespace picket {
namespace {

// "<place>: <text>" becomes "<place>: <severity>: <text>".
std::string Labelled(absl::string_view message, absl::string_view file,
                     absl::string_view severity) {
  const size_t end = message.find(": ", absl::StartsWith(message, file) ? file.size() : 0);
  if (end == absl::string_view::npos)
    return Printable(absl::StrCat(severity, ": ", message)) + "\n";
  return Printable(absl::StrCat(message.substr(0, end), ": ", severity, message.substr(end))) +
         "\n";
}

using Blocked = absl::StatusOr<std::vector<std::shared_ptr<const Rule>>>;

std::string BlockedText(const Blocked& blocked, absl::string_view config_file) {
  if (!blocked.ok()) return Labelled(blocked.status().message(), config_file, "error");
  std::string text;
  for (const std::shared_ptr<const Rule>& rule : *blocked) {
    text += Printable(absl::StrCat(rule->Place(), ": blocked: ", rule->Label(), ": ",
                                   CanPrevent(*rule)
                                       ? "prevents a tool's first program from running"
                                       : "only kills the tool run, after the action has begun")) +
            "\n";
  }
  return text;
}

// The worst comes last, where it stays on the screen.
std::string LintText(const RuleSet& rules, const std::vector<std::string>& general,
                     absl::string_view blocked) {
  std::string states;
  std::string warnings;
  std::string errors;
  size_t warning_count = general.size();
  for (const std::string& warning : general) warnings += Labelled(warning, "", "warning");
  for (const std::shared_ptr<const Rule>& rule : rules.rules) {
    for (const std::string& warning : WarningsOf(*rule)) {
      warnings += Labelled(warning, rule->file, "warning");
      ++warning_count;
    }
    if (rule->state == RuleState::kError) {
      errors += Labelled(rule->reason, rule->file, "error");
    } else {
      states +=
          Printable(absl::StrCat(rule->Place(), ": ", StateName(rule->state), ": ", rule->Label(),
                                 rule->reason.empty() ? "" : ": ", rule->reason)) +
          "\n";
    }
  }
  return absl::StrCat(states, warnings, blocked, errors, rules.Totals(), "; ",
                      Counted(warning_count, "warning"), "\n");
}

std::string LintJson(const RuleSet& rules, const std::vector<std::string>& general,
                     const Blocked& blocked) {
  std::string text;
  JsonWriter json(&text);
  WriteRules(rules, json.BeginObject(), WarningsOf);
  json.Key("blocked").BeginArray();
  for (const auto& rule : blocked.value_or(Blocked::value_type())) {
    json.BeginObject().Key("id").String(rule->info.id).Key("name").String(rule->info.name);
    json.Key("effect").String(CanPrevent(*rule) ? "prevents" : "kills").EndObject();
  }
  json.EndArray();
  if (!blocked.ok()) json.Key("block_error").String(blocked.status().message());
  json.Key("warnings").Strings(general).Key("totals").BeginObject();
  for (const RuleState state :
       {RuleState::kActive, RuleState::kPartial, RuleState::kInactive, RuleState::kError}) {
    json.Key(StateName(state)).Number(rules.Count(state));
  }
  json.EndObject().EndObject();
  return text + "\n";
}

}  // namespace

absl::StatusOr<bool> LintRules(const Options& options, const Config& config) {
  const bool as_configured = options.operands.empty();
  const RuleSet rules = LoadRules(as_configured ? config.rules : options.operands, config.tuning);
  std::vector<std::string> general = GeneralWarnings(rules, options.config_file);
  const absl::Status agents =
      CheckProtectedAgents(config.protect, *config.knowledge.profiles, config.agent);
  if (!agents.ok()) general.emplace_back(agents.message());
  // Rules named on the command line need not be all that the configuration blocks.
  ProtectConfig protect = config.protect;
  std::erase_if(protect.block, [&](const yaml::Node& name) {
    return !as_configured && !rules.Find(name.text).ok();
  });
  const Blocked blocked = BlockedRules(protect, rules);
  RETURN_IF_ERROR(WriteAll(
      STDOUT_FILENO, options.format == "json"
                         ? LintJson(rules, general, blocked)
                         : LintText(rules, general, BlockedText(blocked, options.config_file))));
  if (!blocked.ok() || rules.Count(RuleState::kError) > 0) return false;
  const auto is_lax = [](const std::shared_ptr<const Rule>& rule) {
    return IsUnwillinglyInactive(*rule) || !WarningsOf(*rule).empty();
  };
  if (options.strict && (!general.empty() || std::ranges::any_of(rules.rules, is_lax))) {
    Log("--strict allows no warning and no inactive rule");
    return false;
  }
  // One file may well hold only inactive rules, but a configuration must be able to start.
  const absl::Status runnable = rules.CheckRunnable();
  if (runnable.ok() || (!as_configured && !rules.rules.empty())) return true;
  Log(runnable.message());
  return false;
}

}  // namespace picket

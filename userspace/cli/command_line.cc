#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "base/units.h"
#include "daemon/daemon.h"

namespace picket {
namespace {

class Parser {
 public:
  explicit Parser(CommandLine* result) : result_(*result), options_(result->options) {
    app_.set_version_flag("--version", "picket " PICKET_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("`picket COMMAND --help` gives a command's options.");

    CLI::App& run = Add("run", "Watch processes, and write alerts", RunDaemon);
    AddScope(run);
    AddFeed(run);
    run.add_flag("--no-kernel-filter", options_.no_kernel_filter,
                 "Deliver every open, also those that no rule can match");
    run.add_flag("--service", options_.service,
                 "Report to systemd, refuse files that others can write, and fall back on the last "
                 "good rules");
    run.add_flag("--reload-on-change", options_.reload_on_change,
                 "Reload when the configuration, a rule or an output's credentials change");

    CLI::App& doctor = Add("doctor", "Check that picket works on this host", DoctorCommand);
    AddHooks(doctor);
    AddMappings(doctor);
    AddStateDir(doctor);
    AddFormat(doctor, {"text", "json"});

    CLI::App& status = Add("status", "Ask a running sensor how it is doing", StatusCommand);
    AddStateDir(status);
    AddFormat(status, {"text", "json"});

    CLI::App& agents = Add("agents", "List the agents that the sensor has seen", AgentsCommand);
    AddStateDir(agents);
    AddFormat(agents, {"text", "json"});

    AddTriage();

    AddStateDir(Add("reload", "Have a running sensor read its rules and configuration again",
                    ReloadCommand));

    CLI::App& replay = Add("replay", "Match recorded events", ReplayCommand);
    replay.add_option("EVENTS", options_.operands, "A file of JSON lines, or - for standard input")
        ->required()
        ->expected(1);
    AddFeed(replay);
    AddRepeated(replay, "--compare", options_.old_rules,
                "Write no alerts, but list those gained and lost since these rules; repeatable")
        ->type_name("OLD_RULES");
    replay.add_flag("--keep-findings", options_.keep_findings,
                    "Go on from the state folder's findings, and add to them and to its history");

    CLI::App& audit = Add("audit", "Prove that an agent's sandbox is real, and list what to rotate",
                          AuditCommand);
    AddScope(audit);
    AddDuration(audit, "--for", options_.duration, "End the audit after this long");
    AddRepeated(audit, "--output", options_.report_files,
                "Write the report here, repeatable; .json and .html choose the format")
        ->type_name("FILE");
    AddFormat(audit, {"text", "json", "html"});
    audit
        .add_option("--baseline", options_.baseline_file,
                    "An earlier JSON report, to prove which secrets were rotated")
        ->type_name("FILE");
    AddRules(audit);
    AddStateDir(audit);

    AddWorkbench();

    CLI::App& fingerprint =
        Add("fingerprint", "Give the fingerprint of a secret read from standard input",
            FingerprintCommand);
    // Taken only so that the refusal doesn't repeat a secret.
    fingerprint.add_option("VALUE", options_.operands)->group("");
    fingerprint
        .add_option("--check", options_.check_file,
                    "Say which entries of a .env file are secrets, and why; prints no value")
        ->type_name("FILE");
    AddStateDir(fingerprint);
    AddFormat(fingerprint, {"text", "json"});

    CLI::App& spool =
        Add("spool", "See and mend the records that wait for network outputs", SpoolCommand);
    spool.add_option("ACTION", options_.operands,
                     "list | drain | show [OUTPUT] | resend [OUTPUT] | discard OUTPUT | move "
                     "OUTPUT NEW | purge OUTPUT");
    AddStateDir(spool);
    AddRepeated(spool, "--output", options_.outputs, "For drain: an output that isn't configured")
        ->type_name("DEST");
    AddDuration(spool, "--drain-timeout", options_.drain_timeout,
                "For drain: how long to try (10s)");
    AddFormat(spool, {"text", "json"});
  }

  void Parse(std::vector<std::string> words) {
    // What follows `--` is the watched command's, whatever it looks like.
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end() && std::ranges::count(takes_command_, words.front()) > 0) {
      options_.command.assign(dashes + 1, words.end());
      if (options_.command.empty()) return Refuse("no command follows `--`");
      words.erase(dashes, words.end());
    }
    std::ranges::reverse(words);
    try {
      app_.parse(words);
      if (!options_.old_rules.empty()) result_.command = CompareCommand;
      if (result_.command == nullptr) app_.exit(CLI::CallForHelp(), std::cerr);
      if (result_.command == nullptr) result_.exit_status = kExitUsage;
    } catch (const CLI::Success& done) {
      app_.exit(done);
    } catch (const CLI::ExtrasError&) {
      Refuse(Unexpected());
    } catch (const CLI::ParseError& error) {
      Refuse(error.what());
    }
  }

 private:
  CLI::App& Add(const std::string& name, const std::string& purpose, Command* command) {
    CLI::App& app = *app_.add_subcommand(name, purpose);
    app.add_option("--config", options_.config_file, "Configuration file (YAML); flags win over it")
        ->type_name("FILE");
    app.callback([this, name, command] {
      options_.name = name;
      result_.command = command;
    });
    return app;
  }

  static CLI::Option* AddRepeated(CLI::App& app, const std::string& flag,
                                  std::vector<std::string>& values, const std::string& meaning) {
    return app.add_option(flag, values, meaning)->allow_extra_args(false);
  }

  static void AddDuration(CLI::App& app, const std::string& flag,
                          std::optional<absl::Duration>& target, const std::string& meaning) {
    const auto parse = [flag, &target](const std::string& text) {
      const absl::StatusOr<absl::Duration> duration = ParseDuration(text);
      if (!duration.ok())
        throw CLI::ValidationError(flag, std::string(duration.status().message()));
      target = *duration;
    };
    app.add_option_function<std::string>(flag, parse, meaning)->type_name("DURATION");
  }

  void AddFormat(CLI::App& app, const std::vector<std::string>& formats) {
    app.add_option("--format", options_.format, "Format of the output")
        ->check(CLI::IsMember(formats))
        ->type_name("FORMAT");
  }

  void AddRules(CLI::App& app) {
    AddRepeated(app, "--rules", options_.rules,
                "A rule file or folder, repeatable; replaces the shipped pack, which is `builtin`")
        ->type_name("PATH");
    AddMappings(app);
  }

  void AddMappings(CLI::App& app) {
    AddRepeated(app, "--mapping", options_.mappings,
                "Also run the rules for another log, repeatable: auditd, keywords or netzilo")
        ->delimiter(',')
        ->type_name("NAME");
  }

  void AddStateDir(CLI::App& app) {
    app.add_option("--state-dir", options_.state_dir,
                   "Folder of the findings, the history, the spool and the key")
        ->type_name("DIR");
  }

  void AddHooks(CLI::App& app) {
    app.add_option("--hooks", options_.hooks, "auto, tracepoint or fexit")->type_name("PATH");
  }

  void AddScope(CLI::App& app) {
    takes_command_.push_back(app.get_name());
    app.add_option("--pid", options_.pid, "Watch this process and its descendants")
        ->check(CLI::Range(1, int{kPidLimit}).description(""))
        ->type_name("N");
    app.add_option("--cgroup", options_.cgroup, "Watch this cgroup (v2) and those below it")
        ->type_name("PATH");
    app.add_flag("--host", options_.host, "Watch every process");
    app.add_option("--agent", options_.agent, "The root of the scope is an agent of this name")
        ->type_name("NAME");
    app.add_flag("--protect{enforce}", options_.protect,
                 "Keep secrets from tools; --protect=dry-run only reports what it would do")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    AddHooks(app);
    app.footer(
        "Say what to watch: -- COMMAND..., --pid, --cgroup, --host, or `scope` in the "
        "configuration.");
  }

  void AddFeed(CLI::App& app) {
    AddRules(app);
    AddRepeated(app, "--output", options_.outputs,
                "Repeatable: - (default), a path, or a URL: syslog+tcp, syslog+tls, "
                "opensearch+http(s), elasticsearch+http(s), splunk+http(s), otlp+http(s), http(s)")
        ->type_name("DEST");
    AddFormat(app, {"json", "ecs", "ocsf", "text"});
    app.add_option("--record", options_.record_file, "Also write every event, redacted, for replay")
        ->type_name("FILE");
    AddStateDir(app);
    AddDuration(app, "--drain-timeout", options_.drain_timeout,
                "How long to keep delivering before exit (10s)");
    app.add_flag("--no-fold", options_.no_fold, "One alert per match: no folding, no rate limit");
    app.add_flag("--show-suppressed", options_.show_suppressed,
                 "Also write matches that a filter silenced");
  }

  void AddTriage() {
    CLI::App& findings = Add("findings", "List the open findings", FindingsCommand);
    findings.add_option("ID", options_.operands, "Only these findings");
    findings.add_flag("--all", options_.all, "The resolved ones too");
    findings.add_flag("--suggest", options_.suggest,
                      "Print the `accept` entries and filters that would silence them");
    AddStateDir(findings);
    AddFormat(findings, {"text", "json"});

    CLI::App& secrets =
        Add("secrets", "List the exposed secrets that are left to rotate", SecretsCommand);
    secrets.add_flag("--all", options_.all, "The rotated ones too");
    AddStateDir(secrets);
    AddFormat(secrets, {"text", "json"});

    CLI::App& show =
        Add("show", "Tell the story of a finding, an alert or a tool run", ShowCommand);
    show.add_option("ID", options_.operands, "Its id, or the start of it")->required()->expected(1);
    AddStateDir(show);
    AddFormat(show, {"text", "json", "html"});
  }

  void AddWorkbench() {
    CLI::App& lint = Add("lint", "Check rules, or a configuration and its rules", LintCommand);
    lint.add_option("PATH", options_.operands, "Rule files or folders (the configured ones)");
    AddMappings(lint);
    AddFormat(lint, {"text", "json"});
    lint.add_flag("--strict", options_.strict, "Also fail on a warning or an inactive rule");

    CLI::App& test = Add("test", "Run the `tests` in rule files", TestCommand);
    test.add_option("PATH", options_.operands, "Rule files or folders (the configured ones)");
    AddMappings(test);
    AddFormat(test, {"text", "json", "junit"});
    test.add_flag("--strict", options_.strict,
                  "Also fail on a rule with no tests, a warning or an inactive rule");

    CLI::App& explain = Add("explain", "Show why rules match an event, or don't", ExplainCommand);
    explain
        .add_option("EVENTS", options_.operands,
                    "A file of events or alerts as JSON lines, or - for standard input")
        ->expected(1);
    AddRules(explain);
    AddRepeated(explain, "--rule", options_.only_rules, "Show only this rule, repeatable")
        ->type_name("NAME");
    explain.add_option("--command", options_.typed_command,
                       "A command line, as if an agent ran it as a tool; it is never run");
    explain.add_option("--script", options_.script_file, "The script that the command runs")
        ->type_name("FILE");
    AddRepeated(explain, "--set", options_.assignments,
                "Set a field of that event, repeatable; an empty value removes it")
        ->type_name("FIELD=VALUE");

    CLI::App& rules = Add("rules", "List the loaded rules, or print one", RulesCommand);
    rules.add_option("NAME", options_.operands, "A rule's name or id")->expected(1);
    AddRules(rules);
    AddFormat(rules, {"text", "json", "navigator"});

    AddFormat(Add("fields", "List the fields that rules can use", FieldsCommand), {"text", "json"});
  }

  CLI::App& Chosen() {
    return app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front();
  }

  // Names only the first stray word: the rest may be a command with secrets in it.
  std::string Unexpected() {
    const std::vector<std::string> stray = app_.remaining(true);
    const std::string word = stray.empty() ? "" : stray.front().substr(0, stray.front().find('='));
    std::vector<std::string> known;
    for (const CLI::Option* option : Chosen().get_options()) known.push_back(option->get_name());
    for (const CLI::App* command : Chosen().get_subcommands({}))
      known.push_back(command->get_name());
    std::string mend = DidYouMean(word, {known.begin(), known.end()});
    if (mend.empty() && !word.starts_with('-') &&
        std::ranges::count(takes_command_, Chosen().get_name()) > 0) {
      mend = "; put `--` before the command to watch";
    }
    return absl::StrCat("unexpected `", word, "`", mend);
  }

  void Refuse(absl::string_view cause) {
    const std::string command = &Chosen() == &app_ ? "" : Chosen().get_name() + " ";
    Log(absl::StrCat(cause, " (see `picket ", command, "--help`)"));
    result_.command = nullptr;
    result_.exit_status = kExitUsage;
  }

  CommandLine& result_;
  Options& options_;
  CLI::App app_{"picket: an eBPF detection sensor for servers that run AI agents", "picket"};
  std::vector<std::string> takes_command_;
};

}  // namespace

CommandLine ParseCommandLine(int argc, char** argv) {
  CommandLine result;
  Parser(&result).Parse({argv + 1, argv + argc});
  return result;
}

}  // namespace picket

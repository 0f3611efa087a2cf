#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace picket {

// The command line, as typed. What is empty was not given.
struct Options {
  std::string name;  // Of the command, such as "run".
  std::string config_file;
  std::vector<std::string> rules;
  std::vector<std::string> mappings;
  std::string format;
  std::string state_dir;
  std::vector<std::string> operands;  // PATH..., EVENTS.jsonl or NAME.

  // Scope and capture: run, audit, doctor.
  std::vector<std::string> command;
  int pid = 0;
  std::string cgroup;
  bool host = false;
  std::string agent;
  std::string hooks;
  std::string protect;  // The mode.
  bool no_kernel_filter = false;
  bool service = false;
  bool reload_on_change = false;

  // The feed: run, replay.
  std::vector<std::string> outputs;
  std::string record_file;
  std::optional<absl::Duration> drain_timeout;
  bool no_fold = false;
  bool show_suppressed = false;
  bool keep_findings = false;

  // findings, secrets.
  bool all = false;
  bool suggest = false;

  std::vector<std::string> old_rules;  // replay --compare.
  bool strict = false;                 // lint, test.

  // explain.
  std::optional<std::string> typed_command;
  std::string script_file;
  std::vector<std::string> assignments;
  std::vector<std::string> only_rules;

  std::string check_file;  // fingerprint.

  // audit.
  std::vector<std::string> report_files;
  std::string baseline_file;
  std::optional<absl::Duration> duration;
};

}  // namespace picket

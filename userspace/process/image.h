#pragma once

#include <memory>
#include <string>
#include <vector>

#include "capture/records.h"
#include "process/container.h"
#include "process/invocation.h"
#include "secrets/environment.h"

namespace picket {

// What a process runs from one exec to the next. Forks share it. All its text is UTF-8, and raw:
// redact it before it is shown.
struct Image {
  Image() = default;
  Image(const Image&) = delete;  // `argv` and `invocation` point into it.

  std::string exe;  // Empty if the exec was lost and the process is gone.
  absl::string_view exe_status;
  std::string command;
  std::vector<absl::string_view> argv;
  Invocation invocation;
  std::string program;
  std::string cwd;
  std::string script_path;      // Absolute.
  std::string raw_script_path;  // The same, with the bytes that open it.
  Container container;
  std::shared_ptr<const Environment> environment = std::make_shared<Environment>();
  std::vector<Hold> holds;  // On the secrets in `command`.
  bool exe_cut = false;
  bool cwd_cut = false;
  bool argv_cut = false;
};

std::shared_ptr<const Image> MakeImage(const Exec& exec, EnvironmentReducer& reducer,
                                       Redactor& redactor);

}  // namespace picket

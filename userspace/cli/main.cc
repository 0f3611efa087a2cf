#include "base/text.h"
#include "cli/command_line.h"

int main(int argc, char** argv) {
  using namespace picket;
  const CommandLine line = ParseCommandLine(argc, argv);
  if (line.command == nullptr) return line.exit_status;

  const absl::StatusOr<Config> config = LoadConfig(line.options);
  const absl::StatusOr<int> status =
      config.ok() ? line.command(line.options, *config) : config.status();
  if (status.ok()) return *status;
  Log(status.status().message());
  // Finding a mistake in the configuration is lint's job, and no mistake in its use.
  return line.options.name == "lint" && !config.ok() ? kExitCheckFailed : kExitUsage;
}

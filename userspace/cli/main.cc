#include <malloc.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/command_line.h"

int main(int argc, char** argv) {
  using namespace picket;
  // Left to itself, malloc raises both, and then keeps what the threads that compile rules have
  // freed.
  mallopt(M_TRIM_THRESHOLD, 1 * kMiB);
  mallopt(M_MMAP_THRESHOLD, 4 * kMiB);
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

#pragma once

#include "cli/commands.h"

namespace picket {

struct CommandLine {
  Command* command = nullptr;  // Null after help, the version or a mistake, which are printed.
  Options options;
  int exit_status = kExitOk;
};

CommandLine ParseCommandLine(int argc, char** argv);

}  // namespace picket

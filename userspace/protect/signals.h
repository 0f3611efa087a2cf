#pragma once

#include "capture/kernel_protection.h"
#include "process/tree.h"

namespace picket {

// Never reaches a later process with the same pid. False if this one is gone.
bool SendSignal(const KernelProtection& kernel, const ProcessRef& process, int signal);

// Kills every process that the tree knows of this tool run. Gives whether any still lived.
bool KillRun(const KernelProtection& kernel, const ProcessTree& tree, const ToolRun& run);

// Whether the process is stopped on its way out of exec, as a sensor leaves it that was killed
// together with its watchdog. It reads /proc, and may block.
bool IsStranded(const ProcessRef& process);

}  // namespace picket

#pragma once

#include <sys/types.h>

#include "absl/status/status.h"
#include "capture/capture.h"

// Checks at the start that protection can work. Each tries the real call on `own_child`, a fork of
// this process.
namespace picket {

// Whether this process may signal a tool and edit its memory. An error gives cause and fix.
absl::Status CheckMayHold(pid_t own_child);

// Attaches the first programs that really refuse a guarded process. LSM programs attach, and never
// fire, unless the kernel's `lsm=` names bpf.
GuardKind ChooseGuard(Capture& capture, pid_t own_child);

}  // namespace picket

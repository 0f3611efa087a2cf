// All hooks are one object, since they share the ring, the scope and the filter. Functions that are
// not static are verified once each, however often they are called.
#include "hooks_fexit.h"
#include "hooks_fexit_changes.h"
#include "hooks_guard.h"
#include "hooks_tracepoint.h"
#include "process.h"

// The kernel offers its tracing helpers only to programs that declare a GPL-compatible licence.
char kLicense[] SEC("license") = "GPL";

// The same programs and maps for older kernels. See portability.h. Its fexit hooks are never
// loaded.
#define BASIC_KERNEL
#include "sensor.bpf.c"  // NOLINT(bugprone-suspicious-include)

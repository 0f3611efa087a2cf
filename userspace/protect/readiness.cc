#include "protect/readiness.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/uio.h>

#include "base/file.h"
#include "base/status.h"
#include "capture/loader.h"

namespace picket {
namespace {

constexpr absl::string_view kServiceMend =
    "; for the service, install the drop-in that docs/protect.md names";

// A fork has this at the same address.
char probe_byte = 0;

bool Reaches(pid_t child, decltype(&process_vm_readv) call) {
  const iovec byte{&probe_byte, 1};
  return call(child, &byte, 1, &byte, 1, 0) == 1;
}

bool OpensEnviron(pid_t child) {
  return Descriptor(open(absl::StrCat("/proc/", child, "/environ").c_str(), O_RDONLY | O_CLOEXEC))
      .valid();
}

bool Refuses(const KernelProtection& kernel, pid_t child) {
  kernel.MarkSelf(kGuarded);
  const bool refuses = !OpensEnviron(child) && !Reaches(child, process_vm_readv);
  kernel.MarkSelf(0);
  return refuses && OpensEnviron(child);
}

}  // namespace

absl::Status CheckMayHold(pid_t own_child) {
  if (!HasCapability(CAP_KILL))
    return absl::PermissionDeniedError(absl::StrCat("protection needs CAP_KILL", kServiceMend));
  if (Reaches(own_child, process_vm_readv) && Reaches(own_child, process_vm_writev))
    return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(
      SystemError("protection cannot edit another process").message(),
      "; it needs CAP_SYS_PTRACE, process_vm_readv, process_vm_writev and kernel.yama.ptrace_scope "
      "below 3",
      kServiceMend));
}

GuardKind ChooseGuard(Capture& capture, pid_t own_child) {
  if (capture.hook_path() != HookPath::kFexit) return GuardKind::kKill;
  KernelProtection& kernel = *capture.protection();
  for (const GuardKind kind : {GuardKind::kLsm, GuardKind::kFmodRet}) {
    if (!kernel.AttachRefusal(kind) || !Refuses(kernel, own_child)) continue;
    capture.DetachReadGuard();
    return kind;
  }
  kernel.DetachRefusal();
  return GuardKind::kKill;
}

}  // namespace picket

#include "protect/signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "process/inspect/procfs.h"

namespace picket {
namespace {

// Whatever call it came by, a new program's registers name its own kind's execve.
constexpr int kExecCalls[] = {SYS_execve, SYS_execveat, 11 /* 32-bit execve */};

}  // namespace

bool SendSignal(const KernelProtection& kernel, const ProcessRef& process, int signal) {
  const Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, process.pid, 0)));
  return handle.valid() && kernel.Mark(process, 0, kKeepMarks) != kProcessGone &&
         syscall(SYS_pidfd_send_signal, handle.get(), signal, nullptr, 0) == 0;
}

bool KillRun(const KernelProtection& kernel, const ProcessTree& tree, const ToolRun& run) {
  std::vector<ProcessRef> members;
  for (const auto& [tgid, process] : tree.processes()) {
    if (process.role == Role::kTool && process.run->flow == run.flow)
      members.push_back(process.ref);
  }
  // A shell that outlived its child would go on to its next command.
  std::ranges::sort(members, {}, &ProcessRef::start);
  return std::ranges::count_if(members, [&](const ProcessRef& member) {
           return SendSignal(kernel, member, SIGKILL);
         }) > 0;
}

bool IsStranded(const ProcessRef& process) {
  const std::optional<ProcFolder> folder = ProcFolder::Open(process);
  if (!folder || !absl::StrContains(folder->Read("status", 4 * kKiB), "\nState:\tT")) return false;
  // The arguments of the call are gone with the old program.
  const std::string call = folder->Read("syscall", kKiB);
  return std::ranges::any_of(kExecCalls, [&](int number) {
    return call.starts_with(absl::StrCat(number, " 0x0 0x0 0x0 "));
  });
}

}  // namespace picket

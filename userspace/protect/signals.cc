#include "protect/signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "process/inspect/procfs.h"

namespace picket {
namespace {

std::vector<std::string> Words(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \n"), absl::SkipEmpty());
}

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

// Only before its first instruction is a program's stack pointer still at the stack's start.
bool IsStranded(const ProcessRef& process) {
  constexpr size_t kStackStartAfterName = 25;
  const std::optional<ProcFolder> folder = ProcFolder::Open(process);
  if (!folder) return false;
  const std::string stat = folder->Read("stat", 4 * kKiB);
  const std::vector<std::string> fields = Words(stat.substr(stat.rfind(')') + 1));
  if (fields.size() <= kStackStartAfterName || fields[0] != "T") return false;
  const std::vector<std::string> registers = Words(folder->Read("syscall", kKiB));
  uint64_t start = 0;
  return registers.size() >= 3 && absl::SimpleAtoi(fields[kStackStartAfterName], &start) &&
         registers[registers.size() - 2] == absl::StrCat("0x", absl::Hex(start));
}

}  // namespace picket

#include "capture/refusal.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/units.h"

namespace picket {
namespace {

// The verifier's last line before its statistics, or nothing if it gave no reason.
absl::string_view VerifierReason(absl::string_view log) {
  absl::string_view reason;
  bool in_log = false;
  for (const absl::string_view line : absl::StrSplit(log, '\n', absl::SkipEmpty())) {
    if (in_log && (absl::StartsWith(line, "processed ") || absl::StartsWith(line, "-- END"))) break;
    if (in_log) reason = line;
    in_log |= absl::StrContains(line, "-- BEGIN PROG LOAD LOG --");
  }
  return reason;
}

// Lockdown takes these helpers away, and the verifier words that as if they had never existed.
// Linux 7 adds advice after that line.
bool MayNotReadKernel(absl::string_view log) {
  return absl::StrContains(log, "unknown func bpf_probe_read") ||
         absl::StrContains(log, "cannot use helper bpf_probe_read");
}

}  // namespace

Refusal InspectRefusal(int error, std::string libbpf_log) {
  // The kernel refuses this size before it asks any security module.
  const bool reached_kernel = syscall(SYS_bpf, 0, nullptr, kMiB) != 0 && errno == E2BIG;
  return {.error = error,
          .libbpf_log = std::move(libbpf_log),
          .call_blocked = !reached_kernel,
          .has_seccomp = prctl(PR_GET_SECCOMP) > 0,
          .security_modules = ReadFile("/sys/kernel/security/lsm", kKiB).value_or("")};
}

std::string ExplainRefusal(const Refusal& refusal) {
  if (refusal.call_blocked && refusal.has_seccomp) {
    return "a seccomp filter denies the bpf system call; allow it in the container's seccomp "
           "profile or the unit's SystemCallFilter";
  }
  if (refusal.call_blocked && refusal.error == ENOSYS)
    return "this kernel has no bpf system call; use one built with CONFIG_BPF_SYSCALL=y";
  const absl::string_view reason = VerifierReason(refusal.libbpf_log);
  if (MayNotReadKernel(refusal.libbpf_log)) {
    return "kernel lockdown is in confidentiality mode, which forbids BPF programs to read kernel "
           "memory; boot with lockdown=integrity";
  }
  if (!reason.empty()) {
    return absl::StrCat("the kernel's verifier rejected it: ", reason,
                        "; picket needs Linux 5.10 or later");
  }
  const std::string error = std::generic_category().message(refusal.error);
  if (refusal.error != EPERM && refusal.error != EACCES)
    return absl::StrCat("the kernel refused it: ", error);
  const absl::string_view modules = absl::StripAsciiWhitespace(refusal.security_modules);
  return absl::StrCat("a security module or the kernel's own policy denies it (", error,
                      "), though picket has the capabilities; look for the denial in the audit log",
                      modules.empty() ? "" : ". The active modules are ", modules);
}

}  // namespace picket

#include "process/inspect/procfs.h"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace picket {
namespace {

bool StartedAt(absl::string_view stat, uint64_t start_nanoseconds) {
  constexpr size_t kStartTimeAfterName = 20;
  const std::vector<absl::string_view> fields =
      absl::StrSplit(stat.substr(stat.rfind(')') + 1), ' ');
  uint64_t ticks = 0;
  return fields.size() > kStartTimeAfterName &&
         absl::SimpleAtoi(fields[kStartTimeAfterName], &ticks) &&
         ticks == start_nanoseconds / (1'000'000'000 / sysconf(_SC_CLK_TCK));
}

// As the exec hook chooses: that of v2, or at its root that of v1's pids controller.
std::string CgroupIn(absl::string_view listing) {
  absl::string_view pids;
  for (const absl::string_view line : absl::StrSplit(listing, '\n')) {
    const std::vector<absl::string_view> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    if (parts[0] == "0" && parts[2] != "/") return std::string(parts[2]);
    if (parts[1] == "pids") pids = parts[2];
  }
  return std::string(pids);
}

Captured<absl::string_view> CutTo(absl::string_view bytes, size_t limit) {
  return {bytes.substr(0, limit), bytes.size() > limit};
}

}  // namespace

std::optional<ProcFolder> ProcFolder::Open(const ProcessRef& process) {
  ProcFolder folder(Descriptor(
      open(absl::StrCat("/proc/", process.pid).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)));
  if (!StartedAt(folder.Read("stat", 4 * kKiB), process.start)) return std::nullopt;
  return folder;
}

std::string ProcFolder::Read(const char* name, size_t limit) const {
  const Descriptor file(openat(folder_.get(), name, O_RDONLY | O_CLOEXEC));
  return ReadUpTo(file.get(), limit).value_or("");
}

Descriptor ProcFolder::OpenRoot() const {
  return Descriptor(openat(folder_.get(), "root", O_PATH | O_CLOEXEC));
}

// The kernel writes these paths from our root, which for a chroot is above the process's own.
std::string ProcFolder::Link(const char* name) const {
  const std::string path = ReadLink(folder_.get(), name);
  const std::string root = ReadLink(folder_.get(), "root");
  if (path == root && !path.empty()) return "/";
  return path.starts_with(root + "/") ? path.substr(root.size()) : path;
}

OwnedExec::OwnedExec(const Exec& exec)
    : exec_(exec),
      shebang_script_(exec.shebang_script),
      argv_(exec.argv.bytes),
      environment_(exec.environment.bytes) {
  exec_.shebang_script = shebang_script_;
  exec_.argv.bytes = argv_;
  exec_.environment.bytes = environment_;
}

OwnedExec::~OwnedExec() { explicit_bzero(environment_.data(), environment_.size()); }

std::shared_ptr<OwnedExec> ReadRunningProcess(const ProcessRef& process,
                                              const CaptureLimits& limits) {
  const std::optional<ProcFolder> folder = ProcFolder::Open(process);
  if (!folder) return nullptr;
  std::string argv = folder->Read("cmdline", limits.argv_bytes + 1);
  std::string environment = folder->Read("environ", limits.environment_bytes + 1);
  // A process that sets its title pads the rest of its arguments with NULs.
  while (argv.ends_with(std::string_view("\0\0", 2))) argv.pop_back();
  const std::string link = folder->Link("exe");
  absl::string_view exe = link;
  const bool unlinked = absl::ConsumeSuffix(&exe, " (deleted)");
  auto running = std::make_shared<OwnedExec>(
      Exec{.exe = {std::string(exe)},
           .cwd = {folder->Link("cwd")},
           .exe_unlinked = unlinked,
           .cgroup = CgroupIn(folder->Read("cgroup", 16 * kKiB)),
           .argv = CutTo(argv, limits.argv_bytes),
           .environment = CutTo(environment, limits.environment_bytes)});
  explicit_bzero(environment.data(), environment.size());
  return running;
}

std::string ReadLink(int folder, const char* name) {
  char target[PATH_MAX];
  const ssize_t size = readlinkat(folder, name, target, sizeof target);
  return {target, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace picket

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/status.h"
#include "base/units.h"

namespace picket {

Descriptor::~Descriptor() {
  if (valid()) close(fd_);
}

absl::StatusOr<std::string> ReadUpTo(int fd, size_t limit) {
  std::string bytes;
  char block[16384];
  while (bytes.size() < limit) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(fd, block, std::min(sizeof block, limit - bytes.size())));
    if (count < 0) return SystemError("cannot read");
    if (count == 0) break;
    bytes.append(block, count);
  }
  return bytes;
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return SystemError(path, ": cannot open");
  absl::StatusOr<std::string> bytes = ReadUpTo(file.get(), limit + 1);
  if (!bytes.ok()) return Invalid(path, ": ", bytes.status().message());
  if (bytes->size() > limit) return Invalid(path, ": larger than the limit of ", FormatSize(limit));
  return bytes;
}

absl::Status WriteAll(int fd, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) return SystemError("cannot write");
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::Status ReplaceFile(const std::string& path, absl::string_view bytes) {
  const std::string draft = path + ".new";
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (file.valid() && WriteAll(file.get(), bytes).ok() && fdatasync(file.get()) == 0 &&
      rename(draft.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status error = SystemError(path, ": cannot save");
  unlink(draft.c_str());
  return error;
}

}  // namespace picket

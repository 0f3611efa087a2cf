#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace picket {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }
  // The caller owns it from now on.
  int Release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

// Reads to the end, or until `limit` bytes are read.
absl::StatusOr<std::string> ReadUpTo(int fd, size_t limit);

// The whole file. One longer than `limit` is refused, by name.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit);

absl::Status WriteAll(int fd, absl::string_view bytes);

// Gives `path` this content, for its owner alone. A crash leaves the old content or the new.
absl::Status ReplaceFile(const std::string& path, absl::string_view bytes);

}  // namespace picket

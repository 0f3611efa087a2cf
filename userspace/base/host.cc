#include "base/host.h"

#include <pwd.h>
#include <sys/utsname.h>

#include <ctime>

#include "absl/strings/numbers.h"
#include "base/text.h"

namespace picket {

std::optional<User> SudoCaller() {
  User user{};
  if (geteuid() == 0 &&
      absl::SimpleAtoi(absl::NullSafeStringView(std::getenv("SUDO_UID")), &user.uid) &&
      absl::SimpleAtoi(absl::NullSafeStringView(std::getenv("SUDO_GID")), &user.gid)) {
    return user;
  }
  return std::nullopt;
}

std::string HostName() {
  const absl::string_view given = absl::NullSafeStringView(std::getenv("PICKET_HOSTNAME"));
  if (!given.empty()) return ToUtf8(given);
  utsname host{};
  uname(&host);
  return ToUtf8(host.nodename);
}

std::string UserName(uint32_t uid) {
  passwd user;
  passwd* found = nullptr;
  char strings[4096];
  getpwuid_r(uid, &user, strings, sizeof strings, &found);
  return found != nullptr ? ToUtf8(found->pw_name) : std::to_string(uid);
}

uint64_t NanosecondsSinceBoot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return uint64_t{1'000'000'000} * now.tv_sec + now.tv_nsec;
}

}  // namespace picket

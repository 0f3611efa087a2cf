#include "base/host.h"

#include <sys/utsname.h>

#include <ctime>

#include "base/text.h"

namespace picket {

std::string HostName() {
  utsname host{};
  uname(&host);
  return ToUtf8(host.nodename);
}

uint64_t NanosecondsSinceBoot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return uint64_t{1'000'000'000} * now.tv_sec + now.tv_nsec;
}

}  // namespace picket

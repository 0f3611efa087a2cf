#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

namespace picket {

struct User {
  uid_t uid;
  gid_t gid;
};

// Who called sudo, if picket runs as root under it.
std::optional<User> SudoCaller();

// PICKET_HOSTNAME if that is set, since in a container the kernel gives the container's name.
std::string HostName();

// The number as text, for a user without a name.
std::string UserName(uint32_t uid);

// The clock of the kernel's records. It counts through a suspend, and is never stepped.
uint64_t NanosecondsSinceBoot();

}  // namespace picket

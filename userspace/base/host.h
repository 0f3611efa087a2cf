#pragma once

#include <cstdint>
#include <string>

namespace picket {

std::string HostName();

// The number as text, for a user without a name.
std::string UserName(uint32_t uid);

// The clock of the kernel's records. It counts through a suspend, and is never stepped.
uint64_t NanosecondsSinceBoot();

}  // namespace picket

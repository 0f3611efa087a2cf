#pragma once

#include <cstdint>
#include <string>

namespace picket {

std::string HostName();

// The clock of the kernel's records. It counts through a suspend, and is never stepped.
uint64_t NanosecondsSinceBoot();

}  // namespace picket

#pragma once

#include <cstdint>
#include <cstdlib>

#include "base/text.h"

namespace picket {

// A broken promise is a finding, as a crash is.
inline void Require(bool holds, absl::string_view promise, absl::string_view detail = "") {
  if (holds) return;
  Log(promise);
  Log(detail);
  std::abort();
}

// Each target defines this.
void Fuzz(absl::string_view input);

}  // namespace picket

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one translation unit.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  picket::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}

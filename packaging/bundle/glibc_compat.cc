// The two functions that Debian 12's libstdc++ and libgcc_s take from a glibc newer than 2.34. The
// program exports them, and bundle.py lets those libraries' copies load without the newer versions.

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace {

struct Search {
  uintptr_t address;
  dl_find_object* result;
};

int DescribeIfHolder(dl_phdr_info* object, size_t, void* argument) {
  const auto& search = *static_cast<Search*>(argument);
  dl_find_object found{};
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const auto& segment = object->dlpi_phdr[i];
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) {
      found.dlfo_eh_frame = reinterpret_cast<void*>(start);
    } else if (segment.p_type == PT_LOAD && search.address - start < segment.p_memsz) {
      found.dlfo_map_start = reinterpret_cast<void*>(start);
      found.dlfo_map_end = reinterpret_cast<void*>(start + segment.p_memsz);
    }
  }
  if (found.dlfo_map_end == nullptr) return 0;
  *search.result = found;
  return 1;
}

}  // namespace

// For exceptions. The unwinder reads only `dlfo_eh_frame`.
extern "C" int _dl_find_object(void* address, dl_find_object* result) noexcept {
  Search search{reinterpret_cast<uintptr_t>(address), result};
  return dl_iterate_phdr(DescribeIfHolder, &search) == 1 ? 0 : -1;
}

// For std::random_device.
extern "C" uint32_t arc4random() noexcept {
  uint32_t value = 0;
  if (getentropy(&value, sizeof value) != 0) std::abort();
  return value;
}

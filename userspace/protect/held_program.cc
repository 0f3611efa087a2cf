#include "protect/held_program.h"

#include <sys/uio.h>

#include <atomic>

#include "base/host.h"
#include "protect/watchdog.h"

namespace picket {
namespace {

// So that an edit and the watchdog's SIGCONT don't meet.
constexpr uint64_t kSafetyMarginNanoseconds = 50'000'000;

iovec Remote(uint64_t address, const std::string& copy) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): another process's address.
  return {reinterpret_cast<void*>(address), copy.size()};
}

}  // namespace

HeldProgram::~HeldProgram() { EndHold(kernel_.holds().slots[hold_.slot], hold_.state); }

bool HeldProgram::IsOverdue() const {
  return NanosecondsSinceBoot() + kSafetyMarginNanoseconds >= hold_.state + kLongestHoldNanoseconds;
}

bool HeldProgram::IsAwaited() const {
  return std::atomic_ref(kernel_.holds().slots[hold_.slot].state) == hold_.state;
}

bool HeldProgram::Read(InitialStack& stack) const {
  stack.table.resize(hold_.argv_start - hold_.stack_start);
  stack.environment.resize(hold_.environment_end - hold_.environment_start);
  stack.environment_address = hold_.environment_start;
  return Transfer(stack, /*writes=*/false);
}

bool HeldProgram::Write(InitialStack& stack) const {
  return IsInTime() && Transfer(stack, /*writes=*/true);
}

bool HeldProgram::Transfer(InitialStack& stack, bool writes) const {
  const iovec local[] = {{stack.table.data(), stack.table.size()},
                         {stack.environment.data(), stack.environment.size()}};
  const iovec remote[] = {Remote(hold_.stack_start, stack.table),
                          Remote(hold_.environment_start, stack.environment)};
  return (writes ? process_vm_writev : process_vm_readv)(static_cast<pid_t>(process_.pid), local, 2,
                                                         remote, 2, 0) ==
         std::ssize(stack.table) + std::ssize(stack.environment);
}

}  // namespace picket

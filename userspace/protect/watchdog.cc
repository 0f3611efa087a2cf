#include "protect/watchdog.h"

#include <linux/capability.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/host.h"
#include "base/status.h"

namespace picket {
namespace {

constexpr int kPeriodMilliseconds = 100;

// Gives how many it ended. A hold that is just beginning makes `any_left` true.
uint64_t EndHoldsOlderThan(uint64_t age, HoldTable& holds, bool* any_left) {
  uint64_t ended = 0;
  for (HoldSlot& slot : holds.slots) {
    const uint64_t state = std::atomic_ref(slot.state);
    if (state == 0) continue;
    if ((state & kPhaseMask) == kPhaseStopped && state + age <= NanosecondsSinceBoot()) {
      ended += EndHold(slot, state);
    } else {
      *any_left = true;
    }
  }
  return ended;
}

void EndAllHolds(HoldTable& holds) {
  std::atomic_ref(holds.enforcing) = 0;
  for (bool any_left = true; std::exchange(any_left, false);) {
    EndHoldsOlderThan(0, holds, &any_left);
    if (any_left) poll(nullptr, 0, 1);
  }
}

// The sensor has threads, so its fork makes only system calls.
[[noreturn]] void Serve(HoldTable& holds, int lifeline) {
  // What ends the sensor's process group, or all that is called picket, must not end this too.
  setsid();
  prctl(PR_SET_NAME, "hold-watchdog");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  __user_cap_data_struct only_kill[2] = {{1U << CAP_KILL, 1U << CAP_KILL}};
  syscall(SYS_capset, &header, only_kill);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);

  for (pollfd sensor{STDIN_FILENO, POLLIN}; poll(&sensor, 1, kPeriodMilliseconds) <= 0;) {
    bool unused = false;
    std::atomic_ref(holds.overdue) += EndHoldsOlderThan(kLongestHoldNanoseconds, holds, &unused);
  }
  EndAllHolds(holds);
  _exit(0);
}

}  // namespace

// The signal comes first: whoever dies between the two steps then leaves nothing stopped.
bool EndHold(HoldSlot& slot, uint64_t state) {
  const auto pid = static_cast<pid_t>(std::atomic_ref(slot.pid).load());
  if (std::atomic_ref(slot.state) != state) return false;
  kill(pid, SIGCONT);
  __u64 expected = state;
  std::atomic_ref(slot.state).compare_exchange_strong(expected, 0);
  return true;
}

absl::StatusOr<std::unique_ptr<Watchdog>> Watchdog::Start(HoldTable& holds) {
  std::unique_ptr<Watchdog> watchdog(new Watchdog(holds));
  RETURN_IF_ERROR(watchdog->Fork());
  return watchdog;
}

absl::Status Watchdog::Fork() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return SystemError("cannot start the watchdog");
  Descriptor ours(ends[0]);
  Descriptor its(ends[1]);
  const pid_t pid = fork();
  if (pid < 0) return SystemError("cannot start the watchdog");
  if (pid == 0) Serve(holds_, its.get());
  its = Descriptor();
  pid_ = pid;
  lifeline_ = std::move(ours);
  return ReadUpTo(lifeline_.get(), 1).status();
}

Watchdog::~Watchdog() {
  EndAllHolds(holds_);
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Watchdog::KeepRunning() {
  int status = 0;
  const pid_t changed = waitpid(pid_, &status, WNOHANG | WUNTRACED);
  if (changed == 0) return true;
  if (changed == pid_ && WIFSTOPPED(status)) return kill(pid_, SIGCONT) == 0;
  pid_ = 0;
  return false;
}

}  // namespace picket

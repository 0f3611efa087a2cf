#pragma once

#include "capture/kernel_protection.h"
#include "capture/records.h"
#include "protect/initial_stack.h"

namespace picket {

// A program that the kernel stopped before its first instruction. It goes on when this ends, unless
// the watchdog came first.
class HeldProgram {
 public:
  // For an exec whose hold's outcome is kHeld. `kernel` must outlive this.
  HeldProgram(const KernelProtection& kernel, const Exec& exec)
      : kernel_(kernel), process_(exec.head.self), exec_id_(exec.head.exec_id), hold_(exec.hold) {}
  HeldProgram(const HeldProgram&) = delete;
  ~HeldProgram();

  bool IsOverdue() const;  // The watchdog may end the hold, or has.
  bool IsAwaited() const;  // Neither the watchdog nor its exit has ended it.
  bool IsInTime() const { return !IsOverdue() && IsAwaited(); }
  // Any process of its user can send it SIGCONT, so being in time doesn't prove that it waits.
  MarkResult Check() const {
    return kernel_.Mark(process_, exec_id_, kKeepMarks, hold_.page_faults);
  }
  uint64_t exec_id() const { return exec_id_; }

  bool Read(InitialStack& stack) const;
  bool Write(InitialStack& stack) const;

 private:
  bool Transfer(InitialStack& stack, bool writes) const;

  const KernelProtection& kernel_;
  ProcessRef process_;
  uint64_t exec_id_;
  HoldTicket hold_;
};

}  // namespace picket

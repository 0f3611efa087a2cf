#pragma once

#include <cstdint>
#include <memory>

#include "bpf/abi.h"
#include "capture/sensor_object.h"

struct refusal_bpf;  // NOLINT(readability-identifier-naming): bpftool names it.

namespace picket {

// How the kernel keeps a tool out of another process.
enum class GuardKind : uint8_t { kKill, kLsm, kFmodRet };

// The kernel's half of protection: each process's marks, the holds, and the programs that refuse.
class KernelProtection {
 public:
  explicit KernelProtection(std::shared_ptr<sensor_bpf> sensor) : sensor_(std::move(sensor)) {}

  // Sets `marks`, unless they are kKeepMarks or the process no longer runs the program of that
  // exec. `page_faults` is its hold's count, by which the result tells whether it has run.
  MarkResult Mark(const ProcessRef& process, uint64_t exec_id, uint32_t marks,
                  uint64_t page_faults = 0) const;
  void MarkSelf(uint32_t marks) const;

  // Shared with the kernel, and with a fork.
  HoldTable& holds() const;

  // In place of any that are attached. That they attach doesn't prove that they fire. False if the
  // kernel won't take them.
  bool AttachRefusal(GuardKind kind);
  void DetachRefusal() { refusal_.reset(); }

 private:
  MarkResult Run(MarkRequest request) const;

  std::shared_ptr<sensor_bpf> sensor_;
  std::shared_ptr<refusal_bpf> refusal_;
};

}  // namespace picket

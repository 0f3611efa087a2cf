#pragma once

#include "process/tree.h"
#include "schema/event.h"

namespace picket {

// What acts on the processes that the tracker follows. No call may wait for a disk or a process.
class Enforcer {
 public:
  virtual ~Enforcer() = default;

  // A process was forked, found running, or given another role.
  virtual void OnPlaced(Process& process) = 0;
  // It has its new role, and nothing else has seen `image`, which is its new one and may be
  // changed.
  virtual void OnExec(const Exec& exec, Process& process, Image& image,
                      EnvironmentReducer& reducer) = 0;
  virtual void OnMemoryAccess(const MemoryRecord& access) = 0;
  // Before any rule sees the event. `process` and `target` are as they were then.
  virtual void OnEvent(Event& event, const Process& process, const Process* target,
                       const ProcessTree& tree) = 0;
};

}  // namespace picket

#pragma once

#include <future>
#include <map>

#include "base/threads.h"
#include "process/process.h"
#include "store/agent_records.h"

namespace picket {

// Keeps the state folder's list of agents up to date, for `picket agents`. Not thread-safe.
class AgentInventory {
 public:
  // `redactor` must outlive this.
  AgentInventory(std::string state_dir, const Redactor& redactor)
      : state_dir_(std::move(state_dir)), redactor_(redactor) {}

  void OnChange(const Process& process, bool execd);
  // Hands what is new to another thread, unless that is still busy. Call it a few times a second.
  void Save();
  // Saves what is left, and waits a moment for the disk.
  void Close();

 private:
  struct Seen {
    std::set<std::string> secrets;
    int64_t tool_runs = 0;
  };

  const std::string state_dir_;
  const Redactor& redactor_;
  std::map<std::shared_ptr<const Agent>, Seen> unsaved_;
  std::future<absl::Status> saving_;
  Deadline next_save_;
  bool failure_told_ = false;
};

}  // namespace picket

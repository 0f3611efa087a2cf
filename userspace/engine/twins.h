#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/matcher.h"

namespace picket {

// An exec and its tool_call describe one act, so a rule that matches both counts once.
class Twins {
 public:
  // Takes out the verdicts that the event's twin already had.
  void DropRepeats(const Event& event, std::vector<Verdict>& verdicts);

 private:
  struct Seen {
    std::string process;
    std::string time;
    EventType type = EventType::kOther;
    std::vector<Verdict> verdicts;
  };

  std::array<Seen, 256> recent_;  // Twins come close together, so a collision is harmless.
};

}  // namespace picket

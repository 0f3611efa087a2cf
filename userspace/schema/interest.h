#pragma once

#include <string>
#include <vector>

namespace picket {

// Text that a path must hold, ignoring ASCII case.
struct PathClue {
  std::string text;
  bool at_start = false;
  bool at_end = false;
};

// The opens of one kind that could match: all of them, or those whose path fits any clue.
struct FileInterest {
  bool all = false;
  std::vector<PathClue> clues;
};

// The events that the loaded rules could match, from which the kernel's filter is made. It may ask
// for too much, never too little. Execs and opens of environ files are always delivered.
struct Interest {
  FileInterest reads;
  FileInterest writes;
  FileInterest creates;
  bool connects = false;
};

}  // namespace picket

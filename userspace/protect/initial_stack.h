#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace picket {

// A copy of what exec leaves for a new program, of 32 or 64 bits. It wipes itself when it ends.
struct InitialStack {
  ~InitialStack();

  // Takes out each NAME=value for which `drops` is true, and closes the gaps: loaders find the
  // auxiliary vector after the last pointer, and readers of the environ file stop at an empty
  // string. What is left over is zeros. False, with no change, if this is not such a stack.
  bool RemoveVariables(absl::FunctionRef<bool(absl::string_view)> drops);

  // From the stack pointer up to the arguments' text: argc, argv, envp and the auxiliary vector.
  std::string table;
  std::string environment;
  uint64_t environment_address = 0;
};

}  // namespace picket

#pragma once

#include <vector>

#include "absl/strings/string_view.h"

namespace picket {

struct BuiltinFile {
  absl::string_view name;  // Relative to signatures/, such as "rules/environ_read.yml".
  absl::string_view text;
};

// The YAML files under signatures/, which are built into the program. Sorted by name.
const std::vector<BuiltinFile>& BuiltinFiles();

}  // namespace picket

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "signature/rule_set.h"

namespace picket {

// A file's name, and what is wrong with it.
using FileFailures = std::vector<std::pair<std::string, absl::Status>>;

struct RuleFiles {
  std::vector<RuleSource> sources;
  FileFailures failures;
};

// Reads each file once, however many paths lead to it. Folders are read in order of name, less
// their hidden entries.
RuleFiles ReadRuleFiles(const std::vector<std::string>& paths, size_t max_file_bytes);

std::vector<RuleSource> BuiltinRuleSources();
inline bool IsBuiltin(const RuleSource& source) {
  return source.name.starts_with("builtin/rules/");
}

}  // namespace picket

#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "schema/interest.h"

namespace picket::audit {

struct RemoteSandbox {
  std::string name;
  std::vector<std::string> packages;
  std::vector<std::string> variables;

  bool Owns(absl::string_view path) const;
};

// signatures/audit.yml.
struct AuditKnowledge {
  static const AuditKnowledge& Get();

  // The reads that the kernel must deliver for RemoteSandbox::Owns().
  std::vector<PathClue> Clues() const;

  absl::flat_hash_map<std::string, std::string>
      hand_offs;  // From a program to where it sends work.
  std::vector<RemoteSandbox> remote_sandboxes;
  std::vector<std::string> environment_signatures;
  std::vector<std::string> file_signatures;
};

}  // namespace picket::audit

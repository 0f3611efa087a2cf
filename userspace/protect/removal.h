#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "protect/policy.h"
#include "secrets/catalogue.h"

namespace picket {

// Whether the program that the process has just started is one that gets no secrets: a tool run's
// launcher, trampoline or entry, or a shell in which the agent prepares its tools' environment.
bool GetsNoSecrets(const Process& process);

// The variables that one program must not get. It keeps no value.
class Removal {
 public:
  // `block` is the whole environment of the program that `process` has just started.
  Removal(const Policy& policy, const Catalogue& catalogue, const Process& process,
          absl::string_view block);

  bool empty() const { return names_.empty(); }
  const std::vector<std::string>& names() const { return names_; }
  const Secrets& secrets() const { return secrets_; }
  // For a NAME=value.
  bool Drops(absl::string_view variable) const;
  // What is left of `whole`. The values taken stay masked for as long as it lives.
  std::shared_ptr<const Environment> Rest(std::shared_ptr<const Environment> whole) const;

 private:
  void Add(const std::string& name);
  void AddCopies(const Catalogue& catalogue, const Environment& environment,
                 absl::string_view block);

  std::vector<std::string> names_;
  absl::flat_hash_set<std::string> dropped_;
  Secrets secrets_;
};

}  // namespace picket

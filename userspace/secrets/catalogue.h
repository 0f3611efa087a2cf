#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "base/yaml.h"
#include "secrets/pattern_set.h"

namespace picket {

struct Endpoint {
  std::string host;  // A name in lower case, or an address.
  uint16_t port = 0;
};

struct Classification {
  std::string provider;
  std::vector<std::string> values;  // What must stay hidden; the first is what gets rotated.
  std::vector<Endpoint> endpoints;
};

// What is a secret, and where one stands in a text. Immutable once loaded.
class Catalogue {
 public:
  // The shipped catalogue, after `extra` entries of the same form, which win over it.
  static absl::StatusOr<std::shared_ptr<const Catalogue>> Load(absl::Span<const yaml::Node> extra);

  // Nothing if the variable is no secret.
  std::optional<Classification> Classify(absl::string_view name, absl::string_view value) const;

  // Adds the spans of `text` that are credentials by their shape or their position.
  void FindCredentials(absl::string_view text, std::vector<Span>* spans) const;

 private:
  struct NameRule {
    std::string pattern;   // Upper case.
    std::string provider;  // Empty: not a secret.
  };
  struct Scheme {
    std::string provider;
    uint64_t port = 0;
  };

  absl::Status Add(const yaml::Node& entry);
  void AddName(absl::string_view pattern, const std::string& provider);
  std::string ProviderByPattern(const std::string& upper_name) const;
  Classification ClassifyUris(absl::string_view value) const;

  absl::flat_hash_map<std::string, std::string> exact_names_;  // To a provider, as in NameRule.
  std::vector<NameRule> name_patterns_;
  absl::flat_hash_map<std::string, Scheme> schemes_;
  PatternSet telling_values_;
  std::vector<std::string> value_providers_;  // For each of `telling_values_`.
  PatternSet credentials_;
};

// The part of a value that is fingerprinted: a URI's password, else all of it. So a URI whose host
// changed doesn't pass for a rotated secret.
std::string SecretPart(absl::string_view value);

}  // namespace picket

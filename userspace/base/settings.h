#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/yaml.h"

namespace picket::yaml {

// Typed reading of one YAML map. A getter leaves its target alone when the key is missing or null.
// The first mistake is kept, with its line, so a caller reads every key and then checks Finish().
class Settings {
 public:
  // `map` must outlive this. Null counts as an empty map.
  explicit Settings(const Node& map);

  const Node& map() const { return map_; }
  // Marks `key` as known. Null if it is missing or null.
  const Node* Get(absl::string_view key);
  // The items of a list. A single value counts as a list of one.
  absl::Span<const Node> List(absl::string_view key);
  void Require(absl::string_view key);

  void Text(absl::string_view key, std::string* target);
  void Texts(absl::string_view key, std::vector<std::string>* target);
  void Flag(absl::string_view key, bool* target);
  void Number(absl::string_view key, uint64_t low, uint64_t high, uint64_t* target);
  void Size(absl::string_view key, uint64_t low, uint64_t high, uint64_t* target);
  void Duration(absl::string_view key, absl::Duration* target);

  // Keeps `status` if it is the first mistake.
  void Check(const absl::Status& status) { status_.Update(status); }

  // The first mistake; but first of all a key that nothing asked for, which is likely misspelt.
  absl::Status Finish() const;
  // The first mistake, for maps that may hold other keys.
  const absl::Status& status() const { return status_; }

 private:
  const Node* Scalar(absl::string_view key);

  const Node& map_;
  std::vector<std::string> known_;
  absl::Status status_;
};

}  // namespace picket::yaml

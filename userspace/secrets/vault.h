#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "secrets/pattern_set.h"

namespace picket {

// Keeps a value in the vault. It gives no way to read the value.
using Hold = std::shared_ptr<const void>;

// The only place where secret values are kept: each for as long as something holds it. It must
// outlive every Hold. The process makes itself undumpable before it fills one.
class Vault {
 public:
  // Shorter values are too common as plain words to be masked wherever they appear.
  static constexpr size_t kShortestValue = 8;

  void Keep(absl::string_view value, std::vector<Hold>* holds);

  // Adds the span of every kept value in `text`, and if asked a hold on each.
  void Find(absl::string_view text, std::vector<Span>* spans,
            std::vector<Hold>* holds = nullptr) const;

  bool empty() const { return pieces_.empty(); }
  // Grows with each new value. Until it does, a text that held none still holds none.
  uint64_t additions() const { return additions_; }

 private:
  using Pieces = absl::btree_map<absl::string_view, std::weak_ptr<const std::string>>;

  Hold KeepPiece(absl::string_view piece);
  Pieces::const_iterator LongestPrefixOf(absl::string_view text) const;

  Pieces pieces_;
  uint64_t additions_ = 0;
  // How many pieces start with bytes of each hash, so that most positions need no search.
  std::vector<uint32_t> starts_ = std::vector<uint32_t>(1 << 14);
};

}  // namespace picket

#include "secrets/vault.h"

#include <algorithm>
#include <cstring>

namespace picket {
namespace {

// A long value is kept in pieces. That bounds the work at each position of a text, and masks a
// large part of a key as well as the whole.
constexpr size_t kPieceSize = 64;

size_t StartSlot(const char* start) {
  uint64_t word = 0;
  static_assert(sizeof word == Vault::kShortestValue);
  std::memcpy(&word, start, sizeof word);
  return (word * 0x9E3779B97F4A7C15) >> 50;
}

}  // namespace

void Vault::Keep(absl::string_view value, std::vector<Hold>* holds) {
  if (value.size() < kShortestValue) return;
  const size_t size = std::min(value.size(), kPieceSize);
  for (size_t start = 0; start < value.size(); start += size) {
    holds->push_back(KeepPiece(value.substr(std::min(start, value.size() - size), size)));
  }
}

Hold Vault::KeepPiece(absl::string_view piece) {
  if (const auto kept = pieces_.find(piece); kept != pieces_.end()) return kept->second.lock();
  std::shared_ptr<const std::string> copy(new std::string(piece), [this](std::string* released) {
    pieces_.erase(*released);
    --starts_[StartSlot(released->data())];
    explicit_bzero(released->data(), released->size());
    delete released;
  });
  pieces_.emplace(*copy, copy);
  ++additions_;
  ++starts_[StartSlot(copy->data())];
  return copy;
}

Vault::Pieces::const_iterator Vault::LongestPrefixOf(absl::string_view text) const {
  // The longest prefix sorts just before the text, or is a prefix of whatever does.
  while (text.size() >= kShortestValue) {
    auto before = pieces_.upper_bound(text);
    if (before == pieces_.begin()) break;
    const absl::string_view piece = (--before)->first;
    const size_t common = std::ranges::mismatch(piece, text).in1 - piece.begin();
    if (common == piece.size()) return before;
    text = text.substr(0, common);
  }
  return pieces_.end();
}

void Vault::Find(absl::string_view text, std::vector<Span>* spans, std::vector<Hold>* holds) const {
  if (empty()) return;
  for (size_t start = 0; start + kShortestValue <= text.size(); ++start) {
    if (starts_[StartSlot(&text[start])] == 0) continue;
    const auto piece = LongestPrefixOf(text.substr(start, kPieceSize));
    if (piece == pieces_.end()) continue;
    const size_t end = start + piece->first.size();
    if (!spans->empty() && spans->back().start <= start && start <= spans->back().end) {
      spans->back().end = std::max(spans->back().end, end);
    } else {
      spans->push_back({start, end});
    }
    if (holds == nullptr) continue;
    if (Hold hold = piece->second.lock(); holds->empty() || holds->back() != hold)
      holds->push_back(std::move(hold));
  }
}

}  // namespace picket

#include "secrets/pattern_set.h"

#include <algorithm>
#include <numeric>

#include "base/status.h"

namespace picket {
namespace {

RE2::Options ByteOptions() {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return options;
}

}  // namespace

PatternSet::PatternSet() : set_(ByteOptions(), RE2::UNANCHORED) {}

absl::Status PatternSet::Add(const std::string& pattern) {
  std::string error;
  if (set_.Add(pattern, &error) < 0) return Invalid("bad regular expression: ", error);
  patterns_.push_back(std::make_unique<RE2>(pattern, ByteOptions()));
  return absl::OkStatus();
}

absl::Status PatternSet::Compile() {
  return set_.Compile() ? absl::OkStatus() : Invalid("the patterns are too large; simplify them");
}

std::vector<int> PatternSet::Matching(absl::string_view text) const {
  std::vector<int> indexes;
  RE2::Set::ErrorInfo error{};
  if (!set_.Match({text.data(), text.size()}, &indexes, &error) &&
      error.kind != RE2::Set::kNoError) {
    // The set's automaton ran out of memory. That must not leave a secret unmasked.
    indexes.resize(patterns_.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    std::erase_if(indexes, [&](int i) {
      return !RE2::PartialMatch({text.data(), text.size()}, *patterns_[i]);
    });
  }
  std::ranges::sort(indexes);
  return indexes;
}

void PatternSet::FindGroups(absl::string_view text, std::vector<Span>* spans) const {
  const re2::StringPiece whole(text.data(), text.size());
  for (const int index : Matching(text)) {
    const RE2& pattern = *patterns_[index];
    std::vector<re2::StringPiece> groups(pattern.NumberOfCapturingGroups() + 1);
    size_t from = 0;
    while (from < text.size() &&
           pattern.Match(whole, from, text.size(), RE2::UNANCHORED, groups.data(), groups.size())) {
      const auto group =
          std::find_if(groups.begin() + 1, groups.end(), [](auto g) { return !g.empty(); });
      if (group != groups.end()) {
        const size_t start = group->data() - text.data();
        spans->push_back({start, start + group->size()});
      }
      from = std::max<size_t>(from + 1, groups[0].end() - text.data());
    }
  }
}

}  // namespace picket

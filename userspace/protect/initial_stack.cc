#include "protect/initial_stack.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace picket {
namespace {

template <typename Word>
bool Remove(InitialStack& stack, absl::FunctionRef<bool(absl::string_view)> drops) {
  std::vector<Word> words(stack.table.size() / sizeof(Word));
  if (words.size() < 2) return false;
  std::memcpy(words.data(), stack.table.data(), words.size() * sizeof(Word));
  if (words[0] > words.size() - 2) return false;
  const size_t first = words[0] + 2;

  std::vector<absl::string_view> kept;
  const absl::string_view text = stack.environment;
  size_t at = first;
  for (size_t start = 0; start < text.size(); ++at) {
    const size_t end = text.find('\0', start);
    if (end == absl::string_view::npos || at == words.size() ||
        words[at] != stack.environment_address + start) {
      return false;
    }
    if (const absl::string_view variable = text.substr(start, end - start); !drops(variable))
      kept.push_back(variable);
    start = end + 1;
  }
  if (at == words.size() || words[at] != 0) return false;
  size_t last_pair = at + 1;
  while (last_pair < words.size() && words[last_pair] != 0) last_pair += 2;
  if (last_pair + 2 > words.size()) return false;

  size_t size = 0;
  for (size_t i = 0; i < kept.size(); ++i) {
    words[first + i] = stack.environment_address + size;
    std::memmove(stack.environment.data() + size, kept[i].data(), kept[i].size() + 1);
    size += kept[i].size() + 1;
  }
  std::memset(stack.environment.data() + size, 0, stack.environment.size() - size);
  const auto end = words.begin() + last_pair + 2;
  std::fill(std::shift_left(words.begin() + first + kept.size(), end, at - first - kept.size()),
            end, 0);
  std::memcpy(stack.table.data(), words.data(), words.size() * sizeof(Word));
  return true;
}

}  // namespace

InitialStack::~InitialStack() { explicit_bzero(environment.data(), environment.size()); }

bool InitialStack::RemoveVariables(absl::FunctionRef<bool(absl::string_view)> drops) {
  // These bytes are the high half of a 64-bit argc, or else a 32-bit argv[0].
  const bool is_64_bit = table.find_first_not_of('\0', sizeof(uint32_t)) >= sizeof(uint64_t);
  return is_64_bit ? Remove<uint64_t>(*this, drops) : Remove<uint32_t>(*this, drops);
}

}  // namespace picket

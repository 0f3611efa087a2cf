#include "protect/initial_stack.h"

#include <gtest/gtest.h>

#include <vector>

#include "absl/strings/match.h"

namespace picket {
namespace {

constexpr uint64_t kStrings = 0xFFFF1000;
constexpr uint64_t kArgument = kStrings - 8;
const std::string kVariables("A=1\0KEY=secret\0B=2\0", 19);

template <typename Word>
std::string Table(const std::vector<uint64_t>& values) {
  const std::vector<Word> words(values.begin(), values.end());
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)};
}

bool IsKey(absl::string_view variable) { return absl::StartsWith(variable, "KEY="); }

template <typename Word>
class InitialStackTest : public testing::Test {
 protected:
  static std::string Whole() {
    return Table<Word>(
        {1, kArgument, 0, kStrings, kStrings + 4, kStrings + 15, 0, 6, 4096, 23, 0, 0, 0, 77});
  }
};
using WordSizes = testing::Types<uint32_t, uint64_t>;
TYPED_TEST_SUITE(InitialStackTest, WordSizes);

TYPED_TEST(InitialStackTest, ClosesTheGapsAndLeavesWhatFollowsTheAuxiliaryVector) {
  InitialStack stack{this->Whole(), kVariables, kStrings};
  ASSERT_TRUE(stack.RemoveVariables(IsKey));
  EXPECT_EQ(stack.environment, std::string("A=1\0B=2", 7) + std::string(12, '\0'));
  EXPECT_EQ(stack.table, Table<TypeParam>({1, kArgument, 0, kStrings, kStrings + 4, 0, 6, 4096, 23,
                                           0, 0, 0, 0, 77}));
}

TYPED_TEST(InitialStackTest, ChangesNothingIfNothingIsDropped) {
  InitialStack stack{this->Whole(), kVariables, kStrings};
  ASSERT_TRUE(stack.RemoveVariables([](absl::string_view) { return false; }));
  EXPECT_EQ(stack.environment, kVariables);
  EXPECT_EQ(stack.table, this->Whole());
}

TYPED_TEST(InitialStackTest, RefusesEveryTableThatIsCutShort) {
  for (size_t size = 0; size < this->Whole().size() - sizeof(TypeParam); ++size) {
    InitialStack stack{this->Whole().substr(0, size), kVariables, kStrings};
    EXPECT_FALSE(stack.RemoveVariables(IsKey)) << size;
    EXPECT_EQ(stack.environment, kVariables);
  }
}

TYPED_TEST(InitialStackTest, RefusesPointersThatAreNotTheStrings) {
  InitialStack stack{this->Whole(), kVariables, kStrings + 1};
  EXPECT_FALSE(stack.RemoveVariables(IsKey));
}

}  // namespace
}  // namespace picket

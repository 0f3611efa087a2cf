#include "capture/exec_batcher.h"

#include <gtest/gtest.h>

namespace picket {
namespace {

class ExecBatches : public testing::Test {
 protected:
  void DrainAfter(absl::Duration pause, int execs, ExecOrigin origin = kUnderAgent) {
    for (int i = 0; i < execs; ++i) batcher_.Count(origin);
    batcher_.OnDrained(now_ += absl::ToInt64Nanoseconds(pause));
  }

  static constexpr absl::Duration kPeriod = ExecBatcher::kPeriods[kUnderAgent];
  ExecBatching shared_{};
  ExecBatcher batcher_{shared_};
  uint64_t now_ = 1'000'000'000'000;
};

TEST_F(ExecBatches, DoNotFormOfSlowExecs) {
  for (int i = 0; i < 10; ++i) {
    DrainAfter(kPeriod, 1);
    EXPECT_FALSE(shared_.in_burst[kUnderAgent]);
    EXPECT_EQ(batcher_.longest_wait(), absl::InfiniteDuration());
  }
}

TEST_F(ExecBatches, LastAsLongAsTheBurstAndAreLookedForOnceMore) {
  DrainAfter(absl::Seconds(1), 1);
  DrainAfter(absl::Milliseconds(1), 1);
  for (int i = 0; i < 10; ++i) {
    DrainAfter(kPeriod, 7);
    DrainAfter(absl::Milliseconds(1), 0);  // Woken by another record.
    EXPECT_TRUE(shared_.in_burst[kUnderAgent]);
    EXPECT_EQ(batcher_.longest_wait(), kPeriod);
  }
  DrainAfter(kPeriod, 0);
  EXPECT_FALSE(shared_.in_burst[kUnderAgent]);
  EXPECT_EQ(batcher_.longest_wait(), kPeriod);
  DrainAfter(kPeriod, 0);
  EXPECT_EQ(batcher_.longest_wait(), absl::InfiniteDuration());
}

TEST_F(ExecBatches, OutsideAgentsHoldNoToolBack) {
  DrainAfter(absl::Seconds(1), 1, kOutsideAgents);
  DrainAfter(absl::Milliseconds(1), 1, kOutsideAgents);
  EXPECT_TRUE(shared_.in_burst[kOutsideAgents]);
  EXPECT_FALSE(shared_.in_burst[kUnderAgent]);
  EXPECT_EQ(batcher_.longest_wait(), ExecBatcher::kPeriods[kOutsideAgents]);
}

TEST_F(ExecBatches, KnowAProgramByItsWholeKeyUntilTheyForget) {
  batcher_.MarkPlain(1);
  EXPECT_TRUE(batcher_.IsPlain(1));
  ASSERT_EQ(PlainProgramSlot(1), PlainProgramSlot(3));
  EXPECT_FALSE(batcher_.IsPlain(3));
  batcher_.ForgetProgram(1);
  EXPECT_FALSE(batcher_.IsPlain(1));
  batcher_.MarkPlain(1);
  batcher_.ForgetPrograms();
  EXPECT_FALSE(batcher_.IsPlain(1));
}

}  // namespace
}  // namespace picket

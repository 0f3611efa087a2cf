#include "store/history.h"

#include "absl/time/clock.h"
#include "samples.h"
#include "schema/event_json.h"
#include "store/history_entries.h"

namespace picket {
namespace {

class Histories : public InScratchFolder {
 protected:
  static RedactedEvent EventOf(const std::string& run, size_t bytes) {
    RedactedEvent event;
    Edit(event)->Set(Field::kToolCallId, run);
    Edit(event)->Set(Field::kCommand, std::string(bytes, 'x'));
    return event;
  }
  void Add(const std::string& run, absl::Time now) {
    HistoryItem item{.run = run};
    AppendToItem(EventOf(run, 40'000), item.body);
    ASSERT_EQ(file_->Add({item}, limits_, now), absl::OkStatus());
  }
  bool Has(const std::string& run) { return !file_->ReadRun(run).value().events.empty(); }
  uint64_t Bytes() const {
    uint64_t bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder()))
      bytes += file.file_size();
    return bytes;
  }

  HistoryConfig limits_{.max_size = 4 * kMiB};
  std::unique_ptr<HistoryFile> file_ =
      HistoryFile::OpenForWriting(HistoryFile::PathIn(folder()), limits_).value();
};

TEST_F(Histories, DropTheOldestFirstAndPinnedRunsLast) {
  ASSERT_TRUE(file_->Pin({"0"}).ok());
  for (int run = 0; run < 200; ++run) {
    Add(absl::StrCat(run), absl::FromUnixSeconds(run));
    ASSERT_LT(Bytes(), limits_.max_size);
  }
  EXPECT_TRUE(Has("0") && !Has("1") && !Has("100") && Has("150") && Has("199"));
  for (int again = 0; again < 100; ++again) Add("0", absl::FromUnixSeconds(200));
  EXPECT_LT(Bytes(), limits_.max_size);
  EXPECT_FALSE(Has("199"));
}

TEST_F(Histories, DropWhatIsTooOldEvenIfItIsPinned) {
  ASSERT_TRUE(file_->Pin({"old"}).ok());
  Add("old", absl::UnixEpoch());
  Add("young", absl::UnixEpoch() + absl::Hours(24));
  ASSERT_TRUE(file_->Add({}, limits_, absl::UnixEpoch() + absl::Hours(7 * 24 + 1)).ok());
  EXPECT_TRUE(!Has("old") && Has("young"));
}

TEST_F(Histories, ShrinkToALowerLimit) {
  limits_.max_size = 16 * kMiB;
  for (int run = 0; run < 200; ++run) Add("run", absl::Now());
  limits_.max_size = 4 * kMiB;
  Add("last", absl::Now());
  EXPECT_LT(Bytes(), limits_.max_size);
}

TEST_F(Histories, ShrinkToALowerLimitWithTheLargePagesOfTheirStart) {
  file_.reset();
  std::filesystem::remove(Path("history.db"));
  limits_ = {};
  file_ = HistoryFile::OpenForWriting(Path("history.db"), limits_).value();
  for (int run = 0; run < 200; ++run) Add("run", absl::Now());
  ASSERT_GT(Bytes(), 6 * kMiB);
  limits_.max_size = 4 * kMiB;
  file_ = HistoryFile::OpenForWriting(Path("history.db"), limits_).value();
  for (int run = 0; run < 200; ++run) Add(absl::StrCat(run), absl::Now());
  EXPECT_LT(Bytes(), limits_.max_size);
  EXPECT_TRUE(Has("199") && Has("170") && !Has("run"));
}

TEST_F(Histories, GiveAnEventBackWhole) {
  RedactedEvent event = EventOf("run", 200);
  Edit(event)->SetList(Field::kArgv, std::vector<std::string>{"", "a", std::string(10'000, 'y')});
  Edit(event)->SetEmptyList(Field::kTruncated);
  Edit(event)->Set(Field::kCwd, "");
  Edit(event)->secret_details() = {{"TOKEN", "GitHub", "0123", "ab"}, {"BARE"}};
  HistoryItem item{.run = "run"};
  AppendToItem(event, item.body);
  AppendToItem(event, item.body);
  ASSERT_EQ(file_->Add({item}, limits_, absl::Now()), absl::OkStatus());

  const auto json = [](const Event& shown) {
    std::string text;
    JsonWriter writer(&text);
    WriteEvent(shown, writer);
    return text;
  };
  const std::vector<RedactedEvent> read = file_->ReadRun("run").value().events;
  ASSERT_EQ(read.size(), 2);
  EXPECT_EQ(json(read[1]), json(event));
  EXPECT_EQ(read[1]->secret_details(), event->secret_details());
}

TEST_F(Histories, GiveEachRunAShareAndCountWhatIsPastIt) {
  const auto history = History::Open(folder(), limits_, {}, /*wait=*/true).value();
  for (int i = 0; i < 1000; ++i) {
    if (history->HasRoomFor("flood")) history->Add(EventOf("flood", 1000));
  }
  ASSERT_TRUE(history->HasRoomFor("quiet"));
  Alert alert = SampleAlert();
  alert.event = EventOf("flood", 1);
  history->Add(alert);
  history->Close();
  const RunHistory flood = file_->ReadRun("flood").value();
  EXPECT_EQ(flood.events.size() + flood.missing_events, 1000);
  EXPECT_LT(flood.events.size(), 200);
  EXPECT_EQ(flood.records.size(), 1);
}

TEST_F(Histories, StartAnewAfterDamageAndRefuseANewerFormat) {
  file_.reset();
  Put("history.db", std::string(8192, 'x'));
  EXPECT_TRUE(absl::IsDataLoss(HistoryFile::OpenForReading(Path("history.db")).status()));
  History::Open(folder(), limits_, {}, true).value()->Add(EventOf("run", 1));
  file_ = HistoryFile::OpenForReading(Path("history.db")).value();
  EXPECT_TRUE(Has("run"));
  ASSERT_TRUE(
      Database::Open(Path("history.db"), false).value()->Script("PRAGMA user_version = 2").ok());
  EXPECT_THAT(History::Open(folder(), limits_, {}, true).status().ToString(),
              HasSubstr("a newer picket"));
}

}  // namespace
}  // namespace picket

#include "schema/event.h"

#include <gmock/gmock.h>

#include "schema/redacted_event.h"

namespace picket {
namespace {

using testing::ElementsAre;

TEST(EventTime, IsWrittenWithMicrosecondsAndReadsBackTheSame) {
  Event event;
  event.set_time(absl::FromUnixNanos(1'800'000'000'123'456'789));
  EXPECT_EQ(event.Text(Field::kTime), "2027-01-15T08:00:00.123456Z");
  EXPECT_EQ(Event(event).time(), event.time());
  event.set_time(absl::UnixEpoch());
  EXPECT_EQ(event.Text(Field::kTime), "1970-01-01T00:00:00.000000Z");
}

TEST(EventTime, AGivenTextIsKeptAndReadAsAbseilReadsIt) {
  for (const char* text :
       {"2027-01-31T12:00:07Z", "2027-01-31T12:00:07.25Z", "2028-02-29T23:59:59.123456789Z",
        "2027-01-31T12:00:07+02:00", "2027-02-29T12:00:00Z", "2027-13-01T12:00:00Z",
        "2027-01-31T24:00:00Z", "2016-12-31T23:59:60Z", "2027-01-31T12:00:07.Z", "noon"}) {
    Event event;
    event.Set(Field::kTime, text);
    absl::Time time;
    const bool valid = absl::ParseTime(absl::RFC3339_full, text, &time, nullptr);
    EXPECT_EQ(event.time(), valid ? std::optional(time) : std::nullopt) << text;
    EXPECT_EQ(event.Text(Field::kTime), text);
  }
}

TEST(Borrowing, PointsToTheLendersTextWhileACopyOwnsIt) {
  std::string command = "ls -l";
  std::vector<absl::string_view> argv = {"ls", "-l"};
  Event event;
  event.Borrow(Field::kCommand, command);
  event.Borrow(Field::kArgv, argv);
  EXPECT_EQ(event.Text(Field::kCommand).data(), command.data());
  const Event copy = event;
  const RedactedEvent redacted = RedactedEvent::AssumeRedacted(event.View());
  command[0] = 'X';
  argv[1] = "-X";
  EXPECT_THAT(event.List(Field::kArgv), ElementsAre("ls", "-X"));
  for (const Event* owner : {&copy, redacted.operator->()}) {
    EXPECT_EQ(owner->Text(Field::kCommand), "ls -l");
    EXPECT_THAT(owner->List(Field::kArgv), ElementsAre("ls", "-l"));
  }
}

TEST(Borrowing, StringsCountInTheSizeAndACopyHasNoStaleText) {
  std::vector<std::string> names = {"HOME", "", "PATH"};
  Event event;
  event.Set(Field::kExe, "stale");
  event.Set(Field::kExe, "/bin/sh");
  event.Borrow(Field::kEnvNames, names);
  EXPECT_EQ(event.At(Field::kEnvNames, 2).data(), names[2].data());
  EXPECT_GE(event.size().bytes, 15);
  const Event copy = event;
  event.Clear();
  names.clear();
  EXPECT_EQ(copy.List(Field::kEnvNames), (std::vector<absl::string_view>{"HOME", "", "PATH"}));
  EXPECT_EQ(copy.size().texts, 4);
  EXPECT_EQ(copy.size().bytes, 15);
}

TEST(Borrowing, ABorrowedListCanBeAddedTo) {
  const std::vector<absl::string_view> argv = {"ls"};
  Event event;
  event.Borrow(Field::kArgv, argv);
  event.Append(Field::kArgv, "-l");
  EXPECT_THAT(event.List(Field::kArgv), ElementsAre("ls", "-l"));
}

TEST(ToolCall, HasItsOwnIdAndTheToolsCommand) {
  Event exec;
  exec.set_type(EventType::kExecuteProcess);
  exec.set_has_tool_call(true);
  exec.Set(Field::kEventId, "e1");
  exec.Set(Field::kCommand, "sh -c ls");
  EXPECT_EQ(exec.ToolCall().Text(Field::kCommand), "sh -c ls");
  exec.Set(Field::kToolCommand, "ls");
  const Event call = exec.ToolCall();
  EXPECT_EQ(call.Text(Field::kEventType), "tool_call");
  EXPECT_EQ(call.Text(Field::kEventId), "e1-call");
  EXPECT_EQ(call.Text(Field::kCommand), "ls");
  EXPECT_FALSE(call.has_tool_call());
}

TEST(Cutting, NamesEachFieldThatItCutsOnce) {
  Event event;
  event.Set(Field::kExe, "/bin/ls");
  event.Set(Field::kCommand, std::string(100, 'x'));
  event.SetList(Field::kArgv, std::vector<std::string>(100, "x"));
  event.Set(Field::kTruncated, "argv");
  const RedactedEvent cut = RedactedEvent::AssumeRedacted(event).Cut(32);
  EXPECT_EQ(cut->Text(Field::kExe), "/bin/ls");
  EXPECT_EQ(cut->Text(Field::kCommand).size(), 32);
  EXPECT_EQ(cut->Count(Field::kArgv), 4);
  EXPECT_THAT(cut->List(Field::kTruncated), ElementsAre("argv", "command"));
}

}  // namespace
}  // namespace picket

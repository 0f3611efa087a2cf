// What becomes of a rule file: each rule's state, and the place and mend of each mistake.
#include <gmock/gmock.h>

#include "signature/evaluate.h"
#include "signature/samples.h"

namespace picket {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr char kOnCurl[] = "s: [curl], condition: s";

Rule FirstRule(const std::string& text) { return *ParseRules({{"r.yml", text}}, {}).rules.at(0); }

LogSource SourceOf(absl::string_view logsource) {
  return FirstRule(absl::StrCat("name: r\nlogsource: ", logsource,
                                "\ndetection: {s: {pid: 1}, condition: s}"))
      .source;
}

TEST(LogSources, FollowFromTheTableOfKinds) {
  EXPECT_EQ(SourceOf("{category: process_creation}").types, Bit(EventType::kExecuteProcess));
  EXPECT_EQ(SourceOf("{category: file_event}").types,
            Bit(EventType::kFileCreate) | Bit(EventType::kFileWrite) | kOnNewPath);
  EXPECT_EQ(SourceOf("{category: tool_request}").types, Bit(EventType::kToolCall));
  EXPECT_EQ(SourceOf("{category: file_op}").types, kOnFile);
  EXPECT_EQ(SourceOf("{product: ai_agent}").types, kOnAll | Bit(EventType::kOther));
}

TEST(LogSources, TheProductOrElseTheCategorySaysWhetherOnlyAgentsAreSeen) {
  EXPECT_FALSE(SourceOf("{category: file_access}").agents_only);
  EXPECT_TRUE(SourceOf("{category: file_read}").agents_only);
  EXPECT_FALSE(SourceOf("{product: linux, category: file_read}").agents_only);
  EXPECT_TRUE(SourceOf("{product: ai_agent, category: file_access}").agents_only);
}

TEST(LogSources, OneThatAHostLacksSaysWhy) {
  EXPECT_THAT(SourceOf("{product: windows}").missing, HasSubstr("product `windows`"));
  EXPECT_THAT(SourceOf("{category: llm_request}").missing, HasSubstr("Netzilo's proxy"));
  EXPECT_THAT(SourceOf("{category: file_raed}").missing, HasSubstr("did you mean `file_read`"));
}

TEST(Tests, TargetFilenameOfARenameIsItsNewPath) {
  const Rule rule = FirstRule(R"(
title: r
logsource: {product: linux, category: file_rename}
detection: {s: {TargetFilename: /new}, condition: s}
tests: [{name: t, event: {SourceFilename: /old, TargetFilename: /new}, expect: match}])");
  EXPECT_EQ(rule.tests.at(0).events.at(0).Text(Field::kFilePath), "/old");
  EXPECT_EQ(rule.tests.at(0).events.at(0).Text(Field::kNewPath), "/new");
}

TEST(States, AFieldOfAnotherKindOfEventMakesARulePartialOrInactive) {
  EXPECT_EQ(FirstRule(ExecRule("r", "s: {port: 1}, condition: s")).state, RuleState::kInactive);
  const Rule partial = FirstRule(ExecRule("r", "a: {port: 1}, b: [x], condition: a or b"));
  EXPECT_EQ(partial.state, RuleState::kPartial);
  EXPECT_THAT(partial.reason, HasSubstr("the field `port` on execute_process"));
}

TEST(States, LookaroundIsInactiveButAMalformedRegexIsAnError) {
  const auto state = [](absl::string_view regex) {
    return FirstRule(ExecRule("r", absl::StrCat("s: {exe|re: '", regex, "'}, condition: s"))).state;
  };
  EXPECT_EQ(state("a(?!b)"), RuleState::kInactive);
  EXPECT_EQ(state("a(b"), RuleState::kError);
}

TEST(Errors, NameThePlaceAndTheMend) {
  const Rule rule = FirstRule(ExecRule("r", "s: {comand: x}, condition: s"));
  EXPECT_EQ(rule.state, RuleState::kError);
  EXPECT_THAT(rule.reason, StartsWith("r.yml:4: "));
  EXPECT_THAT(rule.reason, HasSubstr("did you mean `command`"));
}

TEST(Errors, ACircleOfCorrelationsIsOne) {
  const RuleSet set = ParseRules({{"r.yml", R"(
name: a
correlation: {type: temporal, rules: [b], timespan: 1m}
---
name: b
correlation: {type: temporal, rules: [a], timespan: 1m})"}},
                                 {});
  EXPECT_THAT(set.CheckRunnable().message(), HasSubstr("a -> b -> a"));
}

TEST(Attempt, TakesALevelAndAMessage) {
  const Rule rule = FirstRule(ExecRule("r", kOnCurl, "attempt: {level: low, message: 'by {exe}'}"));
  EXPECT_EQ(rule.attempt.value_or(Wording()).level, Level::kLow);
  EXPECT_EQ(rule.attempt.value_or(Wording()).message.at(0).field, Field::kExe);
}

TEST(Attempt, RefusesAnythingElse) {
  for (const char* value : {"low", "{level: lowe}", "{levle: low}", "{message: '{nothing}'}"}) {
    const Rule rule = FirstRule(ExecRule("r", kOnCurl, absl::StrCat("attempt: ", value)));
    EXPECT_EQ(rule.state, RuleState::kError) << value;
    EXPECT_THAT(rule.reason, StartsWith("r.yml:5: "));
  }
}

TEST(Warnings, AMisspeltKeyAndAnUnusedSelection) {
  const Rule rule = FirstRule(ExecRule("r", "s: [a], t: [b], condition: s", "rotat: secrets"));
  EXPECT_THAT(rule.warnings, ElementsAre(HasSubstr("`t` is never used"), HasSubstr("`rotate`")));
}

TEST(Evaluation, NamesTheFilterOnTheBranchThatMatched) {
  const Rule rule =
      FirstRule(ExecRule("r",
                         "a: [a], b: [b], filter_a: {user: ann}, filter_b: {user: ann}, "
                         "condition: (a and not filter_a) or (b and not filter_b)"));
  EXPECT_EQ(SuppressingFilter(rule, MakeEvent({{"command", "b"}, {"user", "ann"}})), "filter_b");
  EXPECT_EQ(SuppressingFilter(rule, MakeEvent({{"command", "b"}, {"user", "bob"}})), "");
}

}  // namespace
}  // namespace picket

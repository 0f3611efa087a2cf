#include <gmock/gmock.h>

#include "base/json_writer.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/units.h"
#include "base/yaml.h"

namespace picket {
namespace {

using testing::HasSubstr;

std::string YamlError(absl::string_view text) {
  return std::string(yaml::Parse(text, "f.yml").status().message());
}

TEST(Text, ControlsAndBadBytesBecomeEscapes) {
  EXPECT_EQ(ToUtf8("é\xff\n"), "é\\xff\n");
  EXPECT_EQ(Printable("a\x1b[2J\n\u009bé"), "a\\x1b[2J\\n\\xc2\\x9bé");
}

TEST(Text, ShortenKeepsCharactersWhole) { EXPECT_EQ(Shorten("ééééé", 8), "éé..."); }

TEST(Json, AnyBytesGiveValidText) {
  std::string out;
  JsonWriter(&out)
      .BeginObject()
      .Key("a")
      .String("\"\n\x1b\xffé\u009b")
      .Key("n")
      .Number(-1)
      .EndObject();
  EXPECT_EQ(out, R"({"a":"\"\n\u001b\\xffé\u009b","n":-1})");
}

TEST(Units, NeedAUnitWhereItWouldBeAGuess) {
  EXPECT_EQ(*ParseDuration("2d"), absl::Hours(48));
  EXPECT_FALSE(ParseDuration("10").ok());
  EXPECT_EQ(*ParseSize("16 MiB"), 16 * kMiB);
  EXPECT_FALSE(ParseSize("1.5MiB").ok());
}

TEST(Yaml, ScalarsStayAsTypedWithBomAndCrlf) {
  const yaml::Node map = yaml::Parse(
                             "\xEF\xBB\xBF"
                             "a: no\r\nb: 0777\r\nc: null\r\n",
                             "f")
                             ->at(0);
  EXPECT_EQ(map.Find("a")->text, "no");
  EXPECT_EQ(map.Find("b")->text, "0777");
  EXPECT_TRUE(map.Find("c")->is_null());
}

TEST(Yaml, MergedKeysYieldToOwnKeys) {
  const yaml::Node map = yaml::Parse("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}", "f")->at(0);
  EXPECT_EQ(map.Find("b")->Find("p")->text, "1");
  EXPECT_EQ(map.Find("b")->Find("q")->text, "3");
}

TEST(Yaml, DuplicateKeyIsNamedWithItsLine) {
  EXPECT_THAT(YamlError("a: 1\nb: 2\na: 3\n"), HasSubstr("f.yml:3: bad YAML: duplicate key `a`"));
}

TEST(Yaml, RunawayInputIsRefused) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i)
    absl::StrAppend(&bomb, "a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
  EXPECT_THAT(YamlError(bomb), HasSubstr("aliases expand"));
  EXPECT_THAT(YamlError(std::string(5000, '[')), HasSubstr("f.yml:1"));
  EXPECT_THAT(YamlError(","), HasSubstr("f.yml:1"));
}

TEST(Settings, MisspeltKeyGetsItsMend) {
  const yaml::Node map = yaml::Parse("\nlevle: low", "f")->at(0);
  yaml::Settings settings(map);
  settings.Require("level");
  EXPECT_EQ(settings.Finish().message(), "f:2: unknown key `levle`; did you mean `level`?");
}

}  // namespace
}  // namespace picket

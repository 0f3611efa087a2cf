// Expected values follow from the Sigma 2.1 specification and its appendix on modifiers.
#include <gtest/gtest.h>

#include "engine/rig.h"
#include "signature/evaluate.h"

namespace picket {
namespace {

// One selection, run by the engine. `explain` reads the rule's tree instead, and must agree.
class Probe {
 public:
  explicit Probe(absl::string_view selection, const std::string& config = "")
      : text_(absl::StrCat("name: r\nlogsource: {product: ai_agent}\ndetection:\n  s: ", selection,
                           "\n  condition: s\n")),
        rules_(MustParse(text_, config)),
        rig_(text_, config) {}

  bool operator()(Fields fields) {
    Event event = MakeEvent(fields);
    event.Set(Field::kAgent, "example");
    const bool matched = !rig_.Match(event).empty();
    EXPECT_EQ(Holds(rules_.rules[0]->detection, event), matched) << text_;
    return matched;
  }
  bool operator()(const char* command) { return (*this)({{"command", command}}); }
  bool Port(absl::string_view port) {
    return (*this)({{"event_type", "connects"}, {"port", port}});
  }
  bool Host(absl::string_view host) {
    return (*this)({{"event_type", "connects"}, {"host", host}});
  }
  bool Time(absl::string_view time) { return (*this)({{"time", time}}); }

 private:
  std::string text_;
  RuleSet rules_;
  Rig rig_;
};

TEST(Values, PlainTextIsTheWholeFieldInAnyAsciiCase) {
  Probe matches("{command: 'Cat é'}");
  EXPECT_TRUE(matches("cAT é"));
  EXPECT_FALSE(matches("cat É"));
  EXPECT_FALSE(matches("cat é "));
  EXPECT_FALSE(matches("cat é cat é"));
}

TEST(Values, StarIsAnyRunAndCrossesLineEnds) {
  Probe matches("{command: 'a*z'}");
  EXPECT_TRUE(matches("az"));
  EXPECT_TRUE(matches("A\nb\nZ"));
  EXPECT_FALSE(matches("az\n"));
}

TEST(Values, QuestionMarkIsOneCharacter) {
  Probe matches("{command: 'a?z'}");
  EXPECT_TRUE(matches("aéz"));
  EXPECT_FALSE(matches("az"));
  EXPECT_FALSE(matches("abcz"));
}

TEST(Values, BackslashEscapesOnlyAWildcardOrItself) {
  EXPECT_TRUE(Probe(R"({command: 'a\*'})")("a*"));
  EXPECT_FALSE(Probe(R"({command: 'a\*'})")("ab"));
  EXPECT_TRUE(Probe(R"({command: 'a\\*'})")(R"(a\b)"));
  EXPECT_TRUE(Probe(R"({command: 'a\b'})")(R"(a\b)"));
  EXPECT_TRUE(Probe(R"({command: 'a\\b'})")(R"(a\b)"));
  EXPECT_TRUE(Probe(R"({command|contains: 'a\'})")(R"(xa\b)"));
}

TEST(Values, ScalarsStayAsTyped) {
  Probe matches("{command: [no, 0777, 1e3, 2027-01-31]}");
  for (const char* text : {"no", "0777", "1e3", "2027-01-31"}) EXPECT_TRUE(matches(text)) << text;
  for (const char* text : {"false", "511", "777", "1000"}) EXPECT_FALSE(matches(text)) << text;
  EXPECT_TRUE(Probe("{port: 443}").Port("443"));
  EXPECT_TRUE(Probe("{port: '443'}").Port("443"));
}

TEST(Values, NullMatchesAnAbsentFieldAndNotAnEmptyOne) {
  Probe null("{command: null}");
  EXPECT_TRUE(null({{"exe", "/bin/x"}}));
  EXPECT_FALSE(null(""));
  Probe empty("{command: ''}");
  EXPECT_FALSE(empty({{"exe", "/bin/x"}}));
  EXPECT_TRUE(empty(""));
}

TEST(Values, AListFieldMatchesWhenAnyItemDoes) {
  Probe matches("{argv: b}");
  EXPECT_TRUE(matches({{"argv", "a"}, {"argv", "b"}}));
  EXPECT_FALSE(matches({{"argv", "a b"}}));
}

TEST(Values, ALiteralTooLongToScanStillMatchesWhole) {
  const std::string text(300, 'x');
  Probe matches(absl::StrCat("{command|contains: ", text, "y}"));
  EXPECT_TRUE(matches((text + "xY").c_str()));
  EXPECT_FALSE(matches((text + "z").c_str()));
}

TEST(Values, ShortAndLongTextsMatchAlike) {
  Probe matches(
      "{command|contains|all: [the-trigger, É], command|startswith: a, command|endswith: Z}");
  for (const size_t padding : {0, 240, 241, 5000}) {
    const std::string middle = std::string(padding, '.') + "the-trigger";
    EXPECT_TRUE(matches(("A" + middle + "Éaz").c_str())) << padding;
    EXPECT_FALSE(matches(("A" + middle + "éaz").c_str())) << padding;
    EXPECT_FALSE(matches(("z" + middle + "Éaz").c_str())) << padding;
    EXPECT_FALSE(matches(("A" + middle + "Éza").c_str())) << padding;
  }
}

TEST(Selections, KeywordsAreFoundAnywhereInAnyCase) {
  Probe matches("[Evil, 'nc *-e']");
  EXPECT_TRUE(matches("an EVIL thing"));
  EXPECT_TRUE(matches("sudo NC -l -e sh"));
  EXPECT_TRUE(matches({{"event_type", "file_read"}, {"file_path", "/tmp/evil.txt"}}));
  EXPECT_FALSE(matches("good"));
}

TEST(Selections, KeywordsTakeAll) {
  Probe matches("{'|all': [one, two]}");
  EXPECT_TRUE(matches("two and one"));
  EXPECT_FALSE(matches("one"));
}

TEST(Selections, AMapIsAndAndAListOfMapsIsOr) {
  Probe matches("[{exe: a, user: b}, {exe: c}]");
  EXPECT_TRUE(matches({{"exe", "a"}, {"user", "b"}}));
  EXPECT_TRUE(matches({{"exe", "c"}}));
  EXPECT_FALSE(matches({{"exe", "a"}, {"user", "c"}}));
}

TEST(Modifiers, Contains) {
  Probe matches("{command|contains: bc}");
  EXPECT_TRUE(matches("aBCd"));
  EXPECT_TRUE(matches("bc"));
  EXPECT_FALSE(matches("b c"));
}

TEST(Modifiers, StartsWith) {
  Probe matches("{command|startswith: ab}");
  EXPECT_TRUE(matches("ABab."));
  EXPECT_FALSE(matches("cab"));
}

TEST(Modifiers, EndsWith) {
  Probe matches("{command|endswith: ab}");
  EXPECT_TRUE(matches(".abAB"));
  EXPECT_FALSE(matches("abc"));
}

TEST(Modifiers, All) {
  Probe matches("{command|contains|all: [-a, -b]}");
  EXPECT_TRUE(matches("x -b -a"));
  EXPECT_FALSE(matches("x -a"));
}

TEST(Modifiers, Exists) {
  Probe present("{cwd|exists: true}");
  Probe absent("{cwd|exists: false}");
  EXPECT_TRUE(present({{"cwd", ""}}));
  EXPECT_FALSE(present("x"));
  EXPECT_FALSE(absent({{"cwd", ""}}));
  EXPECT_TRUE(absent("x"));
}

TEST(Modifiers, Cased) {
  Probe matches("{command|contains|cased: [-R, 'A?c']}");
  EXPECT_TRUE(matches("ls -R"));
  EXPECT_TRUE(matches("Abc"));
  EXPECT_FALSE(matches("ls -r abc"));
}

TEST(Modifiers, Neq) {
  Probe matches("{command|neq: [a, b]}");
  EXPECT_TRUE(matches("c"));
  EXPECT_FALSE(matches("B"));
  EXPECT_FALSE(matches({{"exe", "c"}}));
  EXPECT_TRUE(Probe("{port|neq: 443}").Port("80"));
}

TEST(Modifiers, Windash) {
  Probe matches("{command|windash|contains: ' -s x-y'}");
  for (const char* dash : {"-", "/", "–", "—", "―"}) {
    EXPECT_TRUE(matches(absl::StrCat("a ", dash, "s x-y").c_str())) << dash;
  }
  EXPECT_FALSE(matches("a +s x-y"));
  EXPECT_FALSE(matches("a -s x/y"));
}

TEST(Modifiers, ReIsCasedAndUnanchored) {
  Probe matches(R"({command|re: 'ab\d{2}$'})");
  EXPECT_TRUE(matches("xab12"));
  EXPECT_FALSE(matches("xAB12"));
  EXPECT_FALSE(matches("ab123"));
  EXPECT_TRUE(Probe(R"({command|re: 'caf\u00e9'})")("café"));
}

TEST(Modifiers, ReI) { EXPECT_TRUE(Probe("{command|re|i: 'ab+c'}")("ABBC")); }

TEST(Modifiers, ReM) {
  EXPECT_TRUE(Probe("{command|re|m: '^two$'}")("one\ntwo\nthree"));
  EXPECT_FALSE(Probe("{command|re: '^two$'}")("one\ntwo\nthree"));
}

TEST(Modifiers, ReS) {
  EXPECT_TRUE(Probe("{command|re|s: 'one.two'}")("one\ntwo"));
  EXPECT_FALSE(Probe("{command|re: 'one.two'}")("one\ntwo"));
}

TEST(Modifiers, Base64) {
  Probe matches("{command|base64: foobar}");
  EXPECT_TRUE(matches("Zm9vYmFy"));
  EXPECT_FALSE(matches("foobar"));
}

TEST(Modifiers, Base64Offset) {
  Probe matches("{command|base64offset|contains: /bin/bash}");
  EXPECT_TRUE(matches("L2Jpbi9iYXNoIC1p"));      // "/bin/bash -i"
  EXPECT_TRUE(matches("IC9iaW4vYmFzaCAtaQ=="));  // " /bin/bash -i"
  EXPECT_TRUE(matches("ICAvYmluL2Jhc2ggLWk="));  // "  /bin/bash -i"
  EXPECT_FALSE(matches("L2Jpbi9kYXNoIC1p"));     // "/bin/dash -i"
}

// The specification gives the bytes of "cmd"; these are those bytes in base64.
TEST(Modifiers, Utf16Le) { EXPECT_TRUE(Probe("{command|utf16le|base64: cmd}")("YwBtAGQA")); }
TEST(Modifiers, Wide) { EXPECT_TRUE(Probe("{command|wide|base64: cmd}")("YwBtAGQA")); }
TEST(Modifiers, Utf16Be) { EXPECT_TRUE(Probe("{command|utf16be|base64: cmd}")("AGMAbQBk")); }
TEST(Modifiers, Utf16) { EXPECT_TRUE(Probe("{command|utf16|base64: cmd}")("//5jAG0AZAA=")); }

TEST(Modifiers, Utf16HasSurrogatePairs) {
  EXPECT_TRUE(Probe("{command|utf16be|base64: é😀}")("AOnYPd4A"));
}

TEST(Modifiers, Utf16WithoutBase64MatchesItsNulBytes) {
  Probe matches("{command|utf16be|contains: cmd}");
  EXPECT_TRUE(matches({{"command", absl::string_view("x\0c\0m\0d", 7)}}));
  EXPECT_FALSE(matches("cmd"));
}

// Which of 9, 10 and 11 the modifier admits against 10. As text, "9" would be the greatest.
std::string AdmittedPorts(absl::string_view modifier) {
  Probe matches(absl::StrCat("{port|", modifier, ": 10}"));
  std::string admitted;
  for (const char* port : {"9", "10", "11", "x"}) {
    if (matches.Port(port)) absl::StrAppend(&admitted, admitted.empty() ? "" : " ", port);
  }
  return admitted;
}

TEST(Modifiers, Lt) { EXPECT_EQ(AdmittedPorts("lt"), "9"); }
TEST(Modifiers, Lte) { EXPECT_EQ(AdmittedPorts("lte"), "9 10"); }
TEST(Modifiers, Gt) { EXPECT_EQ(AdmittedPorts("gt"), "11"); }
TEST(Modifiers, Gte) { EXPECT_EQ(AdmittedPorts("gte"), "10 11"); }

// The one number below 2100 that the modifier takes from a time.
int PartOf(absl::string_view modifier, absl::string_view time) {
  int low = 0;
  for (int step = 2048; step > 0; step /= 2) {
    if (Probe(absl::StrCat("{time|", modifier, "|gte: ", low + step, "}")).Time(time)) low += step;
  }
  EXPECT_TRUE(Probe(absl::StrCat("{time|", modifier, ": ", low, "}")).Time(time));
  EXPECT_FALSE(Probe(absl::StrCat("{time|", modifier, ": ", low + 1, "}")).Time(time));
  return low;
}

constexpr char kSomeTime[] = "2027-03-09T22:41:05Z";

TEST(Modifiers, Minute) { EXPECT_EQ(PartOf("minute", kSomeTime), 41); }
TEST(Modifiers, Hour) { EXPECT_EQ(PartOf("hour", kSomeTime), 22); }
TEST(Modifiers, Day) { EXPECT_EQ(PartOf("day", kSomeTime), 9); }
TEST(Modifiers, Month) { EXPECT_EQ(PartOf("month", kSomeTime), 3); }
TEST(Modifiers, Year) { EXPECT_EQ(PartOf("year", kSomeTime), 2027); }

TEST(Modifiers, Week) {
  EXPECT_EQ(PartOf("week", kSomeTime), 10);
  EXPECT_EQ(PartOf("week", "2027-01-04T00:00:00Z"), 1);
  EXPECT_EQ(PartOf("week", "2027-01-03T00:00:00Z"), 53);
}

TEST(Modifiers, TimePartsConvertNoZone) {
  EXPECT_EQ(PartOf("hour", "2027-03-09T22:41:05+05:00"), 22);
}

TEST(Modifiers, Cidr) {
  Probe matches("{host|cidr: [172.16.0.0/12, 'fe80::/10']}");
  for (const char* host : {"172.16.0.0", "172.31.255.255", "febf::1", "::ffff:172.20.0.1"}) {
    EXPECT_TRUE(matches.Host(host)) << host;
  }
  for (const char* host : {"172.15.255.255", "172.32.0.0", "fec0::1", "example.org"}) {
    EXPECT_FALSE(matches.Host(host)) << host;
  }
}

TEST(Modifiers, Expand) {
  Probe matches("{command|expand: 'su %admins%'}", "placeholders: {admins: [root, 'adm*']}");
  EXPECT_TRUE(matches("su root"));
  EXPECT_TRUE(matches("su admin"));
  EXPECT_FALSE(matches("su %admins%"));
}

TEST(Modifiers, FieldRef) {
  Probe matches("{exe|fieldref: parent_exe}");
  EXPECT_TRUE(matches({{"exe", "/bin/sh"}, {"parent_exe", "/bin/sh"}}));
  EXPECT_FALSE(matches({{"exe", "/bin/sh"}, {"parent_exe", "/bin/*"}}));
  EXPECT_FALSE(matches({{"exe", "parent_exe"}}));
}

TEST(Modifiers, FieldRefTakesAPlaceOrNeq) {
  EXPECT_TRUE(Probe("{exe|fieldref|startswith: cwd}")({{"exe", "/tmp/x"}, {"cwd", "/tmp"}}));
  Probe differs("{exe|fieldref|neq: parent_exe}");
  EXPECT_TRUE(differs({{"exe", "a"}, {"parent_exe", "b"}}));
  EXPECT_FALSE(differs({{"exe", "a"}, {"parent_exe", "a"}}));
  EXPECT_FALSE(differs({{"exe", "a"}}));
}

// The truth table of a condition over the selections a, b and _c, from none true to all.
std::string TruthTable(absl::string_view condition) {
  Rig rig(ExecRule("r", absl::StrCat("a: [a], b: [b], _c: [c], condition: ", condition)));
  std::string table;
  for (const char* command : {"", "a", "b", "ab", "c", "ac", "bc", "abc"}) {
    table += rig.Match(MakeEvent({{"command", command}})).empty() ? '0' : '1';
  }
  return table;
}

TEST(Conditions, AndBindsTighterThanOr) { EXPECT_EQ(TruthTable("a or b and _c"), "01010111"); }
TEST(Conditions, NotBindsTighterThanAnd) { EXPECT_EQ(TruthTable("not a and b"), "00100010"); }
TEST(Conditions, BracketsBindTightest) { EXPECT_EQ(TruthTable("(a or b) and _c"), "00000111"); }
TEST(Conditions, OfBindsTighterThanNot) { EXPECT_EQ(TruthTable("not 1 of *"), "10000000"); }
TEST(Conditions, ThemLeavesOutUnderscores) { EXPECT_EQ(TruthTable("all of them"), "00010001"); }
TEST(Conditions, AListIsOr) { EXPECT_EQ(TruthTable("[a and b, _c]"), "00011111"); }

}  // namespace
}  // namespace picket

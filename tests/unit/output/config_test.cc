#include "base/status.h"
#include "output/sink_config.h"
#include "samples.h"

namespace picket {
namespace {

std::string FlagError(absl::string_view destination, absl::string_view format = "") {
  return std::string(SinkFromFlag(destination, format).status().message());
}

TEST(Destination, GivesEachKindItsDefaults) {
  EXPECT_EQ(SinkFromFlag("logs/a:b.jsonl", "")->kind, SinkKind::kFile);
  EXPECT_EQ(SinkFromFlag("syslog+tls://[::1]", "")->address, "[::1]:6514");
  EXPECT_EQ(SinkFromFlag("Splunk+HTTPS://Siem/", "")->address,
            "https://siem:8088/services/collector/event");
  EXPECT_EQ(SinkFromFlag("otlp+http://otel", "")->address, "http://otel:4318/v1/logs");
  EXPECT_EQ(SinkFromFlag("otlp+https://loki:443/otlp/v1/logs", "")->address,
            "https://loki:443/otlp/v1/logs");
  const SinkConfig search =
      *SinkFromFlag("opensearch+https://siem:443/proxy/picket/?pipeline=p", "");
  EXPECT_EQ(search.address, "https://siem:443/proxy/picket/_bulk?pipeline=p");
  EXPECT_EQ(search.name, "opensearch+https://siem:443/proxy/picket");
  EXPECT_EQ(search.format, Format::kEcs);
}

TEST(Destination, NeverShowsATokenOrPassword) {
  const std::string name = SinkFromFlag("https://hooks/T0KEN?key=T0KEN", "")->name;
  EXPECT_THAT(name, Not(HasSubstr("T0KEN")));
  EXPECT_NE(name, SinkFromFlag("https://hooks/other", "")->name);
  for (const char* to : {"https://me:T0KEN@host/", "splunk+https://T0KEN@host", "htps://host/T0KEN",
                         "https://me:T0KEN/x@host/", "https://host:99999/T0KEN", "https:/h/T0KEN",
                         "syslog+tcp://host/T0KEN", "https:///T0KEN"}) {
    EXPECT_THAT(FlagError(to), testing::AllOf(Not(""), Not(HasSubstr("T0KEN")))) << to;
  }
}

TEST(Destination, NamesTheMend) {
  EXPECT_THAT(FlagError("syslog+udp://host:514"), HasSubstr("syslog+tcp://"));
  EXPECT_THAT(FlagError("opensearch+http://host:9200"), HasSubstr("the index is missing"));
  EXPECT_THAT(FlagError("opensearch+http://host/Alerts"), HasSubstr("lower-case"));
  EXPECT_THAT(FlagError("https://me:pw@host"), HasSubstr("credentials_file"));
  EXPECT_THAT(FlagError("-", "xml"), HasSubstr("json, ecs, ocsf, text"));
  EXPECT_THAT(FlagError("http://host", "text"), HasSubstr("use json, ecs or ocsf"));
}

absl::StatusOr<std::vector<SinkConfig>> Configured(absl::string_view text) {
  const std::vector<yaml::Node> documents = *yaml::Parse(text, "picket.yml");
  yaml::Settings settings(documents[0]);
  std::vector<SinkConfig> sinks = ReadSinks(settings);
  ReadSpool(settings);
  RETURN_IF_ERROR(settings.Finish());
  return sinks;
}

TEST(Configuration, LendsItsSettingsToTheSameDestinationGivenByFlag) {
  const auto sinks = Configured(
      "outputs:\n- a.jsonl\n"
      "- {to: 'splunk+https://h', index: sec, min_level: high, credentials_file: t, ca_file: c}");
  SinkConfig flag = *SinkFromFlag("splunk+https://h:8088/", "");
  InheritSettings(&flag, sinks.value());
  EXPECT_EQ(flag.credentials_file + flag.ca_file + flag.index, "tcsec");
  EXPECT_EQ(flag.min_level, Level::kHigh);
  SinkConfig other = *SinkFromFlag("splunk+http://h", "");
  InheritSettings(&other, sinks.value());
  EXPECT_EQ(other.credentials_file, "");
}

TEST(Configuration, GivesTheLineOfAMistake) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"outputs:\n- {format: ecs}", "needs `to`"},
           {"outputs:\n- {to: a, min_levle: low}", "did you mean `min_level`"},
           {"outputs:\n- {to: a, min_level: loud}", "unknown level"},
           {"outputs:\n- {to: a, index: x}", "unknown key `index`"},
           {"outputs:\n- {to: 'http://h', ca_file: x}", "needs TLS"},
           {"outputs:\n- {to: 'https://h', key_file: x}", "`cert_file` is missing"},
           {"outputs:\n- {to: 'https://h', timeout: 0}", "from 100ms"},
           {"outputs:\n- {to: 'otlp+http://h', headers: [a]}", "is a map"},
           {"outputs:\n- {to: 'otlp+http://h', headers: {'a b': c}}", "a header's name"},
           {"outputs:\n- {to: 'otlp+http://h', headers: {a: \"b\\nc: d\"}}", "one line"},
           {"outputs:\n- {to: 'otlp+http://h', headers: {content-type: a}}", "describes the body"},
           {"outputs:\n- {to: 'otlp+http://h', headers: {authorization: a}}", "is a secret"},
           {"outputs:\n- {to: 'otlp+http://h', credentials_header: a}", "is missing"},
           {"spool:\n  max_size: 5", "must be from 1 MiB"}}) {
    EXPECT_THAT(std::string(Configured(text).status().message()),
                testing::AllOf(testing::StartsWith("picket.yml:2: "), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace picket

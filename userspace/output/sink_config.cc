#include "output/sink_config.h"

#include <curl/curl.h>
#include <unistd.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "base/threads.h"
#include "output/file/line_file.h"
#include "output/sink_kinds.h"

namespace picket {
namespace {

absl::StatusOr<const Scheme*> FindScheme(absl::string_view name, SinkConfig& sink) {
  std::vector<absl::string_view> known;
  for (const SinkKindInfo& info : SinkKinds()) {
    for (const Scheme& scheme : info.schemes) {
      if (scheme.name.empty()) continue;
      sink.kind = info.kind;
      if (absl::EqualsIgnoreCase(name, scheme.name)) return &scheme;
      known.push_back(scheme.name);
    }
  }
  return Invalid("unknown kind of output `", Shorten(name, 30),
                 "://`; use -, a path, syslog+tcp://, syslog+tls://, opensearch+http(s)://, "
                 "splunk+http(s)://, otlp+http(s):// or http(s)://",
                 DidYouMean(name, known));
}

absl::Status ReadUrl(const Scheme& scheme, absl::string_view rest, SinkConfig& sink) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const CURLUcode code =
      rest.empty() || rest[0] == '/'
          ? CURLUE_NO_HOST
          : curl_url_set(url.get(), CURLUPART_URL, absl::StrCat("http://", rest).c_str(), 0);
  if (code != CURLUE_OK) {
    return Invalid("the ", scheme.name, " output's URL is not valid (", curl_url_strerror(code),
                   "); write it as ", scheme.name, "://HOST:PORT");
  }
  const auto part = [&](CURLUPart which, absl::string_view otherwise) {
    char* text = nullptr;
    curl_url_get(url.get(), which, &text, 0);
    std::string copy(text != nullptr ? text : otherwise);
    curl_free(text);
    return copy;
  };
  if (!part(CURLUPART_USER, "").empty() || !part(CURLUPART_PASSWORD, "").empty()) {
    return Invalid("the ", scheme.name,
                   " output's URL holds a user or password, which a process list would show; put "
                   "them in a file, and name it as `credentials_file` under `outputs` in the "
                   "configuration");
  }
  const std::string query = part(CURLUPART_QUERY, "");
  sink.tls = scheme.tls;
  sink.address = absl::StrCat(absl::AsciiStrToLower(part(CURLUPART_HOST, "")), ":",
                              part(CURLUPART_PORT, scheme.default_port));
  sink.name = absl::StrCat(scheme.name, "://", sink.address);
  return Info(sink.kind).locate({part(CURLUPART_PATH, "/"), query.empty() ? "" : "?" + query},
                                sink);
}

// An error never repeats a URL, which may hold a token.
absl::StatusOr<SinkConfig> ParseDestination(absl::string_view to) {
  if (to.empty()) return Invalid("an output is empty; give -, a path or a URL");
  SinkConfig sink;
  if (to == "-" || to == "/dev/stdout") {
    sink.name = "standard output";
    sink.format = isatty(STDOUT_FILENO) == 1 ? Format::kText : Format::kJson;
    return sink;
  }
  const absl::string_view url = absl::StripAsciiWhitespace(to);
  const size_t colon = url.find(':');
  const absl::StatusOr<const Scheme*> scheme = FindScheme(url.substr(0, colon), sink);
  if (colon != url.npos && absl::StartsWith(url.substr(colon), "://")) {
    RETURN_IF_ERROR(scheme.status());
    RETURN_IF_ERROR(ReadUrl(**scheme, url.substr(colon + 3), sink));
    return sink;
  }
  if (colon != url.npos && scheme.ok()) {
    return Invalid("an output starts like a URL, but lacks `//`; write ", (*scheme)->name,
                   "://HOST:PORT, or start a file's path with ./");
  }
  sink.kind = SinkKind::kFile;
  sink.address = sink.name = std::string(to);
  return sink;
}

// Puts the line of `key` before an error about its value.
void CheckAt(yaml::Settings& settings, absl::string_view key, const absl::Status& status) {
  if (!status.ok()) settings.Check(settings.Get(key)->Error(status.message()));
}

void ReadTls(yaml::Settings& settings, SinkConfig& sink) {
  if (!sink.tls) {
    for (const absl::string_view key : {"ca_file", "cert_file", "key_file", "verify_tls"}) {
      if (settings.Get(key) == nullptr) continue;
      CheckAt(settings, key, Invalid("`", key, "` needs TLS; use https or syslog+tls in `to`"));
    }
    return;
  }
  settings.Text("ca_file", &sink.ca_file);
  settings.Text("cert_file", &sink.cert_file);
  settings.Text("key_file", &sink.key_file);
  settings.Flag("verify_tls", &sink.verify_tls);
  if (!sink.key_file.empty()) settings.Require("cert_file");
}

void ReadNetwork(yaml::Settings& settings, SinkConfig& sink) {
  settings.Text("name", &sink.name);
  settings.Duration("timeout", &sink.timeout);
  if (sink.timeout < absl::Milliseconds(100) || sink.timeout > absl::Hours(1)) {
    CheckAt(settings, "timeout", Invalid("`timeout` must be from 100ms to 1h"));
  }
  ReadTls(settings, sink);
}

absl::StatusOr<SinkConfig> ReadSink(const yaml::Node& entry) {
  const yaml::Node* to = entry.is_map() ? entry.Find("to") : &entry;
  if (to == nullptr || !to->is_scalar()) {
    return entry.Error("an output needs `to`: \"-\" in quotes, a path or a URL");
  }
  absl::StatusOr<SinkConfig> sink = ParseDestination(to->text);
  if (!sink.ok()) return to->Error(sink.status().message());
  if (!entry.is_map()) return sink;

  yaml::Settings settings(entry);
  settings.Get("to");
  std::string format;
  settings.Text("format", &format);
  CheckAt(settings, "format", OverrideFormat(&*sink, format));
  std::string level_name(LevelName(sink->min_level));
  settings.Text("min_level", &level_name);
  const absl::StatusOr<Level> level = ParseLevel(level_name);
  CheckAt(settings, "min_level", level.status());
  sink->min_level = level.value_or(sink->min_level);
  settings.Size("max_record", 2 * kKiB, 16 * kMiB, &sink->max_record);
  if (UsesSpool(*sink)) ReadNetwork(settings, *sink);
  Info(sink->kind).read_settings(settings, *sink);
  RETURN_IF_ERROR(settings.Finish());
  return sink;
}

}  // namespace

absl::StatusOr<SinkConfig> SinkFromFlag(absl::string_view destination, absl::string_view format) {
  ASSIGN_OR_RETURN(SinkConfig sink, ParseDestination(destination));
  RETURN_IF_ERROR(OverrideFormat(&sink, format));
  return sink;
}

std::vector<SinkConfig> ReadSinks(yaml::Settings& config) {
  std::vector<SinkConfig> sinks;
  for (const yaml::Node& entry : config.List("outputs")) {
    absl::StatusOr<SinkConfig> sink = ReadSink(entry);
    config.Check(sink.status());
    if (sink.ok()) sinks.push_back(*std::move(sink));
  }
  return sinks;
}

SpoolConfig ReadSpool(yaml::Settings& config) {
  SpoolConfig spool;
  if (const yaml::Node* map = config.Get("spool")) {
    yaml::Settings settings(*map);
    settings.Size("max_size", kMiB, kLargestFile, &spool.max_size);
    config.Check(settings.Finish());
  }
  return spool;
}

absl::Status OverrideFormat(SinkConfig* sink, absl::string_view format) {
  if (format.empty()) return absl::OkStatus();
  if (UsesSpool(*sink) && absl::EqualsIgnoreCase(format, FormatName(Format::kText))) {
    return Invalid(sink->name, ": text is for terminals and files; use json, ecs or ocsf");
  }
  for (size_t i = 0; i < std::size(kFormatNames); ++i) {
    if (!absl::EqualsIgnoreCase(format, kFormatNames[i])) continue;
    sink->format = static_cast<Format>(i);
    return absl::OkStatus();
  }
  return Invalid("unknown format `", Shorten(format, 100), "`; use one of ",
                 absl::StrJoin(kFormatNames, ", "));
}

void InheritSettings(SinkConfig* from_flag, const std::vector<SinkConfig>& configured) {
  for (const SinkConfig& sink : configured) {
    if (std::tie(sink.kind, sink.address, sink.tls) ==
        std::tie(from_flag->kind, from_flag->address, from_flag->tls)) {
      *from_flag = sink;
      return;
    }
  }
}

bool UsesSpool(const SinkConfig& sink) { return Info(sink.kind).new_transport != nullptr; }

absl::Status ProbeSink(const SinkConfig& sink) {
  if (!UsesSpool(sink)) return ProbeFile(sink);
  SinkConfig brief = sink;
  brief.timeout = std::min(sink.timeout, absl::Seconds(5));
  const auto transport = Info(sink.kind).new_transport(brief, /*stop_fd=*/-1);
  RETURN_IF_ERROR(transport->Reset());
  // On a thread that takes no signals, in case the caller doesn't ignore SIGPIPE.
  absl::Status status;
  StartThread("picket-probe", [&] {
    status = transport->Probe();
    transport->Reset().IgnoreError();
  }).join();
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(sink.name, ": ", status.message())};
}

}  // namespace picket

#include "output/sink_kinds.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/hash.h"
#include "base/status.h"
#include "base/text.h"

namespace picket {
namespace {

void ReadRotation(yaml::Settings& settings, SinkConfig& sink) {
  settings.Size("max_size", 4 * kKiB, kLargestFile, &sink.max_size);
  settings.Number("keep", 1, 1000, &sink.keep);
}

void ReadSyslog(yaml::Settings& settings, SinkConfig& sink) {
  settings.Number("facility", 0, 23, &sink.facility);
  std::string framing = "octet-counting";
  settings.Text("framing", &framing);
  sink.newline_framing = framing == "newline";
  if (!sink.newline_framing && framing != "octet-counting") {
    settings.Check(settings.Get("framing")->Error("`framing` is octet-counting or newline"));
  }
}

absl::Status CheckHeaderName(const yaml::Node& name) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (name.text.empty() || !std::ranges::all_of(name.text, is_allowed))
    return name.Error("a header's name is letters, digits, dashes and underscores");
  if (absl::StartsWithIgnoreCase(name.text, "Content-") ||
      absl::EqualsIgnoreCase(name.text, "Transfer-Encoding")) {
    return name.Error("`", name.text, "` describes the body, which is picket's; remove it");
  }
  return absl::OkStatus();
}

absl::Status ReadHeaders(const yaml::Node& map, SinkConfig& sink) {
  if (!map.is_map()) return map.Error("`headers` is a map, such as {X-Scope-OrgID: security}");
  for (size_t i = 0; i < map.keys.size(); ++i) {
    const yaml::Node& name = map.keys[i];
    const std::string& value = map.items[i].text;
    RETURN_IF_ERROR(CheckHeaderName(name));
    if (absl::EqualsIgnoreCase(name.text, "Authorization") ||
        absl::EqualsIgnoreCase(name.text, sink.credentials_header)) {
      return name.Error("`", name.text, "` is a secret; put its value in `credentials_file`");
    }
    if (value.empty() || std::ranges::any_of(value, absl::ascii_iscntrl))
      return name.Error("the header `", name.text, "` needs one line of text as its value");
    sink.headers[name.text] = value;
  }
  return absl::OkStatus();
}

void ReadHttp(yaml::Settings& settings, SinkConfig& sink) {
  settings.Text("credentials_file", &sink.credentials_file);
  if (const yaml::Node* name = settings.Get("credentials_header")) {
    settings.Check(CheckHeaderName(*name));
    settings.Require("credentials_file");
    sink.credentials_header = name->text;
  }
  if (const yaml::Node* headers = settings.Get("headers"))
    settings.Check(ReadHeaders(*headers, sink));
}

void ReadSplunk(yaml::Settings& settings, SinkConfig& sink) {
  ReadHttp(settings, sink);
  settings.Text("index", &sink.index);
  settings.Text("sourcetype", &sink.sourcetype);
}

void SetUrl(absl::string_view path, absl::string_view query, SinkConfig& sink) {
  sink.address = absl::StrCat(sink.tls ? "https://" : "http://", sink.address, path, query);
}

absl::Status LocateSyslog(const UrlParts& url, SinkConfig& sink) {
  sink.max_record = 8000;  // rsyslog reads what follows byte 8,096 of a frame as a new message.
  if (url.path == "/" && url.query.empty()) return absl::OkStatus();
  return Invalid(sink.name, ": syslog takes nothing after the port; remove the rest");
}

absl::Status LocateIndex(const UrlParts& url, SinkConfig& sink) {
  const absl::string_view path = absl::StripSuffix(url.path, "/");
  const absl::string_view index = BaseName(path);
  if (index.empty()) return Invalid(sink.name, ": the index is missing; add it, as in /picket");
  if (absl::AsciiStrToLower(index) != index || index.find_first_of("*,:\"<>|\\") != index.npos ||
      absl::StrContains("_-+", index[0])) {
    return Invalid(sink.name,
                   ": not a valid index name; use lower-case letters, digits and dashes");
  }
  sink.format = Format::kEcs;
  absl::StrAppend(&sink.name, path);
  SetUrl(absl::StrCat(path, "/_bulk"), url.query, sink);
  return absl::OkStatus();
}

absl::Status LocateCollector(const UrlParts& url, SinkConfig& sink) {
  const absl::string_view path = absl::StripSuffix(url.path, "/");
  SetUrl(path.empty() ? "/services/collector/event" : path, url.query, sink);
  return absl::OkStatus();
}

absl::Status LocateLogsService(const UrlParts& url, SinkConfig& sink) {
  SetUrl(url.path == "/" ? "/v1/logs" : url.path, url.query, sink);
  return absl::OkStatus();
}

absl::Status LocateWebhook(const UrlParts& url, SinkConfig& sink) {
  SetUrl(url.path, url.query, sink);
  // The path or query is often the webhook's token. A short hash tells two of them apart.
  const std::string rest = url.path + url.query;
  if (rest != "/") absl::StrAppend(&sink.name, "/#", Sha256Hex(rest).substr(0, 8));
  return absl::OkStatus();
}

constexpr SinkKindInfo kSinkKinds[] = {
    {SinkKind::kStandardOutput, {}, [](yaml::Settings&, SinkConfig&) {}},
    {SinkKind::kFile, {}, ReadRotation},
    {SinkKind::kSyslog,
     {{{"syslog+tcp", false, "514"}, {"syslog+tls", true, "6514"}}},
     ReadSyslog,
     LocateSyslog,
     NewSyslogTransport},
    {SinkKind::kOpenSearch,
     {{{"opensearch+http", false, "9200"},
       {"opensearch+https", true, "9200"},
       {"elasticsearch+http", false, "9200"},
       {"elasticsearch+https", true, "9200"}}},
     ReadHttp,
     LocateIndex,
     NewOpenSearchTransport},
    {SinkKind::kSplunk,
     {{{"splunk+http", false, "8088"}, {"splunk+https", true, "8088"}}},
     ReadSplunk,
     LocateCollector,
     NewSplunkTransport},
    {SinkKind::kOtlp,
     {{{"otlp+http", false, "4318"}, {"otlp+https", true, "4318"}}},
     ReadHttp,
     LocateLogsService,
     NewOtlpTransport},
    {SinkKind::kWebhook,
     {{{"http", false, "80"}, {"https", true, "443"}}},
     ReadHttp,
     LocateWebhook,
     NewWebhookTransport},
};
static_assert(
    [] {
      int row = 0;
      for (const SinkKindInfo& info : kSinkKinds) {
        if (static_cast<int>(info.kind) != row++) return false;
      }
      return row == static_cast<int>(SinkKind::kCount);
    }(),
    "each SinkKind needs its row, in order");

}  // namespace

absl::Span<const SinkKindInfo> SinkKinds() { return kSinkKinds; }

}  // namespace picket

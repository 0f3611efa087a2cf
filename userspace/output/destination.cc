#include "output/destination.h"

#include <curl/curl.h>
#include <unistd.h>

#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/hash.h"
#include "base/status.h"
#include "base/text.h"

namespace picket {
namespace {

struct Scheme {
  absl::string_view name;
  SinkKind kind;
  absl::string_view transport;  // libcurl makes syslog's connections too.
  absl::string_view default_port;
};

constexpr Scheme kSchemes[] = {
    {"syslog+tcp", SinkKind::kSyslog, "http", "514"},
    {"syslog+tls", SinkKind::kSyslog, "https", "6514"},
    {"opensearch+http", SinkKind::kOpenSearch, "http", "9200"},
    {"opensearch+https", SinkKind::kOpenSearch, "https", "9200"},
    {"elasticsearch+http", SinkKind::kOpenSearch, "http", "9200"},
    {"elasticsearch+https", SinkKind::kOpenSearch, "https", "9200"},
    {"splunk+http", SinkKind::kSplunk, "http", "8088"},
    {"splunk+https", SinkKind::kSplunk, "https", "8088"},
    {"http", SinkKind::kWebhook, "http", "80"},
    {"https", SinkKind::kWebhook, "https", "443"},
};

// rsyslog reads what follows byte 8,096 of a frame as a new message.
constexpr uint64_t kSyslogFrameBytes = 8000;

struct UrlParts {
  std::string host_and_port;
  std::string path;
  std::string query;  // With its "?".
};

absl::StatusOr<const Scheme*> FindScheme(absl::string_view name) {
  std::vector<absl::string_view> known;
  for (const Scheme& scheme : kSchemes) {
    if (absl::EqualsIgnoreCase(name, scheme.name)) return &scheme;
    known.push_back(scheme.name);
  }
  return Invalid("unknown kind of output `", Shorten(name, 30),
                 "://`; use -, a path, syslog+tcp://, syslog+tls://, opensearch+http(s)://, "
                 "splunk+http(s):// or http(s)://",
                 DidYouMean(name, known));
}

absl::StatusOr<UrlParts> SplitUrl(const Scheme& scheme, absl::string_view rest) {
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
  return UrlParts{absl::StrCat(absl::AsciiStrToLower(part(CURLUPART_HOST, "")), ":",
                               part(CURLUPART_PORT, scheme.default_port)),
                  part(CURLUPART_PATH, "/"), query.empty() ? "" : "?" + query};
}

absl::Status CheckIndexName(absl::string_view index, absl::string_view shown) {
  if (index.empty()) return Invalid(shown, ": the index is missing; add it, as in /picket");
  if (absl::AsciiStrToLower(index) != index || index.find_first_of("*,:\"<>|\\") != index.npos ||
      absl::StrContains("_-+", index[0])) {
    return Invalid(shown, ": not a valid index name; use lower-case letters, digits and dashes");
  }
  return absl::OkStatus();
}

absl::Status SetNetworkAddress(const Scheme& scheme, const UrlParts& url, SinkConfig& sink) {
  sink.kind = scheme.kind;
  sink.name = absl::StrCat(scheme.name, "://", url.host_and_port);
  sink.address = absl::StrCat(scheme.transport, "://", url.host_and_port);
  const absl::string_view path = absl::StripSuffix(url.path, "/");
  switch (scheme.kind) {
    case SinkKind::kSyslog:
      sink.max_record = kSyslogFrameBytes;
      if (path.empty() && url.query.empty()) break;
      return Invalid(sink.name, ": syslog takes nothing after the port; remove the rest");
    case SinkKind::kOpenSearch:
      RETURN_IF_ERROR(CheckIndexName(BaseName(path), sink.name));
      sink.format = Format::kEcs;
      absl::StrAppend(&sink.name, path);
      absl::StrAppend(&sink.address, path, "/_bulk", url.query);
      break;
    case SinkKind::kSplunk:
      absl::StrAppend(&sink.address, path.empty() ? "/services/collector/event" : path, url.query);
      break;
    default:
      absl::StrAppend(&sink.address, url.path, url.query);
      if (path.empty() && url.query.empty()) break;
      // The path or query is often the webhook's token. A short hash tells two of them apart.
      absl::StrAppend(&sink.name, "/#", Sha256Hex(url.path + url.query).substr(0, 8));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SinkConfig> ParseDestination(absl::string_view to) {
  if (to.empty()) return Invalid("an output is empty; give -, a path or a URL");
  SinkConfig sink{.to = std::string(to)};
  if (to == "-" || to == "/dev/stdout") {
    sink.name = "standard output";
    sink.format = isatty(STDOUT_FILENO) == 1 ? Format::kText : Format::kJson;
    return sink;
  }
  const absl::string_view url = absl::StripAsciiWhitespace(to);
  const size_t colon = url.find(':');
  const absl::StatusOr<const Scheme*> scheme = FindScheme(url.substr(0, colon));
  if (colon != url.npos && absl::StartsWith(url.substr(colon), "://")) {
    RETURN_IF_ERROR(scheme.status());
    ASSIGN_OR_RETURN(const UrlParts parts, SplitUrl(**scheme, url.substr(colon + 3)));
    RETURN_IF_ERROR(SetNetworkAddress(**scheme, parts, sink));
    return sink;
  }
  if (colon != url.npos && scheme.ok()) {
    return Invalid("an output starts like a URL, but lacks `//`; write ", (*scheme)->name,
                   "://HOST:PORT, or start a file's path with ./");
  }
  sink.kind = SinkKind::kFile;
  sink.address = sink.name = sink.to;
  return sink;
}

}  // namespace picket

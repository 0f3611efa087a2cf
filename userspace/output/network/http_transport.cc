#include "output/network/http_transport.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "base/status.h"
#include "base/text.h"

namespace picket {
namespace {

std::string AuthorizationFor(absl::string_view token_scheme, absl::string_view line) {
  // Elasticsearch shows a key as an id and a secret, and wants the two encoded.
  constexpr absl::string_view kApiKey = "ApiKey ";
  if (absl::StartsWithIgnoreCase(line, kApiKey) && absl::StrContains(line, ':')) {
    return absl::StrCat(
        kApiKey, absl::Base64Escape(absl::StripAsciiWhitespace(line.substr(kApiKey.size()))));
  }
  for (const absl::string_view scheme : {"Basic ", "Bearer ", "ApiKey ", "Splunk ", "Token "}) {
    if (absl::StartsWithIgnoreCase(line, scheme)) return std::string(line);
  }
  if (absl::StrContains(line, ':')) return "Basic " + absl::Base64Escape(line);
  return absl::StrCat(token_scheme, " ", line);
}

}  // namespace

absl::Status HttpTransport::Reset() {
  connection_.reset();
  RETURN_IF_ERROR(CheckTlsFiles(sink_));
  if (sink_.credentials_file.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string bytes,
                   ReadSinkFile(sink_, "credentials_file", sink_.credentials_file));
  const absl::string_view line = absl::StripAsciiWhitespace(WithoutByteOrderMark(bytes));
  if (line.empty() || line.size() > 16 * kKiB || std::ranges::any_of(line, absl::ascii_iscntrl)) {
    return Invalid(sink_.credentials_file,
                   ": expected one line of UTF-8 text, with a token or USER:PASSWORD");
  }
  credentials_ = sink_.credentials_header.empty()
                     ? "Authorization: " + AuthorizationFor(TokenScheme(), line)
                     : absl::StrCat(sink_.credentials_header, ": ", line);
  return absl::OkStatus();
}

absl::Status HttpTransport::Send(absl::Span<Message> messages) {
  std::string body;
  for (const Message& message : messages) body += message.bytes;
  ASSIGN_OR_RETURN(const Reply reply, Post(std::exchange(body, {})));
  absl::Status status = reply.status == 413 ? BadRecord("HTTP 413, too large; lower `max_record`")
                                            : Judge(reply, messages);
  if (!absl::IsOutOfRange(status)) return status;
  if (messages.size() == 1) {
    messages[0].delivery.refusal = std::string(status.message());
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(Send(messages.first(messages.size() / 2)));
  return Send(messages.subspan(messages.size() / 2));
}

absl::StatusOr<Reply> HttpTransport::Post(absl::string_view body) {
  if (!connection_.has_value()) connection_.emplace(sink_, stop_fd_);
  std::vector<std::string> headers = Headers();
  for (const auto& [name, value] : sink_.headers)
    headers.push_back(absl::StrCat(name, ": ", value));
  if (!credentials_.empty()) headers.push_back(credentials_);
  ASSIGN_OR_RETURN(Reply reply, connection_->Post(Url(), headers, body));
  retry_after_ = reply.retry_after;
  return reply;
}

absl::Status HttpTransport::HttpError(int64_t status, absl::string_view detail) {
  constexpr size_t kLongestDetail = 300;
  std::string message = absl::StrCat("HTTP ", status);
  if (!detail.empty()) absl::StrAppend(&message, ", ", Shorten(detail, kLongestDetail));
  if (status == 401 || status == 403) {
    return absl::PermissionDeniedError(message + "; check `credentials_file` and its permissions");
  }
  if (status / 100 == 3) {
    return absl::NotFoundError(message + "; picket follows no redirect, so give the final URL");
  }
  if (status == 404 || status == 405) return absl::NotFoundError(message + "; check the URL");
  return absl::UnknownError(message);
}

int64_t HttpTransport::NumberOf(const Json& json) {
  return json.is_int64() ? json.get_int64().value() : -1;
}

std::string HttpTransport::TextOf(const Json& json) {
  return json.is_string() ? json.get_c_str().value() : "";
}

}  // namespace picket

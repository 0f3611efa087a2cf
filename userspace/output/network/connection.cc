#include "output/network/connection.h"

#include <curl/curl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "absl/strings/match.h"
#include "base/file.h"
#include "base/status.h"
#include "base/threads.h"

namespace picket {
namespace {

constexpr size_t kLargestReply = 2 * kMiB;

CURLM* NewMultiHandle() {
  [[maybe_unused]] static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  return curl_multi_init();
}

curl_socket_t OpenPrivateSocket(void*, curlsocktype, curl_sockaddr* address) {
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

size_t KeepReplyBytes(char* bytes, size_t, size_t count, void* target) {
  auto& body = *static_cast<std::string*>(target);
  body.append(bytes, std::min(count, kLargestReply - body.size()));
  return count;
}

// The bundled libcurl knows only Debian's place. Null if the system has no such file.
const char* SystemCaFile() {
  for (const char* path : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu
           "/etc/pki/tls/certs/ca-bundle.crt",                   // RHEL 9, Amazon Linux
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, later RHELs
           "/etc/ssl/ca-bundle.pem",                             // SUSE
       }) {
    if (access(path, F_OK) == 0) return path;
  }
  return nullptr;
}

void SetTlsOptions(CURL* easy, const SinkConfig& sink) {
  curl_easy_setopt(easy, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, sink.verify_tls ? 1L : 0L);
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, sink.verify_tls ? 2L : 0L);
  if (!sink.ca_file.empty()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, sink.ca_file.c_str());
    curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);  // That CA alone, not the system's too.
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, sink.ca_file.c_str());
  } else if (const char* path = SystemCaFile()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, path);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, path);
  }
  if (!sink.cert_file.empty()) curl_easy_setopt(easy, CURLOPT_SSLCERT, sink.cert_file.c_str());
  if (!sink.key_file.empty()) curl_easy_setopt(easy, CURLOPT_SSLKEY, sink.key_file.c_str());
}

}  // namespace

Connection::Connection(const SinkConfig& sink, int stop_fd)
    : sink_(sink), stop_fd_(stop_fd), multi_(NewMultiHandle()), easy_(curl_easy_init()) {
  static_assert(sizeof error_ >= CURL_ERROR_SIZE);
  curl_easy_setopt(easy_, CURLOPT_ERRORBUFFER, error_);
  curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy_, CURLOPT_QUICK_EXIT, 1L);  // A stop doesn't wait for a hung DNS lookup.
  curl_easy_setopt(easy_, CURLOPT_OPENSOCKETFUNCTION, OpenPrivateSocket);
  curl_easy_setopt(easy_, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(easy_, CURLOPT_TIMEOUT_MS, long{absl::ToInt64Milliseconds(sink.timeout)});
  curl_easy_setopt(easy_, CURLOPT_USERAGENT, "picket/" PICKET_VERSION);
  curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, KeepReplyBytes);
  SetTlsOptions(easy_, sink);
}

Connection::~Connection() {
  curl_multi_remove_handle(multi_, easy_);
  curl_easy_cleanup(easy_);
  curl_multi_cleanup(multi_);
}

absl::StatusOr<Reply> Connection::Post(const std::string& url,
                                       const std::vector<std::string>& headers,
                                       absl::string_view body) {
  // The empty Expect saves a round trip for each large request.
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const std::string& header : headers) curl_slist_append(list.get(), header.c_str());
  Reply reply;
  curl_easy_setopt(easy_, CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, list.get());
  curl_easy_setopt(easy_, CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
  curl_easy_setopt(easy_, CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
  curl_easy_setopt(easy_, CURLOPT_WRITEDATA, &reply.body);
  const absl::Status outcome = Perform();
  curl_multi_remove_handle(multi_, easy_);

  long status = 0;
  curl_off_t seconds = 0;
  curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(easy_, CURLINFO_RETRY_AFTER, &seconds);
  // A server that refuses a request early, as for its size, may hang up while it is being sent.
  if (status < 400) RETURN_IF_ERROR(outcome);
  reply.status = static_cast<int>(status);
  reply.retry_after = absl::Seconds(std::max<curl_off_t>(seconds, 0));
  return reply;
}

absl::Status Connection::OpenStream() {
  // Only the scheme tells libcurl whether to shake hands for TLS.
  curl_easy_setopt(easy_, CURLOPT_URL,
                   ((sink_.tls ? "https://" : "http://") + sink_.address).c_str());
  curl_easy_setopt(easy_, CURLOPT_CONNECT_ONLY, 1L);
  // It isn't HTTP: neither offer that in TLS, nor go through the environment's proxy.
  curl_easy_setopt(easy_, CURLOPT_SSL_ENABLE_ALPN, 0L);
  curl_easy_setopt(easy_, CURLOPT_PROXY, "");
  RETURN_IF_ERROR(Perform());
  return Explain(curl_easy_getinfo(easy_, CURLINFO_ACTIVESOCKET, &stream_));
}

absl::Status Connection::SendOnStream(absl::string_view bytes) {
  absl::Status stalled = absl::DeadlineExceededError("the receiver has stopped reading");
  Deadline deadline = After(sink_.timeout);
  while (!bytes.empty()) {
    size_t sent = 0;
    const CURLcode code = curl_easy_send(easy_, bytes.data(), bytes.size(), &sent);
    bytes.remove_prefix(sent);
    if (sent > 0) deadline = After(sink_.timeout);
    if (Until(deadline) <= absl::ZeroDuration()) return stalled;
    RETURN_IF_ERROR(code == CURLE_AGAIN ? WaitForStream(POLLOUT, Until(deadline)) : Explain(code));
  }
  // Nothing announces the last acknowledgement, so look for it at growing intervals.
  int unacknowledged = 0;
  absl::Duration pause = absl::Milliseconds(1);
  do {
    RETURN_IF_ERROR(CheckStream(pause));
    if (Until(deadline) <= absl::ZeroDuration()) return stalled;
    pause = std::min(2 * pause, absl::Milliseconds(250));
  } while (ioctl(stream_, SIOCOUTQ, &unacknowledged) == 0 && unacknowledged > 0);
  return CheckStream(absl::ZeroDuration());
}

absl::Status Connection::CheckStream(absl::Duration watch) {
  const Deadline deadline = After(watch);
  do {
    RETURN_IF_ERROR(WaitForStream(POLLIN, Until(deadline)));
    char ignored[4096];
    size_t count = 0;
    const CURLcode code = curl_easy_recv(easy_, ignored, sizeof ignored, &count);
    if (code == CURLE_AGAIN) continue;
    RETURN_IF_ERROR(Explain(code));
    if (count == 0) return absl::AbortedError("the receiver closed the connection");
  } while (Until(deadline) > absl::ZeroDuration());
  return absl::OkStatus();
}

absl::Status Connection::Perform() {
  constexpr int kLongestPollMilliseconds = 60'000;  // libcurl shortens it to its own timers.
  error_[0] = '\0';
  if (easy_ == nullptr || curl_multi_add_handle(multi_, easy_) != CURLM_OK) {
    return Explain(CURLE_FAILED_INIT);
  }
  while (true) {
    int count = 0;
    if (curl_multi_perform(multi_, &count) != CURLM_OK) return Explain(CURLE_FAILED_INIT);
    if (const CURLMsg* done = curl_multi_info_read(multi_, &count))
      return Explain(done->data.result);
    curl_waitfd stop{.fd = stop_fd_, .events = CURL_WAIT_POLLIN};
    curl_multi_poll(multi_, &stop, 1, kLongestPollMilliseconds, nullptr);
    if (stop.revents != 0) return absl::CancelledError();
  }
}

absl::Status Connection::Explain(int code) const {
  if (code == CURLE_OK) return absl::OkStatus();
  const char* cause = error_[0] != '\0' ? error_ : curl_easy_strerror(static_cast<CURLcode>(code));
  if (code == CURLE_SSL_CACERT_BADFILE && sink_.ca_file.empty()) {
    return Invalid(cause, "; install the system's ca-certificates, or give a CA as `ca_file`");
  }
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
      return absl::FailedPreconditionError(absl::StrCat(
          cause, "; use the host name in its certificate, and give its CA as `ca_file`"));
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
      return Invalid(cause, "; check `ca_file`, `cert_file` and `key_file`");
    default:
      return absl::UnavailableError(cause);
  }
}

absl::Status Connection::WaitForStream(short events, absl::Duration longest) {
  pollfd fds[] = {{.fd = stream_, .events = events}, {.fd = stop_fd_, .events = POLLIN}};
  const timespec timeout = absl::ToTimespec(std::max(longest, absl::ZeroDuration()));
  ppoll(fds, std::size(fds), &timeout, nullptr);
  return fds[1].revents != 0 ? absl::CancelledError() : absl::OkStatus();
}

absl::StatusOr<std::string> ReadSinkFile(const SinkConfig& sink, absl::string_view key,
                                         const std::string& path) {
  absl::StatusOr<std::string> bytes = path.empty() ? "" : ReadFile(path, 4 * kMiB);
  if (bytes.ok()) return bytes;
  return Invalid(bytes.status().message(), "; check `", key, "` of ", sink.name);
}

absl::Status CheckTlsFiles(const SinkConfig& sink) {
  for (const auto& [key, path] : {std::pair{"ca_file", sink.ca_file},
                                  {"cert_file", sink.cert_file},
                                  {"key_file", sink.key_file}}) {
    ASSIGN_OR_RETURN(const std::string pem, ReadSinkFile(sink, key, path));
    if (!path.empty() && !absl::StrContains(pem, "-----BEGIN ")) {
      return Invalid(path, ": not in PEM form, as `", key, "` must be; convert it with openssl");
    }
    if (absl::StrContains(pem, "ENCRYPTED PRIVATE") || absl::StrContains(pem, "4,ENCRYPTED")) {
      return Invalid(path, ": the key has a passphrase; remove that with `openssl pkey`");
    }
  }
  return absl::OkStatus();
}

}  // namespace picket

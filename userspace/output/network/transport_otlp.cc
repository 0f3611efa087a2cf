#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "base/text.h"
#include "output/network/http_transport.h"
#include "output/network/otlp.pb.h"
#include "output/network/otlp_request.h"
#include "output/sink_kinds.h"

namespace picket {
namespace {

// OTLP/HTTP's rules say which requests may be sent again. The records of any other that fails are
// set aside, so the operator decides, and none is lost.
class OtlpTransport final : public HttpTransport {
 public:
  using HttpTransport::HttpTransport;

  std::string Frame(const Alert& alert, absl::string_view line) const override {
    return OtlpRequest(alert, absl::StripSuffix(line, "\n"));
  }

  // An empty request should succeed, but some receivers call it invalid, once they have checked
  // the credentials.
  absl::Status Probe() override {
    ASSIGN_OR_RETURN(const Reply reply, Post(""));
    if (reply.status / 100 == 2) return ReadSuccess(reply).status();
    return reply.status == 400 || reply.status == 422 ? absl::OkStatus() : ReadFailure(reply);
  }

 private:
  static constexpr size_t kLongestRemark = 300;

  std::vector<std::string> Headers() const override {
    return {"Content-Type: application/x-protobuf"};
  }

  static bool MayRetry(int status) {
    return status < 400 || status == 429 || status == 502 || status == 503 || status == 504;
  }

  static void SetAside(absl::Span<Message> messages, absl::string_view why) {
    for (Message& message : messages) message.delivery.refusal = std::string(why);
  }

  absl::StatusOr<otlp::ExportLogsPartialSuccess> ReadSuccess(const Reply& reply) {
    // Some receivers answer in OTLP's JSON, whatever they were sent. There an int64 may be quoted.
    if (const Json answer = Parse(reply); answer.is_object()) {
      const Json count = answer["partialSuccess"]["rejectedLogRecords"];
      int64_t rejected = 0;
      if (!absl::SimpleAtoi(TextOf(count), &rejected)) rejected = NumberOf(count);
      otlp::ExportLogsPartialSuccess outcome;
      outcome.set_rejected_log_records(rejected);
      outcome.set_error_message(TextOf(answer["partialSuccess"]["errorMessage"]));
      return outcome;
    }
    otlp::ExportLogsServiceResponse answer;
    if (answer.ParseFromString(reply.body)) return answer.partial_success();
    return HttpError(reply.status, "but not the answer of an OTLP receiver");
  }

  static absl::Status ReadFailure(const Reply& reply) {
    otlp::Status status;
    // A refusal of credentials may quote them.
    const bool may_show =
        reply.status != 401 && reply.status != 403 && status.ParseFromString(reply.body);
    return HttpError(reply.status, may_show ? ToUtf8(status.message()) : "");
  }

  absl::Status Judge(const Reply& reply, absl::Span<Message> messages) override {
    if (reply.status / 100 == 2) return JudgeSuccess(reply, messages);
    absl::Status error = ReadFailure(reply);
    if (MayRetry(reply.status)) return error;
    SetAside(messages, error.message());
    if (reply.status == 400) return absl::OkStatus();
    // The next request would fare no better: pause, and read the credentials again.
    return {error.code(), absl::StrCat(error.message(),
                                       "; OTLP forbids a retry, so what it refused needs "
                                       "`picket spool resend`")};
  }

  absl::Status JudgeSuccess(const Reply& reply, absl::Span<Message> messages) {
    ASSIGN_OR_RETURN(const otlp::ExportLogsPartialSuccess outcome, ReadSuccess(reply));
    const std::string remark = Shorten(ToUtf8(outcome.error_message()), kLongestRemark);
    if (outcome.rejected_log_records() > 0) {
      // OTLP doesn't say which, so all of them stay.
      SetAside(messages, absl::StrCat("the receiver rejected ", outcome.rejected_log_records(),
                                      " of a request's ", Counted(std::ssize(messages), "record"),
                                      remark.empty() ? "" : ", ", remark));
      return absl::OkStatus();
    }
    for (Message& message : messages) message.delivery.done = true;
    if (!remark.empty() && std::exchange(last_warning_, remark) != remark)
      Log(absl::StrCat(sink_.name, ": the receiver warns: ", remark));
    return absl::OkStatus();
  }

  std::string last_warning_;
};

}  // namespace

std::unique_ptr<Transport> NewOtlpTransport(const SinkConfig& sink, int stop_fd) {
  return std::make_unique<OtlpTransport>(sink, stop_fd);
}

}  // namespace picket

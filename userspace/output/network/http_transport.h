#pragma once

#include <simdjson.h>

#include "output/network/transport.h"

namespace picket {

// What the sinks that speak HTTP share.
class HttpTransport : public Transport {
 public:
  using Transport::Transport;
  absl::Status Send(absl::Span<Message> messages) final;
  absl::Status Reset() final;
  absl::Duration TakeRetryAfter() final { return std::exchange(retry_after_, {}); }

 protected:
  using Json = simdjson::simdjson_result<simdjson::dom::element>;

  absl::StatusOr<Reply> Post(absl::string_view body);
  virtual std::string Url() const { return sink_.address; }
  virtual std::vector<std::string> Headers() const {
    return {"Content-Type: application/x-ndjson"};
  }
  // What stands before a bare token in the Authorization header.
  virtual absl::string_view TokenScheme() const { return "Bearer"; }

  // As Send, given the reply. Or BadRecord: one of them is at fault, but the reply doesn't say
  // which.
  virtual absl::Status Judge(const Reply& reply, absl::Span<Message> messages) = 0;
  static absl::Status BadRecord(absl::string_view why) { return absl::OutOfRangeError(why); }

  // "HTTP <status>", with what the sink said and the likely mend.
  static absl::Status HttpError(int64_t status, absl::string_view detail = "");

  // Valid until the next call. A body of another shape, such as a proxy's, gives -1 and "".
  Json Parse(const Reply& reply) { return parser_.parse(reply.body); }
  static int64_t NumberOf(const Json& json);
  static std::string TextOf(const Json& json);

 private:
  std::optional<Connection> connection_;
  std::string credentials_;  // A whole header.
  absl::Duration retry_after_;
  simdjson::dom::parser parser_;
};

}  // namespace picket

#include <netinet/in.h>
#include <sys/socket.h>

#include <thread>

#include "absl/strings/match.h"
#include "base/file.h"
#include "output/sink_config.h"
#include "samples.h"

namespace picket {
namespace {

// Probes a loopback server that gives one answer.
absl::Status ProbeAnswering(absl::string_view scheme, int status, absl::string_view body) {
  const Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  EXPECT_EQ(bind(listener.get(), generic, size) + listen(listener.get(), 1), 0);
  getsockname(listener.get(), generic, &size);
  const std::jthread server([&] {
    const Descriptor client(accept(listener.get(), nullptr, nullptr));
    std::string request;
    while (!absl::EndsWith(request, "\r\n\r\n")) request += ReadUpTo(client.get(), 1).value().at(0);
    EXPECT_THAT(request, HasSubstr("Content-Length: 0\r\n"));
    EXPECT_TRUE(WriteAll(client.get(), absl::StrCat("HTTP/1.1 ", status, " X\r\nContent-Length: ",
                                                    body.size(), "\r\n\r\n", body))
                    .ok());
  });
  return ProbeSink(
      *SinkFromFlag(absl::StrCat(scheme, "://127.0.0.1:", ntohs(address.sin_port), "/path"), ""));
}

TEST(Probe, PassesWhenTheSinkOnlyMissesARecord) {
  EXPECT_EQ(ProbeAnswering("otlp+http", 200, ""), absl::OkStatus());
  EXPECT_EQ(ProbeAnswering("otlp+http", 422, ""), absl::OkStatus());
  EXPECT_EQ(ProbeAnswering("http", 204, ""), absl::OkStatus());
  EXPECT_EQ(ProbeAnswering("splunk+http", 400, R"({"text":"No data","code":5})"), absl::OkStatus());
  EXPECT_EQ(ProbeAnswering("opensearch+http", 400, R"({"error":{"type":"parse_exception"}})"),
            absl::OkStatus());
}

TEST(Probe, NamesWrongCredentialsAndAWrongServer) {
  for (const char* scheme : {"http", "splunk+http", "opensearch+http", "otlp+http"}) {
    EXPECT_THAT(ProbeAnswering(scheme, 401, "").ToString(), HasSubstr("credentials_file"));
  }
  for (const char* scheme : {"splunk+http", "opensearch+http", "otlp+http"}) {
    EXPECT_THAT(ProbeAnswering(scheme, 200, "<html>").ToString(), HasSubstr("not the answer"));
  }
}

}  // namespace
}  // namespace picket

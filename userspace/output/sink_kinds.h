#pragma once

#include <array>
#include <memory>

#include "output/network/transport.h"
#include "output/sink_config.h"

namespace picket {

struct Scheme {
  absl::string_view name;
  bool tls = false;
  absl::string_view default_port;
};

struct UrlParts {
  std::string path;
  std::string query;  // With its "?".
};

// All that differs between kinds of sink.
struct SinkKindInfo {
  SinkKind kind;
  std::array<Scheme, 4> schemes;
  // Reads the keys that only this kind has.
  void (*read_settings)(yaml::Settings& settings, SinkConfig& sink);
  // Completes `address` and `name`, which end at the port, and sets the kind's defaults.
  absl::Status (*locate)(const UrlParts& url, SinkConfig& sink);
  // Null for a kind that is written without the spool.
  std::unique_ptr<Transport> (*new_transport)(const SinkConfig& sink, int stop_fd);
};

absl::Span<const SinkKindInfo> SinkKinds();
inline const SinkKindInfo& Info(SinkKind kind) { return SinkKinds()[static_cast<size_t>(kind)]; }

std::unique_ptr<Transport> NewSyslogTransport(const SinkConfig& sink, int stop_fd);
std::unique_ptr<Transport> NewOpenSearchTransport(const SinkConfig& sink, int stop_fd);
std::unique_ptr<Transport> NewSplunkTransport(const SinkConfig& sink, int stop_fd);
std::unique_ptr<Transport> NewOtlpTransport(const SinkConfig& sink, int stop_fd);
std::unique_ptr<Transport> NewWebhookTransport(const SinkConfig& sink, int stop_fd);

}  // namespace picket

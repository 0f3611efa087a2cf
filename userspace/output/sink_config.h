#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/settings.h"
#include "base/units.h"
#include "format/format.h"

namespace picket {

// Each has a row in the table of sink_kinds.cc.
enum class SinkKind : uint8_t {
  kStandardOutput,
  kFile,
  kSyslog,
  kOpenSearch,
  kSplunk,
  kOtlp,
  kWebhook,
  kCount
};

inline constexpr uint64_t kLargestFile = 1024 * 1024 * kMiB;

struct SinkConfig {
  SinkKind kind = SinkKind::kStandardOutput;
  std::string address;  // A path, HOST:PORT, or a URL, which may hold a token: never show that.
  std::string name;     // Safe to show. A backlog in the spool belongs to this name.
  Format format = Format::kJson;
  Level min_level = Level::kInformational;  // Health records always pass.
  uint64_t max_record = 256 * kKiB;         // Fields are shortened to fit.

  // Files.
  uint64_t max_size = 0;  // Rotate before the file passes this size. 0: never.
  uint64_t keep = 5;      // How many rotated files stay.

  // Network sinks.
  bool tls = false;
  absl::Duration timeout = absl::Seconds(30);
  std::string credentials_file;
  std::string credentials_header;  // Carries the credentials as they are. Empty: Authorization.
  std::map<std::string, std::string> headers;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  bool verify_tls = true;
  uint64_t facility = 16;        // Of syslog: local0.
  bool newline_framing = false;  // Of syslog. Otherwise octet counting.
  std::string index;             // Of Splunk. Empty: the token's default.
  std::string sourcetype;        // Of Splunk. Empty: "picket:<format>".

  bool operator==(const SinkConfig&) const = default;
};

struct SpoolConfig {
  uint64_t max_size = 1024 * kMiB;

  bool operator==(const SpoolConfig&) const = default;
};

// A destination as `--output` takes it. An empty `format` gives the destination's default.
absl::StatusOr<SinkConfig> SinkFromFlag(absl::string_view destination, absl::string_view format);

// The keys `outputs` and `spool`. Mistakes are kept in `config`.
std::vector<SinkConfig> ReadSinks(yaml::Settings& config);
SpoolConfig ReadSpool(yaml::Settings& config);

// An empty `format` changes nothing.
absl::Status OverrideFormat(SinkConfig* sink, absl::string_view format);

// Takes every setting, the format too, from the configured sink with the same destination, if
// there is one. Call OverrideFormat afterwards, so that `--format` wins.
void InheritSettings(SinkConfig* from_flag, const std::vector<SinkConfig>& configured);

bool UsesSpool(const SinkConfig& sink);

// Checks the path, or the connection, TLS and credentials, without writing a record.
absl::Status ProbeSink(const SinkConfig& sink);

}  // namespace picket

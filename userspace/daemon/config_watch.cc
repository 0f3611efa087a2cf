#include "daemon/config_watch.h"

#include <poll.h>

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "base/hash.h"
#include "base/threads.h"
#include "signature/rule_files.h"

namespace picket {

ConfigWatch::ConfigWatch(std::string config_file, const Config& config)
    : config_file_(std::move(config_file)), max_file_bytes_(config.tuning.limits.file_bytes) {
  Follow(config);
}

void ConfigWatch::Start() {
  constexpr int kPeriodMilliseconds = 2000;
  thread_ = StartThread("config-watch", [this] {
    pollfd stop{.fd = stop_.fd(), .events = POLLIN};
    while (poll(&stop, 1, kPeriodMilliseconds) <= 0) Compare();
  });
}

ConfigWatch::~ConfigWatch() {
  stop_.Raise();
  if (thread_.joinable()) thread_.join();
}

void ConfigWatch::Follow(const Config& config) {
  std::vector<std::string> paths = config.rules;
  paths.push_back(config_file_);
  for (const SinkConfig& sink : config.sinks) {
    paths.insert(paths.end(), {sink.credentials_file, sink.ca_file, sink.cert_file, sink.key_file});
  }
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::string> digests;
  for (const std::string& path : paths) {
    if (path.empty() || path == "builtin") continue;
    const auto known = digests_.find(path);
    digests[path] = known != digests_.end() ? known->second : Digest(path);
  }
  digests_ = std::move(digests);
}

void ConfigWatch::Compare() {
  const std::lock_guard lock(mutex_);
  bool changed = false;
  for (auto& [path, digest] : digests_) {
    const std::string before = std::exchange(digest, Digest(path));
    changed |= digest != before;
  }
  if (changed) changed_ = true;
}

// Of a file, or of the rule files in a folder. A pipe can't be read twice, and has none.
std::string ConfigWatch::Digest(const std::string& path) const {
  if (std::error_code ignored; std::filesystem::is_other(path, ignored)) return "";
  const RuleFiles files = ReadRuleFiles({path}, max_file_bytes_);
  std::string parts;
  for (const RuleSource& file : files.sources)
    absl::StrAppend(&parts, file.name, Sha256Hex(file.text));
  for (const auto& [name, status] : files.failures) absl::StrAppend(&parts, status.message());
  return Sha256Hex(parts);
}

}  // namespace picket

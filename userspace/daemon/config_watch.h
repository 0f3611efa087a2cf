#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "base/signal_flag.h"
#include "config/config.h"

namespace picket {

// Notices a change to the configuration, the rules, or an output's credentials or certificates. It
// compares contents, on a thread of its own: Kubernetes changes a file by swapping a link above
// it, of which inotify on the file says nothing.
class ConfigWatch {
 public:
  ConfigWatch(std::string config_file, const Config& config);
  ~ConfigWatch();

  void Start();

  // From now on, watches the files that `config` names. Call it before they are read, so that no
  // change falls between. Thread-safe; it reads those that are new.
  void Follow(const Config& config);

  // Whether any changed since the last call. Never waits.
  bool TakeChange() { return changed_.exchange(false); }

 private:
  void Compare();
  std::string Digest(const std::string& path) const;

  const std::string config_file_;
  const size_t max_file_bytes_;
  std::mutex mutex_;
  std::map<std::string, std::string> digests_;  // By path.
  std::atomic<bool> changed_ = false;
  SignalFlag stop_;
  std::thread thread_;
};

}  // namespace picket

#pragma once

#include <future>
#include <memory>
#include <optional>
#include <thread>

#include "config/config.h"
#include "daemon/config_watch.h"
#include "sensor/feed.h"
#include "sensor/sensor.h"

namespace picket {

struct Reloaded {
  Config config;
  RuleSet rules;
  std::unique_ptr<Detector> engine;
  Policy policy;
};

// Reads and compiles the configuration and rules on another thread, so that capture never waits.
class Reloader {
 public:
  // All must outlive this. `watch` may be null.
  Reloader(const Options& options, const Sensor& sensor, Feed& feed, ConfigWatch* watch)
      : options_(options), sensor_(sensor), feed_(feed), watch_(watch) {}
  ~Reloader();

  // A request during a reload makes another follow it, since the files may have changed again.
  void Request();

  // Whether the watched files have changed since the last call.
  bool TakeChange() { return watch_ != nullptr && watch_->TakeChange(); }

  bool busy() const { return result_.valid(); }

  // The outcome of a reload, once, when it is ready.
  std::optional<absl::StatusOr<Reloaded>> Take();

 private:
  absl::StatusOr<Reloaded> Load();

  const Options& options_;
  const Sensor& sensor_;
  Feed& feed_;
  ConfigWatch* const watch_;
  std::thread thread_;
  std::future<absl::StatusOr<Reloaded>> result_;
  bool again_ = false;
};

}  // namespace picket

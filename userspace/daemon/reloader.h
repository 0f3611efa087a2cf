#pragma once

#include <future>
#include <memory>
#include <optional>
#include <thread>

#include "config/config.h"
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
  // All must outlive this.
  Reloader(const Options& options, const Sensor& sensor, Feed& feed)
      : options_(options), sensor_(sensor), feed_(feed) {}
  ~Reloader();

  // A request during a reload makes another follow it, since the files may have changed again.
  void Request();

  bool busy() const { return result_.valid(); }

  // The outcome of a reload, once, when it is ready.
  std::optional<absl::StatusOr<Reloaded>> Take();

 private:
  absl::StatusOr<Reloaded> Load();

  const Options& options_;
  const Sensor& sensor_;
  Feed& feed_;
  std::thread thread_;
  std::future<absl::StatusOr<Reloaded>> result_;
  bool again_ = false;
};

}  // namespace picket

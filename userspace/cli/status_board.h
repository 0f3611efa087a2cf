#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cli/state_folder.h"
#include "service/metrics_address.h"
#include "service/page_server.h"
#include "service/snapshot.h"

namespace picket {

// Answers `picket status` and Prometheus. A snapshot is taken only when one of them asks.
class StatusBoard {
 public:
  explicit StatusBoard(std::function<Snapshot()> snapshot) : snapshot_(std::move(snapshot)) {}
  ~StatusBoard();

  // Does nothing unless the sensor owns the folder.
  absl::Status OfferStatus(const StateFolder& state);
  // Starts, moves or stops the metrics. After an error they are off.
  absl::Status OfferMetrics(const std::optional<MetricsAddress>& address);

  // Call it a few times a second.
  void Serve();

 private:
  Page PageOf(const char* content_type, std::string (*format)(const Snapshot&)) const;

  const std::function<Snapshot()> snapshot_;
  std::string state_dir_;
  std::unique_ptr<PageServer> status_;
  std::optional<MetricsAddress> metrics_address_;
  std::unique_ptr<PageServer> metrics_;
};

}  // namespace picket

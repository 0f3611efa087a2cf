#pragma once

#include <map>
#include <string>

#include "daemon/snapshot.h"
#include "sensor/feed.h"
#include "sensor/sensor.h"

namespace picket {

// Puts the live sensor's start, heartbeats, losses and stop in the feed.
class HealthMonitor {
 public:
  // Both must outlive this.
  HealthMonitor(const Sensor& sensor, Feed& feed) : sensor_(sensor), feed_(feed) {}

  // Call first, and after each reload.
  void Configure(const RuleSet& rules, absl::Duration heartbeat);

  void ReportStart();
  void ReportWhatIsDue();
  void ReportStop();

  // A record with the rule set's hash, the agents seen and the totals so far.
  void Report(std::string kind, Level level, std::string message);

  // Likewise, and the sensor counts as unhealthy until this kind of trouble is mended.
  void ReportTrouble(const std::string& kind, Level level, std::string message);
  void Mend(const std::string& kind) { troubles_.erase(kind); }

  Snapshot TakeSnapshot() const;

 private:
  std::map<std::string, int64_t> Losses() const;
  void ReportLosses();
  void ReportProtection(bool at_end);

  const Sensor& sensor_;
  Feed& feed_;
  std::string rules_hash_;
  std::string rule_totals_;
  absl::Duration heartbeat_;
  const Deadline started_ = std::chrono::steady_clock::now();
  Deadline next_heartbeat_;
  Deadline next_loss_report_;
  std::map<std::string, int64_t> reported_losses_;
  Deadline next_fail_open_report_;
  std::map<std::string, int64_t> reported_fails_open_;
  std::multimap<std::string, std::string> troubles_;
};

}  // namespace picket

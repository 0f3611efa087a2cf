#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "capture/capture.h"
#include "findings/detector.h"
#include "output/outputs.h"
#include "protect/protection_status.h"

namespace picket {

// What a running sensor can say of itself. Counts are since its start.
struct Snapshot {
  int64_t pid = 0;
  absl::Duration uptime;
  std::string scope;  // Never a command's words.
  HookPath hook_path = HookPath::kBest;
  std::vector<HookStatus> hooks;
  std::string rules_hash;
  std::string rule_totals;
  std::set<std::string> agents_seen;
  int64_t processes = 0;
  int64_t resident_bytes = 0;
  DetectorStats engine;
  std::map<std::string, int64_t> losses;   // By kind of record.
  std::map<std::string, int64_t> scripts;  // By script_status.
  std::vector<SinkStats> sinks;
  ProtectionStatus protection;
  // What is wrong now: the kind of its health record, and the message.
  std::multimap<std::string, std::string> troubles;
};

std::string StatusText(const Snapshot& snapshot);
std::string StatusJson(const Snapshot& snapshot);
// Prometheus' text format, version 0.0.4.
std::string MetricsText(const Snapshot& snapshot);

}  // namespace picket

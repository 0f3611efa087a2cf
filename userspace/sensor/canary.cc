#include "sensor/canary.h"

#include <algorithm>

#include "base/status.h"
#include "base/threads.h"
#include "sensor/sensor.h"

namespace picket {
namespace {

constexpr char kAgent[] = "picket-canary";
constexpr char kSecret[] = "PICKET_CANARY_API_KEY";
constexpr char kWithheldSecret[] = "PICKET_CANARY_TOKEN";
constexpr absl::Duration kPatience = absl::Seconds(10);

void Note(const Event& event, CanaryResult* result) {
  if (event.Text(Field::kAgent) != kAgent || event.Text(Field::kAgentRole) != "tool") return;
  result->saw_exec |= event.type() == EventType::kExecuteProcess &&
                      std::ranges::count(event.List(Field::kSecrets), kSecret) > 0;
  result->saw_open |=
      event.type() == EventType::kFileRead && event.Text(Field::kTargetRelation) == "self";
}

}  // namespace

absl::StatusOr<CanaryResult> RunCanary(const Config& config) {
  const std::string agent = absl::StrCat(
      kSecret, "=made-up-by-doctor ", kWithheldSecret,
      "=made-up-too-0123 /bin/sh -c ': </proc/self/environ; test -z $", kWithheldSecret, "'; exit");
  const Config canary{.scope = {.kind = Scope::Kind::kCommand,
                                .command = {"/usr/bin/env", "-i", "/bin/sh", "-c", agent}},
                      .hooks = config.hooks,
                      .capture_limits = config.capture_limits,
                      .knowledge = config.knowledge,
                      .protect = {.mode = ProtectMode::kEnforce, .may_fail_to_start = true},
                      .fingerprint_key_file = "/proc/sys/kernel/random/uuid"};  // A throwaway key.
  ASSIGN_OR_RETURN(const std::unique_ptr<Sensor> sensor, Sensor::Open(canary));
  CanaryResult result{.hook_path = sensor->capture().hook_path(),
                      .hooks = sensor->capture().hooks()};
  RETURN_IF_ERROR(sensor->Begin(
      {.root_agent = RootAgent{kAgent},
       .events = {.on_event = [&](const Activity& seen) { Note(seen.event, &result); }}},
      {.mode = ProtectMode::kEnforce, .accept = {{.agent = kAgent, .secrets = {kSecret}}}}));
  result.protection = sensor->protection();
  const Deadline deadline = After(kPatience);
  while (sensor->Watch(Until(deadline)) != Sensor::Wake::kEnd &&
         Until(deadline) > absl::ZeroDuration()) {
  }
  result.withheld = result.saw_exec && sensor->exit_status() == 0;
  return result;
}

}  // namespace picket

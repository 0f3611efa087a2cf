#include "daemon/reloader.h"

#include "base/status.h"
#include "config/service_rules.h"

namespace picket {

Reloader::~Reloader() {
  if (thread_.joinable()) thread_.join();
}

void Reloader::Request() {
  again_ = busy();
  if (again_) return;
  const auto promise = std::make_shared<std::promise<absl::StatusOr<Reloaded>>>();
  result_ = promise->get_future();
  thread_ = StartThread("reload", [this, promise] { promise->set_value(Load()); });
}

std::optional<absl::StatusOr<Reloaded>> Reloader::Take() {
  if (!busy() || result_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return std::nullopt;
  thread_.join();
  absl::StatusOr<Reloaded> outcome = result_.get();
  if (again_) Request();
  return outcome;
}

absl::StatusOr<Reloaded> Reloader::Load() {
  Reloaded loaded;
  ASSIGN_OR_RETURN(loaded.config, LoadConfig(options_));
  if (options_.service) RETURN_IF_ERROR(CheckConfigIsTrusted(options_, loaded.config));
  if (watch_ != nullptr) watch_->Follow(loaded.config);
  ASSIGN_OR_RETURN(loaded.rules, LoadCurrentRules(options_, loaded.config));
  ASSIGN_OR_RETURN(loaded.engine, feed_.Compile(loaded.rules));
  ASSIGN_OR_RETURN(loaded.policy, sensor_.CompilePolicy(loaded.config, loaded.rules));
  return loaded;
}

}  // namespace picket

#include "daemon/agent_inventory.h"

#include "absl/time/clock.h"
#include "base/host.h"
#include "base/text.h"

namespace picket {
namespace {

// Each save waits for the disk. A new agent is saved at once, but counts can wait.
constexpr absl::Duration kRunCountPause = absl::Seconds(2);

}  // namespace

void AgentInventory::OnChange(const Process& process, bool execd) {
  const bool begins_run = execd && process.is_entry;
  if (process.role != Role::kAgent && !begins_run) return;
  if (unsaved_.size() >= kMostAgentRecords && !unsaved_.contains(process.agent)) return;
  if (!begins_run) next_save_ = {};
  Seen& seen = unsaved_[process.agent];
  seen.tool_runs += begins_run;
  // A tool's show those too that the agent loaded after its start.
  const auto add = [&](const std::string& name) {
    if (seen.secrets.size() < kMostSecretNames) seen.secrets.insert(name);
  };
  for (const auto& secret : process.image->environment->secrets) add(secret->detail.name);
  for (const std::string& name : process.image->withholding.names) add(name);
}

void AgentInventory::Save() {
  if (std::chrono::steady_clock::now() < next_save_) return;
  if (saving_.valid()) {
    if (saving_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    const absl::Status saved = saving_.get();
    if (!saved.ok() && !std::exchange(failure_told_, true))
      Log(absl::StrCat(saved.message(), "; `picket agents` will be out of date"));
  }
  std::vector<std::pair<uint32_t, AgentRecord>> records;
  std::erase_if(unsaved_, [&](const auto& entry) {
    const auto& [agent, seen] = entry;
    if (!agent->version_lookup.expired()) return false;
    AgentRecord record{.profile = agent->name,
                       .exe = Shorten(redactor_.Redact(agent->image->exe), 512),
                       .version = redactor_.Redact(agent->version),
                       .container = agent->image->container().id,
                       .tool_runs = seen.tool_runs,
                       .first_seen = picket::FormatTime(absl::Now())};
    record.last_seen = record.first_seen;
    for (const Advisory& advisory : agent->advisories) record.advisories.insert(advisory.id);
    for (const std::string& name : seen.secrets) record.secrets.insert(Shorten(name, 128));
    records.emplace_back(agent->uid, std::move(record));
    return true;
  });
  if (records.empty()) return;
  const auto ran_tools = [](const auto& record) { return record.second.tool_runs > 0; };
  if (unsaved_.empty() && std::ranges::any_of(records, ran_tools))
    next_save_ = After(kRunCountPause);
  const auto saved = std::make_shared<std::promise<absl::Status>>();
  saving_ = saved->get_future();
  StartThread("picket-agents", [saved, folder = state_dir_, records = std::move(records)] {
    std::vector<AgentRecord> named;
    for (const auto& [uid, record] : records) named.emplace_back(record).user = UserName(uid);
    saved->set_value(MergeAgentRecords(folder, named));
  }).detach();
}

void AgentInventory::Close() {
  for (int round = 0; round < 2; ++round) {
    next_save_ = {};
    Save();
    if (saving_.valid()) saving_.wait_for(std::chrono::seconds(1));
  }
}

}  // namespace picket

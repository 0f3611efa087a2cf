#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "process/enforcer.h"
#include "process/event_builder.h"
#include "process/inspect/process_view.h"
#include "process/knowledge.h"
#include "process/name_cache.h"
#include "process/ordered_queue.h"
#include "process/tree.h"

namespace picket {

// An event, with the process that caused it as it was then. Nothing in it outlives the call.
struct Activity {
  const Event& event;
  const Process& process;
  const Process* target = nullptr;  // The owner of an environ file or of memory, if it is known.
};

struct EventOptions {
  bool suggest_profiles = false;  // For programs that look like agents, and have no profile.
  // Whether to read the file of this event for its secrets. May be empty.
  std::function<bool(const Event&)> wants_file_secrets;
  std::function<void(const Activity&)> on_event;
  // The rules that the event would match, in ascending order. May be empty.
  std::function<std::vector<size_t>(const Event&)> matching_rules;
  Enforcer* enforcer = nullptr;
};

// Turns what a process did into events. What they need from disks or NSS is looked up on other
// threads, and they wait for it in order. No call blocks. Not thread-safe.
class LookupStage {
 public:
  // The references must outlive this.
  LookupStage(EventOptions options, const TrackerLimits& limits, ProcessTree& tree,
              EnvironmentReducer& reducer, LookupPool& pool);

  void OnExec(const RecordHead& head, const Process& process);
  void OnOpen(const Open& open, const Process& process);
  void OnConnect(const Connect& connect, const Process& process);
  void OnChange(const FileChange& change, const Process& process);
  void OnMemoryAccess(const MemoryRecord& access, const Process& process);
  void OnDnsQuestion(const Connect& server, const DnsQuestion& question, const Process& process);
  void OnDnsAnswer(const Connect& server, const DnsAnswer& answer, const Process& process);
  void OnFlood(const RecordHead& head, const Process& process, uint64_t dropped);

  // Looks for the version of the agent's package around `path`, where `marker` ends its prefix.
  void FindVersion(const Process& process, absl::string_view path, absl::string_view marker);
  void SetKnowledge(Knowledge knowledge) { knowledge_ = std::move(knowledge); }

  // Delivers the events that are ready. Gives when to call again, unless a lookup finishes first.
  Deadline Release() { return queue_.Release(); }
  bool idle() const { return queue_.empty(); }
  void SyncClock() { builder_.SyncClock(); }

  // How many scripts had each script_status.
  const std::map<std::string, int64_t>& script_counts() const { return script_counts_; }

 private:
  struct UserEntry {
    std::string name;
    std::shared_ptr<LookupOf<std::string>> lookup;
  };

  // What was looked up under a process's root is kept for a while.
  static constexpr size_t kMostKnownRoots = 1024;
  static constexpr absl::Duration kRootFactsLast = absl::Seconds(5);
  using RootId = std::tuple<uint32_t, uint32_t, uint64_t>;
  using TopFolder = std::pair<RootId, std::string>;
  static RootId RootOf(const Confinement& place) {
    return {place.mount_ns, place.root_device, place.root_inode};
  }
  struct KnownServers {
    std::vector<std::string> addresses;
    Deadline until;
  };

  // Calls `deliver` with the process as it is now, once `lookup`, which may be null, is over.
  template <typename Deliver>
  void When(const RecordHead& head, const Process& process, std::shared_ptr<const Lookup> lookup,
            Deliver deliver);
  void Emit(Event& event, uint32_t uid, const Process& process, const Process* target = nullptr);
  UserEntry& UserOf(uint32_t uid);

  // In file_events.cc.
  void EmitOpen(const OpenRecord& record, const Process& process, const OpenedFile& file,
                const Secrets* contents);
  void OnRefusedOpen(const Open& open, const Process& process);
  void OnOpenedAs(const Open& open, const Process& process, OpenedFile file);
  bool MatchesMore(const OpenRecord& record, const Process& process, const OpenedFile& alias,
                   const OpenedFile& file);

  EventOptions options_;
  size_t script_bytes_;
  ProcessTree& tree_;
  EnvironmentReducer& reducer_;
  LookupPool& pool_;
  EventBuilder builder_;
  OrderedQueue queue_;
  Knowledge knowledge_;
  absl::flat_hash_map<uint32_t, UserEntry> users_;
  std::map<std::string, int64_t> script_counts_;
  NameCache names_;
  absl::flat_hash_map<RootId, KnownServers> name_servers_;
  absl::flat_hash_map<TopFolder, Deadline> plain_folders_;  // Those that are no links.
};

template <typename Deliver>
void LookupStage::When(const RecordHead& head, const Process& process,
                       std::shared_ptr<const Lookup> lookup, Deliver deliver) {
  OrderedQueue::Lookups needs;
  if (lookup) needs.push_back(std::move(lookup));
  if (const auto& name = UserOf(head.uid).lookup; name && !name->IsOver()) needs.push_back(name);
  if (auto version = process.agent ? process.agent->version_lookup.lock() : nullptr)
    needs.push_back(std::move(version));
  if (needs.empty() && queue_.IsClearFor(process.flow())) return deliver(process);
  // The tree pays for the image that it keeps, but not for a larger one that only this event needs.
  const Image& image = *process.image;
  const size_t bytes =
      2 * kMaxPath + (head.type == kRecordExec ? image.bytes() + image.environment->bytes : 0);
  queue_.Add(process.flow(), std::move(needs), bytes,
             [process, deliver = std::move(deliver)]() mutable { deliver(process); });
}

// The process, and its live ancestors that could stand in for it once it has exited.
Viewpoint ViewpointOf(ProcessTree& tree, const Process& process);

}  // namespace picket

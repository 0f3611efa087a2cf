#include "process/lookup_stage.h"

#include <algorithm>

#include "base/host.h"
#include "base/text.h"
#include "process/destinations.h"
#include "process/endpoints.h"
#include "process/inspect/name_servers.h"
#include "process/inspect/package_version.h"
#include "process/roles.h"
#include "process/tool_acts.h"

namespace picket {
namespace {

constexpr size_t kMaxVersionSearches = 8;
constexpr size_t kMaxCachedUsers = 4096;
constexpr FlowId kUserNameFlow = ~FlowId{0};

}  // namespace

Viewpoint ViewpointOf(ProcessTree& tree, const Process& process) {
  Viewpoint viewpoint{process.confinement, {process.ref}};
  for (const Ancestor& ancestor : process.ancestors) {
    const Process* alive = tree.Find(ancestor.ref);
    if (alive != nullptr && SameRoot(alive->confinement, process.confinement))
      viewpoint.sharing_root.push_back(alive->ref);
  }
  return viewpoint;
}

LookupStage::LookupStage(EventOptions options, const TrackerLimits& limits, ProcessTree& tree,
                         EnvironmentReducer& reducer, LookupPool& pool)
    : options_(std::move(options)),
      script_bytes_(limits.script_bytes),
      tree_(tree),
      reducer_(reducer),
      pool_(pool),
      builder_(reducer),
      queue_(limits.memory.lookups() / 2) {}

LookupStage::UserEntry& LookupStage::UserOf(uint32_t uid) {
  if (users_.size() >= kMaxCachedUsers) users_.clear();
  const auto [entry, is_new] = users_.try_emplace(uid);
  UserEntry& user = entry->second;
  if (is_new)
    user = {absl::StrCat(uid), pool_.Submit(kUserNameFlow, [uid] { return UserName(uid); })};
  if (user.lookup && user.lookup->done()) user.name = *std::exchange(user.lookup, nullptr)->Take();
  return user;
}

void LookupStage::Emit(Event& event, uint32_t uid, const Process& process, const Process* target) {
  event.Set(Field::kUser, UserOf(uid).name);
  SetActs(process, event);
  FollowSecrets(knowledge_, reducer_, process, event);
  if (options_.enforcer != nullptr) options_.enforcer->OnEvent(event, process, target, tree_);
  options_.on_event({event, process, target});
}

void LookupStage::OnExec(const RecordHead& head, const Process& process) {
  const Image& image = *process.image;
  const bool has_script = (process.role == Role::kTool || process.role == Role::kHelper) &&
                          image.invocation.interpreter != nullptr && !image.script_path.empty();
  std::shared_ptr<LookupOf<Script>> lookup;
  if (has_script) {
    lookup = pool_.Submit(
        process.flow(), [viewpoint = ViewpointOf(tree_, process), path = image.raw_script_path,
                         limit = script_bytes_, main = image.invocation.interpreter->folder_main] {
          return path.starts_with('/') ? ReadScript(ProcessView(viewpoint), path, limit, main)
                                       : Script{"refused"};
        });
  }
  When(head, process, lookup, [this, head, lookup](const Process& then) {
    Script script = lookup ? lookup->Take().value_or(Script{}) : Script{};
    script.text = ToUtf8(script.text);
    if (lookup) ++script_counts_[std::string(script.status)];
    Event& event = builder_.Exec(head, then, lookup ? &script : nullptr);
    const std::string profile = options_.suggest_profiles ? ProfileForParentOf(then) : "";
    if (!profile.empty()) event.Set(Field::kSuggestedProfile, profile);
    Emit(event, head.uid, then);
  });
}

void LookupStage::OnConnect(const Connect& connect, const Process& process) {
  When(connect.head, process, nullptr,
       [this, connect, secrets = SecretsOfEndpoint(process, connect)](const Process& then) {
         const absl::string_view domain = names_.Find(then.flow(), connect.address);
         Emit(builder_.Connects(connect, then, secrets, domain), connect.head.uid, then);
       });
}

void LookupStage::OnDnsQuestion(const Connect& server, const DnsQuestion& question,
                                const Process& process) {
  When(server.head, process, nullptr, [this, server, question](const Process& then) {
    Emit(builder_.DnsQuery(server, question, then), server.head.uid, then);
  });
}

// A server of the tool's own choice could give any name to any address, and a tool can mount its
// own /etc/resolv.conf. So only the servers in its agent's are believed.
void LookupStage::OnDnsAnswer(const Connect& server, const DnsAnswer& answer,
                              const Process& process) {
  const Process* judge = process.agent ? tree_.Find(process.agent->ref) : &process;
  if (judge == nullptr) return;
  const RootId root = RootOf(judge->confinement);
  KnownServers known;
  if (const auto found = name_servers_.find(root); found != name_servers_.end())
    known = found->second;
  std::shared_ptr<LookupOf<std::vector<std::string>>> lookup;
  if (std::chrono::steady_clock::now() >= known.until) {
    lookup = pool_.Submit(process.flow(), [viewpoint = ViewpointOf(tree_, *judge)] {
      return NameServers(ProcessView(viewpoint));
    });
  }
  When(server.head, process, lookup,
       [this, address = server.address, answer, root, known, lookup](const Process& then) mutable {
         if (auto addresses = lookup ? lookup->Take() : std::nullopt) {
           if (name_servers_.size() >= kMostKnownRoots) name_servers_.clear();
           known = name_servers_[root] = {*std::move(addresses), After(kRootFactsLast)};
         }
         if (std::ranges::count(known.addresses, address) > 0) names_.Add(then.flow(), answer);
       });
}

void LookupStage::OnFlood(const RecordHead& head, const Process& process, uint64_t dropped) {
  When(head, process, nullptr, [this, head, dropped](const Process& then) {
    Emit(builder_.Flood(head, then, dropped), head.uid, then);
  });
}

void LookupStage::FindVersion(const Process& process, absl::string_view path,
                              absl::string_view marker) {
  if (process.role != Role::kAgent || !process.agent->profile) return;
  Agent& agent = *process.agent;
  const bool is_npm = !agent.profile->npm_package.empty();
  const size_t end = is_npm ? path.size() : path.rfind(marker);
  if (agent.profile->package().empty() || !agent.version.empty() ||
      end == absl::string_view::npos || path.empty() ||
      agent.searched_for_version.size() >= kMaxVersionSearches ||
      !agent.searched_for_version.emplace(path.substr(0, end)).second) {
    return;
  }
  const auto lookup = pool_.Submit(process.flow(), [viewpoint = ViewpointOf(tree_, process),
                                                    place = std::string(path.substr(0, end)),
                                                    package = agent.profile->package(), is_npm] {
    return is_npm ? NpmVersion(ProcessView(viewpoint), place, package)
                  : InstalledVersion(ProcessView(viewpoint), place, package);
  });
  agent.version_lookup = lookup;
  queue_.Add(process.flow(), {lookup}, 0, [this, lookup, agent = process.agent] {
    if (!agent->version.empty()) return;
    agent->version = lookup->Take().value_or("");
    std::ranges::copy_if(knowledge_.advisories, std::back_inserter(agent->advisories),
                         [&](const Advisory& advisory) {
                           return advisory.Affects(agent->profile->package(), agent->version);
                         });
  });
}

}  // namespace picket

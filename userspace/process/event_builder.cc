#include "process/event_builder.h"

#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "agents/programs.h"
#include "agents/ps_options.h"
#include "base/host.h"
#include "base/text.h"
#include "base/units.h"
#include "capture/dns_message.h"
#include "process/endpoints.h"
#include "process/naming.h"
#include "process/roles.h"
#include "process/workload.h"

namespace picket {
namespace {

constexpr absl::string_view kRoleNames[] = {"", "agent", "worker", "helper", "tool"};
constexpr absl::string_view kResultNames[] = {"connected", "pending", "failed"};
constexpr absl::string_view kMethodNames[] = {"mem", "ptrace", "vm_read", "vm_write"};

bool DescendsFrom(const Process& process, const ProcessRef& ancestor) {
  return (process.agent && SameProcess(process.agent->ref, ancestor)) ||
         std::ranges::any_of(process.ancestors,
                             [&](const Ancestor& a) { return SameProcess(a.ref, ancestor); });
}

absl::string_view Relation(const Process& opener, const EnvironTarget& target) {
  if (target.process && SameProcess(target.process->ref, opener.ref)) return "self";
  // Before `ancestor`, since init is everyone's.
  if (target.is_init) return "init";
  if (target.process == nullptr) return "other";
  if (DescendsFrom(opener, target.process->ref)) return "ancestor";
  return DescendsFrom(*target.process, opener.ref) ? "descendant" : "other";
}

}  // namespace

EventBuilder::EventBuilder(EnvironmentReducer& reducer)
    : reducer_(reducer),
      hostname_(HostName()),
      id_prefix_(absl::StrCat(absl::Hex(absl::Uniform<uint64_t>(absl::BitGen())), "-")) {
  SyncClock();
}

void EventBuilder::SyncClock() {
  // The two clocks are read a moment apart. Following that jitter could put events out of order.
  const absl::Time boot_time = absl::FromChrono(std::chrono::system_clock::now()) -
                               absl::Nanoseconds(NanosecondsSinceBoot());
  if (absl::AbsDuration(boot_time - boot_time_) > absl::Milliseconds(50)) boot_time_ = boot_time;
}

void EventBuilder::MarkCut(bool cut, std::initializer_list<Field> fields) {
  if (!cut) return;
  for (const Field field : fields) event_.Append(Field::kTruncated, Info(field).name);
}

void EventBuilder::BorrowIfKnown(Field field, absl::string_view text) {
  if (!text.empty()) event_.Borrow(field, text);
}

void EventBuilder::Begin(EventType type, const RecordHead& head, const Process& process) {
  const Image& image = *process.image;
  event_.Clear();
  event_.set_type(type);
  event_.set_time(boot_time_ + absl::Nanoseconds(head.time));
  event_.Set(Field::kEventId, absl::StrCat(id_prefix_, ++events_));
  event_.Borrow(Field::kHostname, hostname_);
  if (process.ref.pid != 0) event_.SetNumber(Field::kPid, process.ref.pid);
  event_.Set(Field::kProcessGuid, Guid(process.ref));
  event_.SetNumber(Field::kUid, head.uid);
  if (process.confinement.session_id != UINT32_MAX)
    event_.SetNumber(Field::kSessionId, process.confinement.session_id);
  event_.SetEmptyList(Field::kTruncated);
  if (!image.exe.empty()) {
    event_.Borrow(Field::kExe, image.exe);
    event_.Borrow(Field::kArgv, image.argv);
    event_.Borrow(Field::kCommand, image.command);
    event_.Borrow(Field::kProgram, image.program);
    event_.Borrow(Field::kCwd, image.cwd);
  }
  if (const Interpreter* interpreter = image.invocation.interpreter)
    event_.Borrow(Field::kInterpreter, interpreter->kind);
  BorrowIfKnown(Field::kExeCalled, image.exe_called);
  if ((Info(Field::kProgramPath).events & Bit(type)) != 0)
    BorrowIfKnown(Field::kProgramPath, ProgramPath(image.exe, image.script_path, image.invocation));
  BorrowIfKnown(Field::kExeStatus, image.exe_status);
  const Container& container = image.container();
  BorrowIfKnown(Field::kContainerId, container.id);
  BorrowIfKnown(Field::kPodUid, container.pod_uid);
  for (const Field field : kContainerNameFields) BorrowIfKnown(field, NameOf(container, field));
  MarkCut(image.exe_cut, {Field::kExe});
  MarkCut(image.cwd_cut, {Field::kCwd});
  MarkCut(image.argv_cut, {Field::kArgv, Field::kCommand});
  if (!image.argv_cut) {
    if (const auto prints = PrintsEnvironments(image.exe, image.argv))
      event_.SetFlag(Field::kPrintsEnvironments, *prints);
  }
  SetAncestry(process);
  if (process.agent) SetAgent(process);
}

void EventBuilder::SetAncestry(const Process& process) {
  event_.SetEmptyList(Field::kAncestorExes);
  for (const Ancestor& ancestor : process.ancestors)
    event_.Append(Field::kAncestorExes, ancestor.image->exe);
  event_.SetEmptyList(Field::kAncestorPrograms);
  for (const Ancestor& ancestor : process.ancestors)
    event_.Append(Field::kAncestorPrograms, ancestor.image->program);
  MarkCut(process.ancestors_cut || process.lineage_lost,
          {Field::kAncestorExes, Field::kAncestorPrograms});
  if (process.ancestors.empty()) return;
  const Ancestor& parent = process.ancestors.front();
  if (parent.ref.pid != 0) event_.SetNumber(Field::kParentPid, parent.ref.pid);
  event_.Set(Field::kParentGuid, Guid(parent.ref));
  if (parent.image->exe.empty()) return;
  event_.Borrow(Field::kParentExe, parent.image->exe);
  BorrowIfKnown(Field::kParentExeCalled, parent.image->exe_called);
  event_.Borrow(Field::kParentCommand, parent.image->command);
  MarkCut(parent.image->exe_cut, {Field::kParentExe});
  MarkCut(parent.image->argv_cut, {Field::kParentCommand});
}

void EventBuilder::SetAgent(const Process& process) {
  const Agent& agent = *process.agent;
  event_.Borrow(Field::kAgent, agent.name);
  event_.Borrow(Field::kAgentName, agent.image->exe);
  event_.Set(Field::kAgentGuid, Guid(agent.ref));
  event_.Borrow(Field::kAgentRole, kRoleNames[static_cast<int>(process.role)]);
  BorrowIfKnown(Field::kProjectDir, agent.project_dir());
  event_.Set(Field::kWorkloadId, WorkloadId(*process.agent, reducer_.key()));
  BorrowIfKnown(Field::kAgentSession,
                process.run && !process.awaits_entry ? process.run->session : agent.session);
  if (agent.profile && !agent.profile->traits.empty())
    event_.SetList(Field::kAgentTraits, agent.profile->traits);
  if (!agent.version.empty()) {
    event_.Borrow(Field::kAgentVersion, agent.version);
    event_.SetEmptyList(Field::kAgentAdvisories);
    for (const Advisory& advisory : agent.advisories)
      event_.Append(Field::kAgentAdvisories, advisory.id);
  }
  if (process.runs_code() && event_.type() != EventType::kExecuteProcess) {
    event_.Borrow(Field::kAgentRole, kRoleNames[static_cast<int>(Role::kTool)]);
    event_.Set(Field::kToolCallId, Guid(agent.ref));
  }
  if (!process.run) return;
  event_.Borrow(Field::kToolCallId, process.run->id);
  event_.Borrow(Field::kToolChain, *process.tool_chain);
  if (agent.profile) BorrowIfKnown(Field::kAgentAdvice, agent.profile->advice);
  if (process.awaits_entry) return;
  BorrowIfKnown(Field::kToolCommand, process.run->command);
  // The entry's own exec gets it whole.
  MarkCut(process.run->command_cut &&
              !(process.is_entry && event_.type() == EventType::kExecuteProcess),
          {Field::kToolCommand});
}

void EventBuilder::SetSecrets(Field field, const Secrets& secrets) {
  event_.SetEmptyList(field);
  for (const auto& secret : secrets) {
    event_.Append(field, secret->detail.name);
    event_.secret_details().push_back(secret->detail);
  }
}

// Gives the command line, less what the agent wrapped around it.
absl::string_view EventBuilder::SetCode(const Process& process) {
  const Image& image = *process.image;
  if (process.awaits_entry) {
    BorrowIfKnown(Field::kCode, process.preamble);
    return "";
  }
  if (image.invocation.code) event_.Borrow(Field::kCode, *image.invocation.code);
  if (!process.is_entry) return image.command;
  absl::string_view command = process.run->command;
  if (process.run->command_cut || command.empty())
    command = innermost_command_ = InnermostCommand(*process.agent, image);
  event_.Borrow(Field::kToolCommand, command);
  if (command == image.ShellCode().value_or(command)) return image.command;
  event_.Borrow(Field::kCode, command);
  return command;
}

Event& EventBuilder::Exec(const RecordHead& head, const Process& process, const Script* script) {
  Begin(EventType::kExecuteProcess, head, process);
  const Image& image = *process.image;
  event_.SetFlag(Field::kToolEntry, process.is_entry);
  event_.SetFlag(Field::kSocketInput, image.socket_input);
  event_.set_has_tool_call(process.is_entry);
  event_.Borrow(Field::kEnvNames, image.environment->names);
  SetSecrets(Field::kSecrets, image.environment->secrets);
  MarkCut(image.environment->cut, {Field::kEnvNames, Field::kSecrets});
  SetWithholding(process);
  const absl::string_view command = SetCode(process);
  event_.SetList(Field::kReferencedSecrets,
                 ReferencedSecrets(process, command, script != nullptr ? View(script->text) : ""));
  SetSecretsInCommand(image);
  BorrowIfKnown(Field::kScriptPath, image.script_path);
  if (script != nullptr) {
    event_.Borrow(Field::kScriptStatus, script->status);
    if (script->has_text()) event_.Borrow(Field::kScript, script->text);
    const std::string steps = ScriptSteps(*image.invocation.interpreter, script->text);
    if (!steps.empty()) event_.Set(Field::kScriptSteps, steps);
    BorrowIfKnown(Field::kScriptSha256, script->sha256);
    MarkCut(script->status == "truncated", {Field::kScript});
  }
  return event_;
}

void EventBuilder::SetWithholding(const Process& process) {
  const Withholding& withholding = process.image->withholding;
  BorrowIfKnown(Field::kProtectionFailure, withholding.failure);
  if (withholding.names.empty()) return;
  event_.SetList(withholding.is_dry_run ? Field::kWouldWithhold : Field::kWithheldSecrets,
                 withholding.names);
  if (!withholding.is_dry_run && withholding.failure.empty())
    event_.Borrow(Field::kEnforcement, kWithheld);
}

void EventBuilder::SetGuardAction(uint16_t action) {
  if (action != kGuardIdle)
    event_.Borrow(Field::kEnforcement, action == kGuardPrevented ? kPrevented : kKilled);
}

void EventBuilder::SetSecretsInCommand(const Image& image) {
  event_.SetEmptyList(Field::kSecretsInCommand);
  if (image.holds.empty()) return;
  const absl::flat_hash_set<std::shared_ptr<const Secret>> detailed(
      image.environment->secrets.begin(), image.environment->secrets.end());
  for (const auto& secret : reducer_.SecretsIn(image.command)) {
    event_.Append(Field::kSecretsInCommand, secret->detail.name);
    if (!detailed.contains(secret)) event_.secret_details().push_back(secret->detail);
  }
}

Event& EventBuilder::File(EventType type, const RecordHead& head, const Process& process,
                          const OpenedFile& file, const Secrets* contents) {
  Begin(type, head, process);
  SetFile(process, file.path, file.denied);
  SetGuardAction(file.guard);
  if (file.by_file_tool) event_.SetFlag(Field::kFileTool, true);
  if (file.harmless_search) event_.SetFlag(Field::kHarmlessSearch, true);
  if (file.target) SetTarget(process, *file.target);
  if (contents != nullptr) SetSecrets(Field::kFileSecrets, *contents);
  return event_;
}

void EventBuilder::SetFile(const Process& process, const Captured<std::string>& path, bool denied) {
  event_.Borrow(Field::kFilePath, path.bytes);
  event_.SetFlag(Field::kDenied, denied);
  MarkCut(path.cut, {Field::kFilePath});
  if (process.agent && !process.agent->project_dir().empty())
    event_.SetFlag(Field::kOutsideProject, !IsWithin(path.bytes, process.agent->project_dir()));
}

Event& EventBuilder::Change(EventType type, const ChangeRecord& record, const Process& process,
                            const ChangedPaths& paths) {
  Begin(type, record.head, process);
  SetFile(process, paths.from, record.denied != 0);
  BorrowIfKnown(Field::kNewPath, paths.to.bytes);
  MarkCut(paths.to.cut, {Field::kNewPath});
  return event_;
}

Event& EventBuilder::MemoryAccess(const MemoryRecord& record, const Process& process,
                                  const EnvironTarget& target) {
  Begin(EventType::kProcessAccess, record.head, process);
  event_.Borrow(Field::kMethod, kMethodNames[record.method]);
  event_.SetFlag(Field::kDenied, record.denied != 0);
  SetGuardAction(record.guard);
  SetTarget(process, target);
  return event_;
}

void EventBuilder::SetTarget(const Process& opener, const EnvironTarget& target) {
  if (target.pid != 0) event_.SetNumber(Field::kTargetPid, target.pid);
  event_.Borrow(Field::kTargetRelation, Relation(opener, target));
  if (target.process == nullptr) return;
  const Image& image = *target.process->image;
  if (target.process->acts_as_agent())
    event_.Borrow(Field::kTargetAgent, target.process->agent->name);
  if (image.exe.empty()) return;
  event_.Borrow(Field::kTargetExe, image.exe);
  SetSecrets(Field::kTargetSecrets, image.environment->secrets);
  MarkCut(image.environment->cut, {Field::kTargetSecrets});
}

void EventBuilder::SetPeer(const Connect& peer) {
  event_.Borrow(Field::kHost, peer.address);
  event_.SetNumber(Field::kPort, peer.port);
  event_.SetNumber(Field::kProtocol, peer.protocol);
  if (peer.protocol == IPPROTO_TCP || peer.protocol == IPPROTO_MPTCP)
    event_.Set(Field::kProtocol, "tcp");
  if (peer.protocol == IPPROTO_UDP) event_.Set(Field::kProtocol, "udp");
}

Event& EventBuilder::DnsQuery(const Connect& server, const DnsQuestion& question,
                              const Process& process) {
  Begin(EventType::kDnsQuery, server.head, process);
  SetPeer(server);
  BorrowIfKnown(Field::kDomain, question.name.bytes);
  MarkCut(question.name.cut, {Field::kDomain});
  if (question.type != 0) event_.Set(Field::kQueryType, DnsTypeName(question.type));
  return event_;
}

Event& EventBuilder::Connects(const Connect& connect, const Process& process,
                              const Secrets& endpoint_secrets, absl::string_view domain) {
  Begin(EventType::kConnects, connect.head, process);
  SetPeer(connect);
  BorrowIfKnown(Field::kDomain, domain);
  event_.Borrow(Field::kResult, kResultNames[static_cast<int>(connect.result)]);
  SetSecrets(Field::kEndpointSecrets, endpoint_secrets);
  return event_;
}

Event& EventBuilder::Flood(const RecordHead& head, const Process& process, uint64_t dropped) {
  Begin(EventType::kFlood, head, process);
  event_.SetNumber(Field::kDropped, static_cast<int64_t>(dropped));
  return event_;
}

}  // namespace picket

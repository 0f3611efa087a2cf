#include "capture/decoder.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/units.h"
#include "capture/dns_message.h"

namespace picket {
namespace {

constexpr size_t kSmallestBudget = 8 * kMiB;

static_assert(ConnectResult{kConnectSucceeded} == ConnectResult::kConnected &&
              ConnectResult{kConnectPending} == ConnectResult::kPending &&
              ConnectResult{kConnectFailed} == ConnectResult::kFailed);

using Fields = std::array<Captured<absl::string_view>, kFieldTags>;

template <typename Struct>
bool Take(absl::string_view& bytes, Struct* out, size_t size = sizeof(Struct)) {
  if (bytes.size() < size) return false;
  std::memcpy(out, bytes.data(), size);
  bytes.remove_prefix(size);
  return true;
}

std::optional<Fields> SplitFields(absl::string_view bytes) {
  Fields fields;
  while (!bytes.empty()) {
    FieldHead head;
    if (!Take(bytes, &head) || head.tag >= kFieldTags || head.size > bytes.size()) return {};
    fields[head.tag] = {bytes.substr(0, head.size), head.cut != 0};
    bytes.remove_prefix(head.size);
  }
  return fields;
}

// The kernel walks from the leaf, so a cut path lacks its start.
Captured<std::string> JoinNames(Captured<absl::string_view> names) {
  std::string path = names.cut ? "..." : "";
  path.reserve(path.size() + names.bytes.size());
  while (!names.bytes.empty()) {
    names.bytes.remove_suffix(1);
    const size_t start = names.bytes.rfind('\0') + 1;
    path.append("/").append(names.bytes.data() + start, names.bytes.size() - start);
    names.bytes = names.bytes.substr(0, start);
  }
  return {path.empty() ? "/" : std::move(path), names.cut};
}

// The root cgroup's name is empty.
std::string CgroupPath(Captured<absl::string_view> names) {
  std::string path = JoinNames(names).bytes;
  if (path.starts_with("//")) path.erase(0, 1);
  return path;
}

Captured<absl::string_view> Strings(absl::string_view in_record, absl::string_view chunked,
                                    size_t full_size) {
  const absl::string_view bytes = in_record.empty() ? chunked : in_record;
  return {bytes, bytes.size() < full_size};
}

Spelling SpellingOf(const Fields& fields, FieldTag text, FieldTag folder) {
  return {{std::string(fields[text].bytes), fields[text].cut}, JoinNames(fields[folder])};
}

bool DecodeTask(absl::string_view record, RecordHandler& handler) {
  TaskRecord task;
  if (!Take(record, &task) || task.confinement.group_count > kMaxGroups) return false;
  task.head.type == kRecordFork ? handler.OnFork(task) : handler.OnForker(task);
  return true;
}

bool DecodeOpen(absl::string_view record, RecordHandler& handler) {
  Open open;
  if (!Take(record, &open.record)) return false;
  const std::optional<Fields> fields = SplitFields(record);
  if (!fields) return false;
  open.path = JoinNames((*fields)[kTagPath]);
  open.requested = SpellingOf(*fields, kTagRequestedPath, kTagFolder);
  if (!(*fields)[kTagHardLink].bytes.empty()) open.hard_link = JoinNames((*fields)[kTagHardLink]);
  const auto& name = open.record.thread_name;
  open.thread_name.assign(name, strnlen(name, sizeof name));
  handler.OnOpen(open);
  return true;
}

bool DecodeChange(absl::string_view record, RecordHandler& handler) {
  ChangeRecord raw;
  if (!Take(record, &raw) || raw.kind > kChangeSymlink) return false;
  const std::optional<Fields> fields = SplitFields(record);
  if (!fields) return false;
  handler.OnChange({raw, SpellingOf(*fields, kTagRequestedPath, kTagFolder),
                    SpellingOf(*fields, kTagNewRequestedPath, kTagNewFolder)});
  return true;
}

bool DecodeMemory(absl::string_view record, RecordHandler& handler) {
  MemoryRecord access;
  if (!Take(record, &access) || access.method > kMemoryVmWrite) return false;
  handler.OnMemoryAccess(access);
  return true;
}

std::optional<Connect> ConnectOf(const ConnectRecord& raw) {
  std::string address = AddressText(raw.family, raw.address);
  if (raw.outcome > kConnectFailed || address.empty()) return std::nullopt;
  // The kernel takes the wildcard address to mean this host.
  if (address == "0.0.0.0") address = "127.0.0.1";
  if (address == "::") address = "::1";
  return Connect{raw.head, std::move(address), ntohs(raw.port), raw.protocol,
                 static_cast<ConnectResult>(raw.outcome)};
}

bool DecodeConnect(absl::string_view record, RecordHandler& handler) {
  ConnectRecord raw;
  const std::optional<Connect> connect = Take(record, &raw) ? ConnectOf(raw) : std::nullopt;
  if (connect) handler.OnConnect(*connect);
  return connect.has_value();
}

bool DecodeDns(absl::string_view record, RecordHandler& handler) {
  DnsRecord raw;
  if (!Take(record, &raw, offsetof(DnsRecord, bytes)) || raw.size > record.size()) return false;
  const std::optional<Connect> server = ConnectOf(raw.server);
  if (!server) return false;
  const DnsBytes wire{record.substr(0, raw.size), raw.cut != 0, server->protocol != IPPROTO_UDP};
  if (raw.received != 0) {
    for (const DnsAnswer& answer : ParseDnsAnswers(wire)) handler.OnDnsAnswer(*server, answer);
  } else {
    for (const DnsQuestion& question : ParseDnsQuestions(wire))
      handler.OnDnsQuestion(*server, question);
  }
  return true;
}

}  // namespace

// A string's capacity may be twice its size, and two such execs must fit.
Decoder::Decoder(size_t largest_exec) : budget_(std::max(kSmallestBudget, 5 * largest_exec)) {}

bool Decoder::Decode(absl::string_view record, RecordHandler& handler) {
  RecordHead head;
  if (absl::string_view copy = record; !Take(copy, &head)) return false;
  switch (head.type) {
    case kRecordFork:
    case kRecordForker:
      return DecodeTask(record, handler);
    case kRecordExit:
      Remove(head.self.tgid);
      handler.OnExit(head);
      return true;
    case kRecordExec:
      return DecodeExec(record, handler);
    case kRecordChunk:
      return DecodeChunk(record);
    case kRecordOpen:
    case kRecordEnviron:
      return DecodeOpen(record, handler);
    case kRecordConnect:
      return DecodeConnect(record, handler);
    case kRecordChange:
      return DecodeChange(record, handler);
    case kRecordMemory:
      return DecodeMemory(record, handler);
    case kRecordDns:
      return DecodeDns(record, handler);
    default:
      return false;
  }
}

Decoder::Chunks Decoder::Remove(uint32_t tgid) {
  auto node = chunks_.extract(tgid);
  if (!node) return {};
  pending_bytes_ -= node.mapped().Cost();
  return std::move(node.mapped());
}

Decoder::Chunks Decoder::TakeChunks(const RecordHead& head) {
  Chunks chunks = Remove(head.self.tgid);
  if (chunks.start == head.self.start && chunks.exec_id == head.exec_id) return chunks;
  return {.start = head.self.start, .exec_id = head.exec_id};
}

void Decoder::EvictFromLargestFlow() {
  absl::flat_hash_map<uint32_t, size_t> held;
  for (const auto& [tgid, chunks] : chunks_) held[chunks.flow] += chunks.Cost();
  const auto victim = std::ranges::max_element(chunks_, {}, [&](const auto& entry) {
    return std::pair(held[entry.second.flow], ~entry.second.time);
  });
  Remove(victim->first);
}

bool Decoder::DecodeChunk(absl::string_view record) {
  ChunkRecord chunk;
  if (!Take(record, &chunk, offsetof(ChunkRecord, bytes)) || chunk.size > record.size())
    return false;
  Chunks chunks = TakeChunks(chunk.head);
  std::string& bytes = chunk.tag == kTagArgv ? chunks.argv : chunks.environment;
  // After a gap the rest is of no use, and the exec record's sizes will show the cut.
  if (chunk.offset == bytes.size()) bytes.append(record.data(), chunk.size);
  chunks.time = chunk.head.time;
  chunks.flow = chunk.head.charge.owners[kLevelFlow];
  pending_bytes_ += chunks_.emplace(chunk.head.self.tgid, std::move(chunks)).first->second.Cost();
  while (pending_bytes_ > budget_) EvictFromLargestFlow();
  return true;
}

bool Decoder::DecodeExec(absl::string_view record, RecordHandler& handler) {
  ExecRecord raw;
  if (!Take(record, &raw) || raw.confinement.group_count > kMaxGroups ||
      raw.hold.slot >= kHoldSlots) {
    return false;
  }
  const std::optional<Fields> fields = SplitFields(record);
  if (!fields) return false;
  const Chunks chunks = TakeChunks(raw.head);
  handler.OnExec({
      .head = raw.head,
      .confinement = raw.confinement,
      .exe = JoinNames((*fields)[kTagExe]),
      .cwd = JoinNames((*fields)[kTagCwd]),
      .exe_unlinked = raw.exe_unlinked != 0,
      .cgroup = CgroupPath((*fields)[kTagCgroup]),
      .shebang_script = (*fields)[kTagShebangScript].bytes,
      .argv = Strings((*fields)[kTagArgv].bytes, chunks.argv, raw.argv_size),
      .environment =
          Strings((*fields)[kTagEnvironment].bytes, chunks.environment, raw.environment_size),
      .exe_called = std::string((*fields)[kTagExeCalled].bytes),
      .socket_input = raw.socket_input != 0,
      .is_traced = raw.is_traced != 0,
      .hold = raw.hold,
      .program_key = raw.program_key,
  });
  return true;
}

}  // namespace picket

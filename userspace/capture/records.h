#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "bpf/abi.h"

namespace picket {

// Bytes from the kernel, and whether a limit or a loss cut them short.
template <typename Bytes>
struct Captured {
  Bytes bytes;
  bool cut = false;
};

// The views in these live only as long as the call that hands them over.
struct Exec {
  RecordHead head;
  Confinement confinement;
  Captured<std::string> exe;
  Captured<std::string> cwd;
  bool exe_unlinked = false;
  std::string cgroup;
  absl::string_view shebang_script;         // As the caller named it; empty for a binary.
  Captured<absl::string_view> argv;         // Strings that each end in NUL.
  Captured<absl::string_view> environment;  // Likewise.
  std::string exe_called;                   // As the caller, or a script's first line, named it.
  bool socket_input = false;
  bool is_traced = false;
  HoldTicket hold{};
  uint64_t program_key = 0;  // For ExecBatcher. 0 if the exec wasn't seen.
};

// A path as a process gave it. Its links have not been followed.
struct Spelling {
  size_t bytes() const { return text.bytes.size() + folder.bytes.size(); }

  Captured<std::string> text;
  Captured<std::string> folder;  // Where a relative one starts from. Resolved.
};

struct Open {
  OpenRecord record;
  Captured<std::string> path;  // Unless it was denied.
  Spelling requested;          // If it was denied, or a rule may want the file by that name.
  std::string thread_name;     // Of the thread that opened: at most 15 bytes, which it may choose.
  Captured<std::string> hard_link;  // Another path of the file, if a rule may want that.
};

// A delete, which has no `to`, a rename or a link.
struct FileChange {
  ChangeRecord record;
  Spelling from;  // Of a symbolic link: its target, with no folder.
  Spelling to;
};

// As the call returned. Pending: the handshake was still under way.
enum class ConnectResult : uint8_t { kConnected, kPending, kFailed };

struct Connect {
  RecordHead head;
  std::string address;  // IPv4-mapped IPv6 is given as IPv4.
  uint16_t port = 0;
  uint32_t protocol = 0;
  ConnectResult result = ConnectResult::kConnected;
};

// Names are in the case in which they were asked for, with odd bytes written as \xNN.
struct DnsQuestion {
  Captured<std::string> name;  // Cut if the message couldn't be read to the name's end.
  uint16_t type = 0;           // 0 if unknown.
};

struct DnsAnswer {
  std::string name;  // The question's, whatever aliases led to the addresses.
  std::vector<std::string> addresses;
};

// Gets the records in the order in which they happened.
class RecordHandler {
 public:
  virtual ~RecordHandler() = default;
  virtual void OnFork(const TaskRecord& child) = 0;
  virtual void OnForker(const TaskRecord& /*parent*/) {}
  virtual void OnExec(const Exec& exec) = 0;
  virtual void OnExit(const RecordHead& head) = 0;
  virtual void OnOpen(const Open& open) = 0;
  virtual void OnConnect(const Connect& connect) = 0;
  virtual void OnChange(const FileChange& /*change*/) {}
  virtual void OnMemoryAccess(const MemoryRecord& /*access*/) {}
  virtual void OnDnsQuestion(const Connect& /*server*/, const DnsQuestion& /*question*/) {}
  virtual void OnDnsAnswer(const Connect& /*server*/, const DnsAnswer& /*answer*/) {}
  // A process, or the tool run that it is part of, wrote more than its share of a ring that was
  // backed up, and has lost `dropped` records since the last call. Comes about once a second for
  // each flood. The first call is in order with the process's records; the last may follow its
  // exit.
  virtual void OnFlood(const RecordHead& /*flooder*/, uint64_t /*dropped*/) {}
};

}  // namespace picket

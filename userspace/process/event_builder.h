#pragma once

#include <string>

#include "process/inspect/script.h"
#include "process/paths.h"
#include "process/process.h"
#include "schema/event.h"

namespace picket {

// The process whose environ file or memory is read.
struct EnvironTarget {
  uint32_t pid = 0;                        // 0 if unknown.
  std::shared_ptr<const Process> process;  // Null if it is gone or out of scope.
  bool is_init = false;
};

struct OpenedFile {
  Captured<std::string> path;
  bool denied = false;
  bool by_file_tool = false;
  bool harmless_search = false;
  std::optional<EnvironTarget> target;
  uint16_t guard = kGuardIdle;
};

// Makes flat events. Each call reuses the one event, which points into the arguments, and is valid
// until the next call.
class EventBuilder {
 public:
  explicit EventBuilder(EnvironmentReducer& reducer);

  // Follows a suspend or a step of the wall clock. Call before each batch of records.
  void SyncClock();

  Event& Exec(const RecordHead& head, const Process& process, const Script* script);
  Event& File(EventType type, const RecordHead& head, const Process& process,
              const OpenedFile& file, const Secrets* contents);
  Event& Change(EventType type, const ChangeRecord& record, const Process& process,
                const ChangedPaths& paths);
  Event& MemoryAccess(const MemoryRecord& record, const Process& process,
                      const EnvironTarget& target);
  Event& DnsQuery(const Connect& server, const DnsQuestion& question, const Process& process);
  Event& Connects(const Connect& connect, const Process& process, const Secrets& endpoint_secrets,
                  absl::string_view domain);
  Event& Flood(const RecordHead& head, const Process& process, uint64_t dropped);

 private:
  void Begin(EventType type, const RecordHead& head, const Process& process);
  void SetAncestry(const Process& process);
  void SetAgent(const Process& process);
  absl::string_view SetCode(const Process& process);
  void SetSecrets(Field field, const Secrets& secrets);
  void SetSecretsInCommand(const Image& image);
  void SetWithholding(const Process& process);
  void SetGuardAction(uint16_t action);
  void SetFile(const Process& process, const Captured<std::string>& path, bool denied);
  void SetPeer(const Connect& peer);
  void SetTarget(const Process& opener, const EnvironTarget& target);
  void BorrowIfKnown(Field field, absl::string_view text);
  void MarkCut(bool cut, std::initializer_list<Field> fields);

  EnvironmentReducer& reducer_;
  Event event_;
  std::string hostname_;
  std::string id_prefix_;
  uint64_t events_ = 0;
  absl::Time boot_time_;
  std::string innermost_command_;
};

}  // namespace picket

// The lookup stage's work on opens, changes of files, and other processes' memory.
#include <algorithm>

#include "base/text.h"
#include "process/lookup_stage.h"
#include "process/naming.h"
#include "process/roles.h"
#include "process/tool_acts.h"

namespace picket {
namespace {

constexpr size_t kCredentialsFileBytes = 256 * kKiB;
// A write comes right after its creation, so that a rule on both can match them once.
constexpr std::pair<int, EventType> kAccessEvents[] = {{kAccessCreate, EventType::kFileCreate},
                                                       {kAccessWrite, EventType::kFileWrite},
                                                       {kAccessRead, EventType::kFileRead}};

std::shared_ptr<const Process> Snapshot(const Process* process) {
  return process != nullptr ? std::make_shared<Process>(*process) : nullptr;
}

}  // namespace

void LookupStage::EmitOpen(const OpenRecord& record, const Process& process, const OpenedFile& file,
                           const Secrets* contents) {
  for (const auto& [access, type] : kAccessEvents) {
    if ((record.access & access) == 0) continue;
    Emit(builder_.File(type, record.head, process, file, contents), record.head.uid, process,
         file.target ? file.target->process.get() : nullptr);
  }
}

void LookupStage::OnOpen(const Open& open, const Process& process) {
  const OpenRecord& record = open.record;
  if (record.denied) return OnRefusedOpen(open, process);
  OpenedFile file{.path = {ToUtf8(open.path.bytes), open.path.cut},
                  .by_file_tool = IsFileTool(process, open.path.bytes, open.thread_name),
                  .guard = record.guard};
  if (record.head.type == kRecordEnviron)
    file.target = {record.target.pid, Snapshot(tree_.Find(record.target)),
                   record.target_is_init != 0};
  OnOpenedAs(open, process, file);
  if (!process.agent || !options_.matching_rules || file.target) return;
  // `.env` may be a link to a file of any name, and any name may be a hard link to `.env`.
  Captured<std::string> spelt;
  if (!open.requested.text.bytes.empty()) spelt = JoinPath(open.requested);
  for (const Captured<std::string>* name : {&std::as_const(spelt), &open.hard_link}) {
    if (name->bytes.empty()) continue;
    const OpenedFile alias{.path = {ToUtf8(NormalPath(name->bytes)), name->cut},
                           .by_file_tool = file.by_file_tool};
    if (alias.path.bytes != file.path.bytes && MatchesMore(record, process, alias, file))
      return OnOpenedAs(open, process, alias);
  }
}

bool LookupStage::MatchesMore(const OpenRecord& record, const Process& process,
                              const OpenedFile& alias, const OpenedFile& file) {
  return std::ranges::any_of(kAccessEvents, [&](const auto& kind) {
    const auto rules = [&](const OpenedFile& named) {
      return options_.matching_rules(
          builder_.File(kind.second, record.head, process, named, nullptr));
    };
    return (record.access & kind.first) != 0 && !std::ranges::includes(rules(file), rules(alias));
  });
}

void LookupStage::OnOpenedAs(const Open& open, const Process& process, OpenedFile file) {
  const OpenRecord& record = open.record;
  std::shared_ptr<LookupOf<Script>> lookup;
  if (options_.wants_file_secrets && process.agent && (record.access & kAccessRead) != 0 &&
      !file.target && !file.path.cut &&
      options_.wants_file_secrets(
          builder_.File(EventType::kFileRead, record.head, process, file, nullptr))) {
    lookup = pool_.Submit(process.flow(),
                          [viewpoint = ViewpointOf(tree_, process), path = open.path.bytes] {
                            return ReadScript(ProcessView(viewpoint), path, kCredentialsFileBytes);
                          });
  }
  When(record.head, process, lookup,
       [this, record, file = std::move(file), lookup](const Process& then) mutable {
         if (!lookup) return EmitOpen(record, then, file, nullptr);
         Script content = lookup->Take().value_or(Script{});
         // A file that can't be read may still have held something, so it is listed by its path.
         Secrets secrets = {std::make_shared<Secret>(Secret{{.name = file.path.bytes}})};
         if (content.has_text())
           secrets = reducer_.ReduceFile(file.path.bytes, content.text, content.status != "read");
         file.harmless_search =
             content.status == "read" && !secrets.empty() &&
             IsHarmlessSearch(then, reducer_.redactor(), file.path.bytes, content.text);
         explicit_bzero(content.text.data(), content.text.size());
         KeepFileSecrets(*then.agent, file.path.bytes, secrets);
         EmitOpen(record, then, file, &secrets);
       });
}

// The kernel has no file for it, only the caller's spelling.
void LookupStage::OnRefusedOpen(const Open& open, const Process& process) {
  OpenedFile file{.path = JoinPath(open.requested), .denied = true, .guard = open.record.guard};
  file.by_file_tool = IsFileTool(process, file.path.bytes, open.thread_name);
  const auto lookup = pool_.Submit(
      process.flow(), [viewpoint = ViewpointOf(tree_, process), path = file.path.bytes] {
        return ProcessView(viewpoint).Resolve(path);
      });
  // Its owner may be gone by the time that the path is resolved.
  static const RE2 process_file(R"(/(\d{1,7})(?:/task/\d+)?/(?:environ|mem)$)");
  const auto find_target = [this](const Process& opener, OpenedFile& refused) {
    uint32_t pid = 0;
    if (!RE2::PartialMatch(refused.path.bytes, process_file, &pid)) return refused.target.reset();
    const Process* owner = tree_.FindByPid(opener, pid);
    refused.target = {owner != nullptr ? owner->ref.pid : pid, Snapshot(owner), pid == 1};
  };
  find_target(process, file);
  When(open.record.head, process, lookup,
       [this, record = open.record, file = std::move(file), lookup,
        find_target](const Process& then) mutable {
         const std::string spelt = file.path.bytes;
         file.path.bytes = ToUtf8(lookup->Take().value_or(spelt));
         if (file.path.bytes != spelt) find_target(then, file);
         if (file.target && file.target->pid == then.confinement.inner_pid && !file.target->process)
           file.target = {then.ref.pid, Snapshot(&then)};
         if (file.target && file.path.bytes.ends_with("/mem")) {
           const EnvironTarget target = *std::exchange(file.target, std::nullopt);
           const MemoryRecord access{
               .head = record.head, .guard = record.guard, .method = kMemoryFile, .denied = true};
           if (!target.process || !SameProcess(target.process->ref, then.ref))
             Emit(builder_.MemoryAccess(access, then, target), record.head.uid, then,
                  target.process.get());
         }
         EmitOpen(record, then, file, nullptr);
       });
}

void LookupStage::OnMemoryAccess(const MemoryRecord& access, const Process& process) {
  const EnvironTarget target{access.target.pid, Snapshot(tree_.Find(access.target)),
                             access.target_is_init != 0};
  When(access.head, process, nullptr, [this, access, target](const Process& then) {
    Emit(builder_.MemoryAccess(access, then, target), access.head.uid, then, target.process.get());
  });
}

void LookupStage::OnChange(const FileChange& change, const Process& process) {
  std::shared_ptr<LookupOf<ChangedPaths>> lookup;
  // Compilers delete a file in /tmp for each that they make, and only root could make that a link.
  const TopFolder top{RootOf(process.confinement), std::string(TopFolderOfDelete(change))};
  const auto plain = plain_folders_.find(top);
  if (NeedsResolving(change) &&
      (plain == plain_folders_.end() || plain->second < std::chrono::steady_clock::now())) {
    lookup = pool_.Submit(process.flow(), [viewpoint = ViewpointOf(tree_, process), change] {
      const ProcessView view(viewpoint);
      return PathsOf(change, [&](absl::string_view folder) { return view.Resolve(folder); });
    });
  }
  When(change.record.head, process, lookup,
       [this, record = change.record, spelt = PathsOf(change, NormalPath), lookup,
        top](const Process& then) {
         const std::optional<ChangedPaths> resolved = lookup ? lookup->Take() : std::nullopt;
         ChangedPaths paths = resolved.value_or(spelt);
         if (resolved && !top.second.empty() && paths.from.bytes == spelt.from.bytes) {
           if (plain_folders_.size() >= kMostKnownRoots) plain_folders_.clear();
           plain_folders_[top] = After(kRootFactsLast);
         }
         if (record.only_if_linked != 0 && paths.from.bytes == spelt.from.bytes &&
             paths.to.bytes == spelt.to.bytes) {
           return;
         }
         paths.from.bytes = ToUtf8(paths.from.bytes);
         paths.to.bytes = ToUtf8(paths.to.bytes);
         const EventType type = record.kind == kChangeDelete ? EventType::kFileDelete
                                : record.kind >= kChangeLink ? EventType::kFileLink
                                                             : EventType::kFileRename;
         Emit(builder_.Change(type, record, then, paths), record.head.uid, then);
         if (record.kind != kChangeExchange) return;
         std::swap(paths.from, paths.to);
         Emit(builder_.Change(type, record, then, paths), record.head.uid, then);
       });
}

}  // namespace picket

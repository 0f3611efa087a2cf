#include "process/image.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/memory_budget.h"
#include "base/text.h"

namespace picket {
namespace {

constexpr size_t kLongestProgram = 1024;  // A file's longest name, with every byte escaped.

struct Retention {
  size_t command_bytes;
  size_t arguments;
  size_t environment_bytes;
};
constexpr Retention kAmple{kRetainedCommandBytes, 1024, 256 * kKiB};
constexpr Retention kTight{kKiB, 64, 32 * kKiB};
constexpr size_t kRetainedSecrets = 64;
constexpr size_t kUsualNameBytes = 64;

std::vector<absl::string_view> SplitArguments(absl::string_view block) {
  if (block.empty()) return {};
  return absl::StrSplit(absl::StripSuffix(block, {"\0", 1}), '\0');
}

std::string AbsolutePath(absl::string_view cwd, absl::string_view path) {
  if (path.empty() || path[0] == '/') return std::string(path);
  return absl::StrCat(absl::StripSuffix(cwd, "/"), "/", absl::StripPrefix(path, "./"));
}

void SetArguments(absl::string_view block, Image& image) {
  image.command = ToUtf8(block);
  image.argv = SplitArguments(image.command);
  if (image.command.ends_with('\0')) image.command.pop_back();
  std::ranges::replace(image.command, '\0', ' ');
}

}  // namespace

size_t Image::bytes() const {
  return sizeof *this + exe.size() + exe_called.size() + cwd.size() + command.size() +
         2 * script_path.size() + argv.size() * sizeof(absl::string_view) +
         holds.size() * sizeof(Hold) + withholding.names.size() * kUsualNameBytes;
}

absl::string_view CutBetweenWords(absl::string_view text, size_t limit) {
  if (text.size() <= limit) return text;
  while (limit > 0 && (text[limit] & 0xC0) == 0x80) --limit;
  return WithoutLastWord(text.substr(0, limit));
}

const Container& Image::container() const {
  static const Container none;
  return tracked_container ? tracked_container->Get() : none;
}

std::shared_ptr<TrackedContainer> ImageMaker::ContainerOf(const Exec& exec) {
  // What was read from /proc has no head, and has a pid.
  return containers_.Find(exec.cgroup, exec.head.self.pid != 0 || exec.head.self.tgid == 0);
}

std::shared_ptr<Image> ImageMaker::Make(const Exec& exec) {
  auto image = std::make_shared<Image>();
  image->exe = ToUtf8(exec.exe.bytes);
  if (exec.exe_unlinked)
    image->exe_status = absl::StartsWith(image->exe, "/memfd:") ? "memfd" : "deleted";
  image->cwd = ToUtf8(exec.cwd.bytes);
  image->exe_called = ToUtf8(AbsolutePath(exec.cwd.bytes, exec.exe_called));
  image->socket_input = exec.socket_input;
  image->program_key = exec.program_key;
  image->tracked_container = ContainerOf(exec);
  image->exe_cut = exec.exe.cut;
  image->cwd_cut = exec.cwd.cut;
  image->argv_cut = exec.argv.cut;

  const absl::string_view block =
      exec.argv.cut ? WithoutLastWord(exec.argv.bytes) : exec.argv.bytes;
  SetArguments(block, *image);
  image->invocation = ParseInvocation(image->exe, image->argv);

  // Escapes lengthen the text, and the file can only be opened by its real bytes.
  absl::string_view script = image->invocation.script;
  if (!script.empty() && image->command.size() >= block.size()) {
    script = ParseInvocation(exec.exe.bytes, SplitArguments(block)).script;
  }
  if (image->invocation.interpreter == nullptr) script = exec.shebang_script;
  image->raw_script_path = AbsolutePath(exec.cwd.bytes, CutBetweenWords(script, kMaxPath));
  image->script_path = ToUtf8(image->raw_script_path);
  image->program =
      std::string(CutBetweenWords(ProgramOf(image->exe, {.script = image->script_path,
                                                         .module = image->invocation.module,
                                                         .loaded = image->invocation.loaded}),
                                  kLongestProgram));

  image->environment = reducer_.Reduce(exec.environment.bytes, exec.environment.cut);
  image->holds = redactor_.HoldSecretsIn(image->command, image->argv);
  return image;
}

std::shared_ptr<const Image> ImageMaker::Retain(const std::shared_ptr<Image>& whole, bool tight) {
  const Retention& most = tight ? kTight : kAmple;
  const bool long_command =
      whole->command.size() > most.command_bytes || whole->argv.size() > most.arguments;
  const bool large_environment = whole->environment->bytes > most.environment_bytes;
  std::shared_ptr<Image> kept = whole;
  if (long_command || large_environment) {
    kept = std::make_shared<Image>(Image{{.exe = whole->exe,
                                          .program = whole->program,
                                          .script_path = whole->script_path,
                                          .argv_cut = whole->argv_cut || long_command},
                                         whole->exe_status,
                                         whole->cwd,
                                         whole->raw_script_path,
                                         whole->tracked_container,
                                         whole->environment,
                                         whole->holds,
                                         whole->exe_cut,
                                         whole->cwd_cut,
                                         whole->exe_called,
                                         whole->socket_input});
    const std::string block =
        absl::StrJoin(absl::MakeConstSpan(whole->argv).subspan(0, most.arguments), {"\0", 1});
    SetArguments(CutBetweenWords(block, most.command_bytes), *kept);
    kept->invocation = ParseInvocation(kept->exe, kept->argv);
  }
  if (large_environment) {
    Environment few{.secrets = whole->environment->secrets, .cut = true};
    few.secrets.resize(std::min(few.secrets.size(), kRetainedSecrets));
    few.secrets.shrink_to_fit();
    few.bytes = most.environment_bytes;
    kept->environment = std::make_shared<Environment>(std::move(few));
  }
  kept->charges[0] = Charge(account_, kept->bytes());
  // Many images share an environment, which counts once.
  const Environment* environment = kept->environment.get();
  std::weak_ptr<void>& shared = (*charged_)[environment];
  kept->charges[1] = shared.lock();
  if (kept->charges[1]) return kept;
  shared = kept->charges[1] = {account_.get(),
                               [charged = charged_, environment,
                                charge = Charge(account_, environment->bytes)](void*) mutable {
                                 charge = nullptr;
                                 charged->erase(environment);
                               }};
  return kept;
}

}  // namespace picket

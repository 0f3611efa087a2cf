#include "process/image.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace picket {
namespace {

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

std::shared_ptr<const Image> MakeImage(const Exec& exec, EnvironmentReducer& reducer,
                                       Redactor& redactor) {
  auto image = std::make_shared<Image>();
  image->exe = ToUtf8(exec.exe.bytes);
  if (exec.exe_unlinked)
    image->exe_status = absl::StartsWith(image->exe, "/memfd:") ? "memfd" : "deleted";
  image->cwd = ToUtf8(exec.cwd.bytes);
  image->container = ContainerOfCgroup(exec.cgroup);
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
  image->raw_script_path = AbsolutePath(exec.cwd.bytes, script);
  image->script_path = ToUtf8(image->raw_script_path);
  image->program = std::string(
      ProgramOf(image->exe, {.script = image->script_path, .module = image->invocation.module}));

  image->environment = reducer.Reduce(exec.environment.bytes, exec.environment.cut);
  image->holds = redactor.HoldSecretsIn(image->command, image->argv);
  return image;
}

}  // namespace picket

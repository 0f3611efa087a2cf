#include "agents/invocation.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "agents/acts.h"
#include "agents/programs.h"
#include "agents/ps_options.h"
#include "base/text.h"

namespace picket {
namespace {

using Arguments = absl::Span<const absl::string_view>;

bool Lists(const std::vector<std::string>& list, absl::string_view item) {
  return std::ranges::count(list, item) > 0;
}

bool FullMatch(absl::string_view text, const RE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, pattern);
}

// Asked for every exec and every replayed event, mostly about the same few names.
const Interpreter* InterpreterNamed(absl::string_view name) {
  constexpr size_t kMaxCachedNames = 8192;
  constexpr size_t kLongestName = 32;
  thread_local absl::flat_hash_map<std::string, const Interpreter*> cache;
  if (name.size() > kLongestName) return nullptr;
  if (cache.size() >= kMaxCachedNames) cache.clear();
  const auto [entry, is_new] = cache.try_emplace(name, nullptr);
  if (!is_new) return entry->second;
  for (const Interpreter& interpreter : Programs::Get().interpreters) {
    if (FullMatch(name, *interpreter.executable)) entry->second = &interpreter;
  }
  return entry->second;
}

// Reads an interpreter's options up to the script, module or code.
class OptionReader {
 public:
  OptionReader(const Interpreter& interpreter, Arguments arguments)
      : interpreter_(interpreter), rest_(arguments), result_{.interpreter = &interpreter} {}

  Invocation Read() && {
    while (!done_ && !rest_.empty() && (IsOption(rest_.front()) || IsCommand(rest_.front()))) {
      const absl::string_view argument = Next();
      if (!IsOption(argument)) {
        Apply(argument, "");
        continue;
      }
      // To a shell, a lone dash doesn't mean standard input: `#!/bin/sh -` runs its script.
      if (argument == "--" || argument == "-") break;
      absl::StartsWith(argument, "--") ? ReadLong(argument) : ReadCluster(argument);
    }
    if (!done_ && !rest_.empty() && (code_follows_ || !reads_input_)) {
      const absl::string_view operand = Next();
      if (code_follows_) result_.code = operand;
      if (!code_follows_ && operand != "-" && MayBeScript(operand)) result_.script = operand;
    }
    result_.operands = rest_;
    return result_;
  }

 private:
  bool IsOption(absl::string_view argument) const {
    if (interpreter_.is_shell()) return argument.find_first_of("-+") == 0;
    return argument.size() > 1 && argument[0] == '-';
  }

  bool IsCommand(absl::string_view argument) const {
    return !code_follows_ && Lists(interpreter_.commands, argument);
  }

  // In `bun install`, the operand is a command.
  bool MayBeScript(absl::string_view operand) const {
    return interpreter_.commands.empty() || operand.find_first_of("./") != operand.npos;
  }

  absl::string_view Next() {
    if (rest_.empty()) return "";
    const absl::string_view argument = rest_.front();
    rest_.remove_prefix(1);
    return argument;
  }

  void ReadLong(absl::string_view argument) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(argument, absl::MaxSplits('=', 1));
    if (!parts.second.empty() && Lists(interpreter_.code, parts.first)) {
      result_.code = parts.second;
      done_ = true;
    }
    Apply(parts.first, parts.second);
  }

  void ReadCluster(absl::string_view letters) {
    for (size_t i = 1; i < letters.size(); ++i) {
      const char option[] = {'-', letters[i]};
      // A shell takes each value from the next argument, and reads on in the cluster.
      const bool shell = interpreter_.is_shell();
      if (Apply({option, 2}, shell ? "" : letters.substr(i + 1)) && !shell) return;
    }
  }

  // True if the option took a value.
  bool Apply(absl::string_view option, absl::string_view attached) {
    const bool is_code = Lists(interpreter_.code, option);
    const bool is_module = Lists(interpreter_.module, option);
    reads_input_ |= Lists(interpreter_.read_input, option);
    if (is_code && interpreter_.code_is_operand) {
      code_follows_ = true;
      return false;
    }
    const bool preloads = Lists(interpreter_.preload, option);
    if (!is_code && !is_module && !preloads && !Lists(interpreter_.take_value, option))
      return false;
    const absl::string_view value = attached.empty() ? Next() : attached;
    if (is_code) result_.code = value;
    if (is_module) result_.module = value;
    if (preloads) result_.preloads.push_back(value);
    done_ = is_code || is_module;
    return true;
  }

  const Interpreter& interpreter_;
  Arguments rest_;
  Invocation result_;
  bool code_follows_ = false;
  bool reads_input_ = false;
  bool done_ = false;
};

bool IsLauncher(absl::string_view exe, absl::string_view name, Arguments arguments) {
  const Programs& programs = Programs::Get();
  const auto launcher = programs.launchers.find(name);
  if (launcher == programs.launchers.end() ||
      !Lists(programs.launcher_folders, exe.substr(0, exe.rfind('/')))) {
    return false;
  }
  if (!launcher->second) return true;
  std::string words;
  for (const absl::string_view argument : arguments) {
    std::string word(argument);
    std::ranges::replace_if(word, absl::ascii_isspace, '_');
    absl::StrAppend(&words, " ", word);
  }
  return !FullMatch(words, *launcher->second);
}

}  // namespace

bool Invocation::is_shell() const { return interpreter != nullptr && interpreter->is_shell(); }

Arguments LoadedCommand(absl::string_view exe, Arguments argv) {
  const DynamicLoader& loader = Programs::Get().loader;
  if (!absl::StrContains(BaseName(exe), ".so") || !FullMatch(BaseName(exe), *loader.executable))
    return {};
  size_t at = 1;
  for (; at < argv.size() && absl::StartsWith(argv[at], "--"); ++at) {
    if (Lists(loader.run_nothing, argv[at])) return {};
    if (Lists(loader.take_value, argv[at])) ++at;
  }
  return argv.subspan(std::min(at, argv.size()));
}

Invocation ParseInvocation(absl::string_view exe, Arguments argv) {
  absl::string_view loaded;
  if (const Arguments command = LoadedCommand(exe, argv); !command.empty()) {
    loaded = command.front();
    argv = command;
  }
  absl::string_view name = BaseName(loaded.empty() ? exe : loaded);
  while (!argv.empty() && Lists(Programs::Get().multicall, name)) {
    // A login shell's name starts with a dash.
    const absl::string_view called = absl::StripPrefix(BaseName(argv.front()), "-");
    if (called == name) argv.remove_prefix(1);
    name = called;
  }
  const Arguments arguments = argv.subspan(std::min<size_t>(1, argv.size()));
  const Interpreter* interpreter = InterpreterNamed(name);
  // Anyone can name a program like the loader, so what it loads is never trusted as a launcher.
  Invocation invocation =
      interpreter != nullptr
          ? OptionReader(*interpreter, arguments).Read()
          : Invocation{.operands = arguments,
                       .is_launcher = loaded.empty() && IsLauncher(exe, name, arguments)};
  invocation.loaded = loaded;
  return invocation;
}

bool MayInterpret(absl::string_view exe) {
  const absl::string_view name = BaseName(exe);
  return InterpreterNamed(name) != nullptr || absl::StrContains(name, ".so") ||
         Lists(Programs::Get().multicall, name);
}

absl::string_view ProgramOf(absl::string_view exe, const Invocation& invocation) {
  if (!invocation.module.empty()) return invocation.module;
  const absl::string_view script = BaseName(absl::StripSuffix(invocation.script, "/"));
  if (!script.empty()) return script;
  return BaseName(invocation.loaded.empty() ? exe : invocation.loaded);
}

bool IsWorkerBootstrap(const Invocation& invocation) {
  if (invocation.interpreter == nullptr) return false;
  std::string command(invocation.script);
  if (invocation.code) command = absl::StrCat("-c ", *invocation.code);
  if (!invocation.module.empty()) command = absl::StrCat("-m ", invocation.module);
  // The arguments after code are data, such as the program's own that the forkserver is given.
  for (const absl::string_view operand : invocation.code ? Arguments() : invocation.operands)
    absl::StrAppend(&command, " ", operand);
  return std::ranges::any_of(Programs::Get().workers, [&](const SharedRegex& worker) {
    return FullMatch(command, *worker);
  });
}

std::string ScriptSteps(const Interpreter& interpreter, absl::string_view script) {
  std::string words;
  const re2::StringPiece text(script.data(), script.size());
  for (re2::StringPiece found(text.data(), 0);
       interpreter.any_step &&
       interpreter.any_step->Match(text, found.end() - text.begin(), text.size(), RE2::UNANCHORED,
                                   &found, 1) &&
       !found.empty();) {
    const auto step = std::ranges::find_if(
        interpreter.steps, [&](const auto& s) { return RE2::FullMatch(found, *s.second); });
    if (step != interpreter.steps.end())
      absl::StrAppend(&words, words.empty() ? "" : " ", step->first);
  }
  return words;
}

absl::string_view ProgramPath(absl::string_view exe, absl::string_view script,
                              const Invocation& invocation) {
  if (!invocation.preloads.empty() || !invocation.loaded.empty() ||
      absl::StrContains(script, "/../"))
    return "";
  return script.empty() ? exe : script;
}

namespace {

void DeriveInvocation(Event* event) {
  const absl::string_view exe = event->Text(Field::kExe);
  const absl::string_view command = event->Text(Field::kCommand);
  Invocation invocation;
  std::vector<absl::string_view> argv;
  if (MayInterpret(exe) || BaseName(exe) == "ps") {
    argv = event->Has(Field::kArgv) ? event->List(Field::kArgv)
                                    : absl::StrSplit(command, ' ', absl::SkipEmpty());
    invocation = ParseInvocation(exe, argv);
  }
  // Setting a field moves the texts that these point to.
  absl::InlinedVector<std::pair<Field, std::string>, 4> derived;
  const auto derive = [&](Field field, absl::string_view text) {
    if (!event->Has(field) && !text.empty()) derived.emplace_back(field, text);
  };
  derive(Field::kProgram, ProgramOf(exe, invocation));
  if ((Info(Field::kProgramPath).events & Bit(event->type())) != 0)
    derive(Field::kProgramPath, ProgramPath(exe, invocation.script, invocation));
  if (const auto prints = PrintsEnvironments(exe, argv);
      prints && event->Count(Field::kTruncated) == 0)
    derive(Field::kPrintsEnvironments, *prints ? "true" : "false");
  absl::string_view code = invocation.code.value_or("");
  // With no argv, the code is all that follows its option.
  if (!code.empty() && !event->Has(Field::kArgv))
    code = command.substr(code.data() - command.data());
  if (invocation.interpreter != nullptr) {
    derive(Field::kInterpreter, invocation.interpreter->kind);
    derive(Field::kScriptSteps, ScriptSteps(*invocation.interpreter, event->Text(Field::kScript)));
    if ((Bit(event->type()) & (kOnFile | kOnNetwork | kOnProcessAccess)) == 0)
      derive(Field::kCode, code);
  }
  if (event->Flag(Field::kToolEntry))
    derive(Field::kToolCommand, invocation.is_shell() && !code.empty() ? code : command);
  for (const auto& [field, text] : derived) event->Set(field, text);
}

}  // namespace

void DeriveProgram(Event* event) {
  if (event->Has(Field::kExe) && !event->Has(Field::kInterpreter)) DeriveInvocation(event);
  DeriveActs(event);
}

}  // namespace picket

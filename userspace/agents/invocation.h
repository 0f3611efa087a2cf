#pragma once

#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "schema/event.h"

namespace picket {

struct Interpreter;

// What an executable was told to run. The views point into the arguments given.
struct Invocation {
  bool is_shell() const;

  const Interpreter* interpreter = nullptr;  // Null for any other program.
  absl::string_view script;
  absl::string_view module;
  std::optional<absl::string_view> code;
  absl::Span<const absl::string_view> operands;  // The arguments after the script, module or code.
  std::vector<absl::string_view> preloads;       // Code that options load before the script.
  bool is_launcher = false;
  absl::string_view loaded;  // If the executable is the dynamic loader: the program that it runs.
};

// If `exe` is the dynamic loader: the program that it runs, and that one's arguments. Else nothing.
absl::Span<const absl::string_view> LoadedCommand(absl::string_view exe,
                                                  absl::Span<const absl::string_view> argv);

// Goes by `exe`, never by argv[0], which the caller chooses. Multicall binaries are the exception,
// since they too go by argv[0].
Invocation ParseInvocation(absl::string_view exe, absl::Span<const absl::string_view> argv);

// Whether any arguments could make it an interpreter.
bool MayInterpret(absl::string_view exe);

// The script's base name, the module, else the base name of `exe`.
absl::string_view ProgramOf(absl::string_view exe, const Invocation& invocation);

// The field `program_path`: empty where the path could mislead about what runs.
absl::string_view ProgramPath(absl::string_view exe, absl::string_view script,
                              const Invocation& invocation);

// Whether it is the bootstrap of a process pool's worker, and nothing more.
bool IsWorkerBootstrap(const Invocation& invocation);

// The field `script_steps`.
std::string ScriptSteps(const Interpreter& interpreter, absl::string_view script);

// Fills the fields that follow from the command and script, where a replayed or typed event lacks
// them.
void DeriveProgram(Event* event);

}  // namespace picket

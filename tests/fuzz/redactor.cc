// The input's first line is a variable's value, and the others are the arguments of a command.
// Wherever that value stands among them, it is masked.
#include "secrets/redactor.h"

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "target.h"

namespace picket {
namespace {

// A mask may complete such a value by chance.
bool OverlapsTheMask(absl::string_view value) {
  return value.find_first_of("[]") != absl::string_view::npos ||
         absl::StrContains(Redactor::kMask, value);
}

}  // namespace

void Fuzz(absl::string_view input) {
  static const std::shared_ptr<const Catalogue> catalogue = Catalogue::Load({}).value();
  std::vector<std::string> argv = absl::StrSplit(ToUtf8(input), '\n');
  const std::string value = argv.front();
  argv.erase(argv.begin());
  argv.insert(argv.begin() + argv.size() / 2, value);

  Redactor redactor(catalogue);
  std::vector<Hold> holds;
  std::vector<std::string> hidden;
  if (const auto secret = catalogue->Classify("SERVICE_TOKEN", value)) hidden = secret->values;
  for (const std::string& part : hidden) redactor.vault().Keep(ToUtf8(part), &holds);

  Event event;
  event.SetList(Field::kArgv, argv);
  event.Set(Field::kCommand, absl::StrJoin(argv, " "));
  event.Set(Field::kScript, absl::StrJoin(argv, "\n"));
  const Event redacted = redactor.Redact(event);
  Require(redacted.Count(Field::kArgv) == argv.size(), "every argument keeps its place");
  for (const Field field : {Field::kArgv, Field::kCommand, Field::kScript}) {
    for (const absl::string_view text : redacted.List(field)) {
      Require(IsUtf8(text), "no mask splits a character", text);
      for (const std::string& part : hidden) {
        if (part.size() < Vault::kShortestValue || OverlapsTheMask(part)) continue;
        Require(!absl::StrContains(text, ToUtf8(part)), "the secret is masked", text);
      }
    }
  }
}

}  // namespace picket

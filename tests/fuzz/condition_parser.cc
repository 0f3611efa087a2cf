// A condition that parses means the same when it is written again with every bracket.
#include "absl/strings/str_join.h"
#include "signature/condition.h"
#include "signature/evaluate.h"
#include "target.h"

namespace picket {
namespace {

constexpr absl::string_view kSelections[] = {"a", "sel_1", "sel_2", "filter", "_hidden"};

absl::StatusOr<Condition> ParseUpTo(size_t depth, absl::string_view text) {
  return ConditionParser({std::begin(kSelections), std::end(kSelections)}, depth).Parse(text);
}

std::string Bracketed(const Condition& condition) {
  if (condition.kind == Condition::Kind::kSelection) {
    return std::string(kSelections[condition.selection]);
  }
  if (condition.kind == Condition::Kind::kNot) return "not " + Bracketed(condition.parts.at(0));
  const auto append = [](std::string* text, const Condition& part) { *text += Bracketed(part); };
  const char* word = condition.kind == Condition::Kind::kAll ? " and " : " or ";
  return "(" + absl::StrJoin(condition.parts, word, append) + ")";
}

}  // namespace

void Fuzz(absl::string_view input) {
  const absl::StatusOr<Condition> condition = ParseUpTo(64, input);
  if (!condition.ok()) return;
  const std::string text = Bracketed(*condition);
  const absl::StatusOr<Condition> again = ParseUpTo(256, text);
  Require(again.ok(), "the bracketed condition parses", text);
  for (unsigned truths = 0; truths < 1U << std::size(kSelections); ++truths) {
    const auto holds = [&](size_t selection) { return (truths >> selection & 1) != 0; };
    Require(Holds(*condition, holds) == Holds(*again, holds), "brackets change nothing", text);
  }
}

}  // namespace picket

#include "signature/condition.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace picket {
namespace {

// `1 of *` multiplies a condition's length by the number of selections.
constexpr size_t kMostConditionSteps = 100'000;

bool FitsGlob(absl::string_view name, const std::vector<absl::string_view>& pieces) {
  if (pieces.size() == 1) return name == pieces[0];
  if (!absl::ConsumePrefix(&name, pieces.front()) || !absl::ConsumeSuffix(&name, pieces.back())) {
    return false;
  }
  for (size_t i = 1; i + 1 < pieces.size(); ++i) {
    const size_t at = name.find(pieces[i]);
    if (at == absl::string_view::npos) return false;
    name.remove_prefix(at + pieces[i].size());
  }
  return true;
}

bool IsName(absl::string_view token) {
  return std::ranges::none_of(std::array{"", "(", ")", "|", "and", "or"}, [&](const char* word) {
    return absl::EqualsIgnoreCase(token, word);
  });
}

}  // namespace

ConditionParser::ConditionParser(std::vector<absl::string_view> selections, size_t max_depth)
    : names_(std::move(selections)), max_depth_(max_depth) {
  for (size_t i = 0; i < names_.size(); ++i) index_[names_[i]] = i;
}

absl::StatusOr<Condition> ConditionParser::Parse(absl::string_view text) {
  rest_ = text;
  Take();
  ASSIGN_OR_RETURN(Condition condition, ParseChain(Condition::Kind::kAny, 0));
  if (token_ == "|") {
    return Invalid("Sigma no longer has aggregations after `|`; write a correlation instead");
  }
  if (!token_.empty()) return Unexpected("`and` or `or`");
  return condition;
}

absl::StatusOr<Condition> ConditionParser::ParseChain(Condition::Kind kind, size_t depth) {
  const bool any = kind == Condition::Kind::kAny;
  Condition chain{.kind = kind};
  do {
    ASSIGN_OR_RETURN(chain.parts.emplace_back(),
                     any ? ParseChain(Condition::Kind::kAll, depth) : ParseOperand(depth));
  } while (TakeIf(any ? "or" : "and"));
  return chain.parts.size() == 1 ? std::move(chain.parts[0]) : std::move(chain);
}

absl::StatusOr<Condition> ConditionParser::ParseOperand(size_t depth) {
  if (depth > max_depth_)
    return Invalid("the condition nests deeper than the limit of ", max_depth_);
  RETURN_IF_ERROR(Spend(1));
  if (TakeIf("not")) {
    Condition negation{.kind = Condition::Kind::kNot};
    ASSIGN_OR_RETURN(negation.parts.emplace_back(), ParseOperand(depth + 1));
    return negation;
  }
  if (TakeIf("(")) {
    ASSIGN_OR_RETURN(Condition inner, ParseChain(Condition::Kind::kAny, depth + 1));
    if (!TakeIf(")")) return Unexpected("`)`");
    return inner;
  }
  if (!IsName(token_)) return Unexpected("a selection");
  const absl::string_view name = Take();
  if (TakeIf("of")) return ParseQuantified(name);
  const auto found = index_.find(name);
  if (found != index_.end()) return Condition{.selection = found->second};
  std::string mend = absl::StrContains(name, '*') ? "; write `1 of` or `all of` before a pattern"
                                                  : DidYouMean(name, names_);
  if (mend.empty()) mend = "; define it beside `condition`";
  return Invalid("undefined selection `", Shorten(name, 100), "`", mend);
}

absl::StatusOr<Condition> ConditionParser::ParseQuantified(absl::string_view quantity) {
  const bool all = absl::EqualsIgnoreCase(quantity, "all");
  if (!all && quantity != "1" && !absl::EqualsIgnoreCase(quantity, "any")) {
    return Invalid("Sigma has no `", Shorten(quantity, 100), " of`; use `1 of` or `all of`");
  }
  if (!IsName(token_)) return Unexpected("`them` or a pattern such as `selection_*`");
  const absl::string_view glob = Take();
  const std::vector<absl::string_view> pieces = absl::StrSplit(glob, '*');
  RETURN_IF_ERROR(Spend(names_.size() * pieces.size()));
  Condition group{.kind = all ? Condition::Kind::kAll : Condition::Kind::kAny,
                  .written = absl::StrCat(quantity, " of ", glob)};
  const bool them = absl::EqualsIgnoreCase(glob, "them");
  for (size_t i = 0; i < names_.size(); ++i) {
    if (them ? !absl::StartsWith(names_[i], "_") : FitsGlob(names_[i], pieces)) {
      group.parts.push_back({.selection = i});
    }
  }
  if (group.parts.empty()) {
    return Invalid("undefined selection: none fits `", Shorten(glob, 100), "`",
                   DidYouMean(glob, names_));
  }
  return group;
}

absl::Status ConditionParser::Spend(size_t steps) {
  steps_ += steps;
  if (steps_ <= kMostConditionSteps) return absl::OkStatus();
  return Invalid("the condition has more than ", kMostConditionSteps, " parts; split the rule");
}

absl::Status ConditionParser::Unexpected(absl::string_view wanted) const {
  if (token_.empty()) return Invalid("the condition ends where ", wanted, " should come");
  return Invalid("the condition has `", Shorten(token_, 100), "` where ", wanted, " should come");
}

absl::string_view ConditionParser::Take() {
  rest_ = absl::StripLeadingAsciiWhitespace(rest_);
  const absl::string_view next =
      rest_.substr(0, std::max<size_t>(rest_.find_first_of(" \t\r\n()|"), 1));
  rest_.remove_prefix(next.size());
  return std::exchange(token_, next);
}

bool ConditionParser::TakeIf(absl::string_view word) {
  if (!absl::EqualsIgnoreCase(token_, word)) return false;
  Take();
  return true;
}

}  // namespace picket

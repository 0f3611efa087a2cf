#include "engine/matcher.h"

#include <algorithm>

#include "engine/cover.h"
#include "signature/evaluate.h"

namespace picket {

absl::StatusOr<std::unique_ptr<Matcher>> Matcher::Create(absl::Span<const Rule* const> rules) {
  std::unique_ptr<Matcher> matcher(new Matcher(CompileRules(rules)));
  for (const FieldInfo& info : kFields) {
    const auto place = static_cast<size_t>(info.field);
    if (matcher->program_.literals[place].empty()) continue;
    ASSIGN_OR_RETURN(matcher->scanners_[place],
                     FieldScanner::Create(matcher->program_, info.field));
  }
  matcher->BuildIndexes();
  return matcher;
}

Matcher::Matcher(Program program)
    : program_(std::move(program)), found_(program_.sets.size()), answers_(program_.steps.size()) {}

void Matcher::BuildIndexes() {
  const Covers covers(program_, Covers::Purpose::kIndex);
  for (size_t type = 0; type < kEventTypeCount; ++type) {
    Index& index = indexes_[type];
    std::vector<std::vector<uint32_t>> by_set(program_.sets.size());
    for (size_t entry = 0; entry < program_.entries[type].size(); ++entry) {
      const auto sets = covers.Of(program_.entries[type][entry].reaches);
      if (!sets) index.unindexed.push_back(entry);
      for (const uint32_t set : sets.value_or(std::vector<uint32_t>()))
        by_set[set].push_back(entry);
    }
    index.starts = {0};
    for (size_t set = 0; set < by_set.size(); ++set) {
      index.woken.insert(index.woken.end(), by_set[set].begin(), by_set[set].end());
      index.starts.push_back(index.woken.size());
      const Field field = program_.sets[set].field;
      if (!by_set[set].empty() && std::ranges::count(index.fields, field) == 0) {
        index.fields.push_back(field);
      }
    }
  }
}

const std::vector<Verdict>& Matcher::Match(const Event& event) {
  const auto type = static_cast<size_t>(event.type());
  const Index& index = indexes_[type];
  event_ = &event;
  ++round_;
  candidates_ = index.unindexed;
  for (const Field field : index.fields) ScanField(field, &index);

  verdicts_.clear();
  for (const uint32_t candidate : candidates_) {
    const Entry& entry = program_.entries[type][candidate];
    if ((!entry.agents_only || event.Has(Field::kAgent)) && IsTrue(entry.reaches)) {
      verdicts_.push_back({entry.rule, !IsTrue(entry.matches)});
    }
  }
  if (verdicts_.size() > 1) {
    // Several literals may have woken one rule.
    std::ranges::sort(verdicts_, {}, &Verdict::rule);
    verdicts_.erase(std::unique(verdicts_.begin(), verdicts_.end()), verdicts_.end());
  }
  return verdicts_;
}

void Matcher::ScanField(Field field, const Index* index) {
  const auto place = static_cast<size_t>(field);
  scanned_[place] = round_;
  for (size_t i = 0; i < event_->Count(field); ++i) {
    for (const uint32_t set : scanners_[place]->Scan(event_->At(field, i))) {
      if (std::exchange(found_[set], round_) == round_ || index == nullptr) continue;
      for (uint32_t at = index->starts[set]; at < index->starts[set + 1]; ++at) {
        candidates_.push_back(index->woken[at]);
      }
    }
  }
}

bool Matcher::IsTrue(StepId id) {
  const Step& step = program_.steps[id];
  if (step.op == Step::Op::kFound) {
    if (scanned_[static_cast<size_t>(step.field)] != round_) ScanField(step.field, nullptr);
    return found_[step.index] == round_;
  }
  if (answers_[id] / 2 != round_) answers_[id] = 2 * round_ + WorkOut(step);
  return answers_[id] % 2 == 1;
}

bool Matcher::WorkOut(const Step& step) {
  const auto is_true = [this](StepId part) { return IsTrue(part); };
  switch (step.op) {
    case Step::Op::kAll:
      return std::ranges::all_of(program_.PartsOf(step), is_true);
    case Step::Op::kAny:
      return std::ranges::any_of(program_.PartsOf(step), is_true);
    case Step::Op::kNot:
      return !IsTrue(program_.PartsOf(step)[0]);
    case Step::Op::kPresent:
      return event_->Has(step.field);
    case Step::Op::kPattern:
      for (size_t i = 0; i < event_->Count(step.field); ++i) {
        const absl::string_view text = event_->At(step.field, i);
        const auto* regex = std::get_if<Regex>(step.pattern);
        if (regex != nullptr ? regex->Matches(text)
                             : Subject(text).Find(*step.pattern, *event_).has_value()) {
          return true;
        }
      }
      return false;
    case Step::Op::kDiffers:
      return Holds(*step.test, *event_);
    case Step::Op::kUncut:
      return !IsInDoubt(*step.test, step.field, *event_);
    default:
      return step.op == Step::Op::kTrue;
  }
}

}  // namespace picket

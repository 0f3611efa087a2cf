#include "signature/evaluate.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"

namespace picket {
namespace {

template <typename Predicate>
bool AnyForm(const FieldTest& test, Predicate predicate) {
  return std::ranges::any_of(
      test.values, [&](const Value& value) { return std::ranges::any_of(value.forms, predicate); });
}

bool ValueHolds(const Value& value, bool present, absl::Span<Subject> subjects, Referents& others,
                std::vector<Hit>* hits) {
  for (const Pattern& form : value.forms) {
    for (Subject& subject : subjects) {
      const std::optional<absl::string_view> part = subject.Find(form, others);
      if (part && hits != nullptr) hits->push_back({subject.text(), *part});
      if (part) return true;
    }
    const auto* presence = std::get_if<Presence>(&form);
    if (presence != nullptr && presence->present == present) return true;
  }
  return false;
}

bool ValuesHold(const FieldTest& test, bool present, absl::Span<Subject> subjects,
                Referents& others, std::vector<Hit>* hits) {
  const auto holds = [&](const Value& v) { return ValueHolds(v, present, subjects, others, hits); };
  return test.all ? std::ranges::all_of(test.values, holds)
                  : std::ranges::any_of(test.values, holds);
}

bool SomeTextDiffers(const FieldTest& test, absl::Span<Subject> subjects, Referents& others,
                     std::vector<Hit>* hits) {
  const Event& event = others.event();
  const auto refers_to_absent = [&](const Pattern& form) {
    const auto* reference = std::get_if<Reference>(&form);
    if (reference == nullptr) return false;
    const std::optional<Field> other = reference->field.On(event.type());
    return !other || !event.Has(*other);
  };
  if (AnyForm(test, refers_to_absent)) return false;
  for (Subject& subject : subjects) {
    if (ValuesHold(test, /*present=*/true, {&subject, 1}, others, nullptr)) continue;
    if (hits != nullptr) hits->push_back({subject.text(), subject.text()});
    return true;
  }
  return false;
}

// Notes the selections to which `condition` owes the answer `wanted`.
void MarkDeciding(const Condition& condition, bool wanted, const std::vector<bool>& truth,
                  std::vector<bool>& deciding) {
  if (Holds(condition, [&](size_t i) -> bool { return truth[i]; }) != wanted) return;
  if (condition.kind == Condition::Kind::kSelection && wanted) deciding[condition.selection] = true;
  for (const Condition& part : condition.parts) {
    MarkDeciding(part, wanted != (condition.kind == Condition::Kind::kNot), truth, deciding);
  }
}

bool IsAccepted(absl::Span<const Acceptance> entries, const Rule& rule, const Event& event,
                absl::Time time) {
  if (!rule.acceptable || entries.empty() || !event.Has(Field::kAgent)) return false;
  if (rule.TellsOfWithheld(event)) return false;
  const std::vector<absl::string_view> cuts = event.List(Field::kTruncated);
  const auto is_cut = [&](Field field) { return std::ranges::count(cuts, Info(field).name) > 0; };
  std::vector<Field> fields = rule.rotate.value_or(std::vector{Field::kSecrets});
  // The part of a command or script that wasn't seen may name any secret that the process has.
  if (std::ranges::any_of(std::array{Field::kArgv, Field::kCommand, Field::kScript}, is_cut)) {
    fields.push_back(Field::kSecrets);
  }
  if (is_cut(Field::kEnvNames) || is_cut(Field::kSecrets) || std::ranges::any_of(fields, is_cut)) {
    return false;
  }
  std::vector<absl::string_view> concerned;
  for (const Field field : fields)
    std::ranges::copy(event.List(field), std::back_inserter(concerned));

  return !concerned.empty() && std::ranges::any_of(entries, [&](const Acceptance& entry) {
    const auto is_listed = [&](absl::string_view name) {
      return std::find(entry.secrets.begin(), entry.secrets.end(), name) != entry.secrets.end();
    };
    return entry.Covers(event.Text(Field::kAgent), time) &&
           entry.containers.Matches([&](Field field) { return event.Text(field); }) &&
           (entry.program.empty() || entry.program == event.Text(Field::kProgram)) &&
           std::ranges::all_of(concerned, is_listed);
  });
}

}  // namespace

bool Holds(const FieldTest& test, const Event& event, std::vector<Hit>* hits) {
  const std::optional<Field> field = test.field.On(event.type());
  if (field && IsInDoubt(test, *field, event)) return false;
  absl::InlinedVector<Subject, 1> subjects;
  bool present = field && event.Has(*field);
  if (test.field.IsDerived(event.type())) {
    for (const absl::string_view text : test.field.Derive(event)) subjects.emplace_back(text);
    present = !subjects.empty();
  } else if (present) {
    for (size_t i = 0; i < event.Count(*field); ++i) subjects.emplace_back(event.At(*field, i));
  }
  Referents others(event);
  if (test.differs) return SomeTextDiffers(test, absl::MakeSpan(subjects), others, hits);
  const size_t earlier_hits = hits != nullptr ? hits->size() : 0;
  if (ValuesHold(test, present, absl::MakeSpan(subjects), others, hits)) return true;
  if (hits != nullptr) hits->resize(earlier_hits);
  return false;
}

const std::vector<FieldTest>* HoldingTests(const Selection& selection, const Event& event) {
  for (const std::vector<FieldTest>& tests : selection.alternatives) {
    if (std::ranges::all_of(tests, [&](const FieldTest& test) { return Holds(test, event); })) {
      return &tests;
    }
  }
  return nullptr;
}

bool Holds(const Condition& condition, absl::FunctionRef<bool(size_t)> holds) {
  const auto part_holds = [&](const Condition& part) { return Holds(part, holds); };
  switch (condition.kind) {
    case Condition::Kind::kSelection:
      return holds(condition.selection);
    case Condition::Kind::kAll:
      return std::ranges::all_of(condition.parts, part_holds);
    case Condition::Kind::kAny:
      return std::ranges::any_of(condition.parts, part_holds);
    default:
      return !part_holds(condition.parts[0]);
  }
}

bool Holds(const Condition& condition, uint64_t affirmed, uint64_t negated) {
  if (condition.kind == Condition::Kind::kSelection)
    return (affirmed >> condition.selection & 1) != 0;
  if (condition.kind == Condition::Kind::kNot)
    return !Holds(condition.parts[0], /*affirmed=*/negated, /*negated=*/affirmed);
  const auto part_holds = [&](const Condition& part) { return Holds(part, affirmed, negated); };
  return condition.kind == Condition::Kind::kAll ? std::ranges::all_of(condition.parts, part_holds)
                                                 : std::ranges::any_of(condition.parts, part_holds);
}

bool Holds(const Detection& detection, const Event& event) {
  return Holds(detection.condition,
               [&](size_t i) { return HoldingTests(detection.selections[i], event) != nullptr; });
}

std::vector<HeldSelection> DecidingSelections(const Detection& detection, const Event& event) {
  const std::vector<Selection>& selections = detection.selections;
  std::vector<HeldSelection> held(selections.size());
  std::vector<bool> truth(selections.size());
  for (size_t i = 0; i < selections.size(); ++i) {
    held[i] = {&selections[i],
               selections[i].affirmed ? HoldingTests(selections[i], event) : nullptr};
    truth[i] = held[i].tests != nullptr;
  }
  std::vector<bool> deciding(selections.size());
  MarkDeciding(detection.condition, true, truth, deciding);
  std::erase_if(held,
                [&](const HeldSelection& h) { return !deciding[h.selection - selections.data()]; });
  return held;
}

bool Sees(const Rule& rule, const Event& event) {
  return (rule.source.types & Bit(event.type())) != 0 &&
         (!rule.source.agents_only || event.Has(Field::kAgent));
}

std::string SuppressingFilter(const Rule& rule, const Event& event, absl::Time time) {
  if (Holds(rule.detection, event)) {
    for (const std::shared_ptr<const Rule>& filter : rule.filters) {
      if (time < filter->until && !Holds(filter->detection, event)) return filter->Label();
    }
    return "";
  }
  // Several filters may hold, not all on the branch that matched. Grant them one at a time.
  const std::vector<Selection>& selections = rule.detection.selections;
  std::vector<bool> truth(selections.size());
  for (size_t i = 0; i < truth.size(); ++i) {
    truth[i] = !selections[i].is_filter && HoldingTests(selections[i], event) != nullptr;
  }
  const auto matches = [&] {
    return Holds(rule.detection.condition, [&](size_t i) -> bool { return truth[i]; });
  };
  if (!matches()) return "";
  for (size_t i = 0; i < truth.size(); ++i) {
    if (!selections[i].is_filter || HoldingTests(selections[i], event) == nullptr) continue;
    truth[i] = true;
    if (!matches()) return selections[i].name;
  }
  return "";
}

absl::string_view Silencer(const Rule& rule, const Event& event, absl::Time time,
                           absl::Span<const Acceptance> accept, const Rule* allowing) {
  if (IsAccepted(accept, rule, event, time)) return "accept";
  if (allowing != nullptr && rule.source.agents_only && !rule.allows()) return allowing->Label();
  return "";
}

std::optional<bool> AnswerByType(const FieldTest& test, EventType type) {
  if (const std::optional<Field> field = test.field.On(type)) {
    const auto is_reference = [](const Pattern& p) { return std::holds_alternative<Reference>(p); };
    if (field != Field::kEventType || type == EventType::kOther || AnyForm(test, is_reference)) {
      return std::nullopt;
    }
  }
  Event probe;
  probe.set_type(type);
  return Holds(test, probe);
}

bool IsInDoubt(const FieldTest& test, Field field, const Event& event) {
  if (event.Count(Field::kTruncated) == 0) return false;
  const std::vector<absl::string_view> cut = event.List(Field::kTruncated);
  const std::vector<absl::string_view> doubted = DoubtedCuts(test, field);
  return std::ranges::find_first_of(cut, doubted) != cut.end();
}

std::vector<absl::string_view> DoubtedCuts(const FieldTest& test, Field field) {
  if (!test.doubts_cuts || field == Field::kEventType) return {};
  // A cut list has lost whole items, but argv may end in the middle of one.
  const bool texts_are_whole = Info(field).type == FieldType::kList && field != Field::kArgv;
  const auto depends_on_the_rest = [&](const Pattern& form) {
    if (const auto* presence = std::get_if<Presence>(&form)) return !presence->present;
    const auto* literal = std::get_if<Literal>(&form);
    return !texts_are_whole && (test.differs || literal == nullptr || literal->place.at_end);
  };
  if (!AnyForm(test, depends_on_the_rest)) return {};
  if (field == Field::kCommand) return {"command", "argv"};
  return {Info(field).name};
}

}  // namespace picket

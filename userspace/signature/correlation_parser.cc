#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "signature/rule_parser.h"

namespace picket {
namespace {

constexpr size_t kMostCorrelatedRules = 64;  // The engine keeps a bit for each.

// In the order of Correlation::Type.
constexpr absl::string_view kCorrelationTypes[] = {"event_count",      "value_count", "temporal",
                                                   "temporal_ordered", "value_sum",   "value_avg",
                                                   "value_percentile"};

void ReadType(yaml::Settings& settings, Correlation& correlation) {
  const yaml::Node* name = settings.Get("type");
  if (name == nullptr) return;
  const auto* found = std::ranges::find(kCorrelationTypes, absl::string_view(name->text));
  if (found == std::end(kCorrelationTypes)) {
    return settings.Check(name->Error("unknown correlation type `", Shorten(name->text, 100),
                                      "`; use one of ", absl::StrJoin(kCorrelationTypes, ", ")));
  }
  correlation.type = static_cast<Correlation::Type>(found - kCorrelationTypes);
}

// What `name`, a field or an alias, means in the events of `rule`.
absl::StatusOr<Field> ResolveAlias(const yaml::Node& name, const yaml::Node* aliases,
                                   const yaml::Node& rule) {
  const yaml::Node* field = &name;
  if (const yaml::Node* alias = aliases != nullptr ? aliases->Find(name.text) : nullptr) {
    field = alias->Find(rule.text);
    if (field == nullptr) {
      return alias->Error("the alias `", Shorten(name.text, 100), "` gives no field for `",
                          Shorten(rule.text, 100), "`; name each rule as `rules` does");
    }
  }
  absl::StatusOr<Field> resolved = ParsePlainField(field->text);
  if (resolved.ok()) return resolved;
  // A real field that a host lacks is no mistake, but nothing can be grouped by it.
  if (field->text != "content" && ParseFieldName(field->text).ok()) {
    return absl::UnimplementedError(absl::StrCat("it needs the field `", field->text, "`"));
  }
  return field->Error(resolved.status().message());
}

absl::Status ResolveFields(absl::Span<const yaml::Node> names, const yaml::Node* aliases,
                           std::vector<Field> RuleReference::* target, Rule& rule) {
  for (RuleReference& reference : rule.references) {
    for (const yaml::Node& name : names) {
      const absl::StatusOr<Field> field = ResolveAlias(name, aliases, reference.written);
      if (absl::IsUnimplemented(field.status())) {
        rule.Demote(RuleState::kInactive, field.status().message());
      } else {
        ASSIGN_OR_RETURN((reference.*target).emplace_back(), field);
      }
    }
  }
  return absl::OkStatus();
}

std::optional<double> ReadNumber(yaml::Settings& settings, absl::string_view key) {
  const yaml::Node* text = settings.Get(key);
  if (text == nullptr) return std::nullopt;
  const std::optional<double> number = ParseNumber(text->text);
  if (!number) settings.Check(text->Error("`", key, "` takes a number"));
  return number;
}

// Gives the names of the measured fields.
absl::StatusOr<absl::Span<const yaml::Node>> ReadBounds(const yaml::Node& map,
                                                        Correlation& correlation) {
  yaml::Settings settings(map);
  for (const absl::string_view name : {"gt", "gte", "lt", "lte", "eq", "neq"}) {
    if (const std::optional<double> number = ReadNumber(settings, name)) {
      correlation.bounds.push_back({*FindRelation(name), *number});
    }
  }
  if (correlation.bounds.empty()) settings.Check(map.Error("give a bound, such as `gte: 10`"));
  if (correlation.type == Correlation::Type::kValuePercentile) {
    correlation.percentile = ReadNumber(settings, "percentile");
    if (const double percent = correlation.percentile.value_or(0); percent < 0 || percent > 100) {
      settings.Check(map.Error("`percentile` takes a number from 0 to 100"));
    }
  }
  absl::Span<const yaml::Node> fields;
  if (!correlation.is_temporal() && correlation.type != Correlation::Type::kEventCount) {
    fields = settings.List("field");
    if (fields.empty()) settings.Check(map.Error("`field` is missing; name what to measure"));
    if (fields.size() > 1 && correlation.type != Correlation::Type::kValueCount) {
      settings.Check(map.Error("only value_count takes several fields"));
    }
  }
  RETURN_IF_ERROR(settings.Finish());
  return fields;
}

}  // namespace

absl::Status ParseCorrelation(const yaml::Node& map, Rule& rule) {
  Correlation& correlation = rule.correlation;
  yaml::Settings settings(map);
  for (const absl::string_view key : {"type", "rules", "timespan"}) settings.Require(key);
  ReadType(settings, correlation);
  settings.Duration("timespan", &correlation.timespan);
  settings.Flag("generate", &correlation.generate);
  for (const yaml::Node& name : settings.List("rules")) rule.references.push_back({name});
  const absl::Span<const yaml::Node> group_by = settings.List("group-by");
  const yaml::Node* aliases = settings.Get("aliases");
  const yaml::Node* condition = settings.Get("condition");
  if (!correlation.is_temporal()) settings.Require("condition");
  RETURN_IF_ERROR(settings.Finish());
  if (correlation.timespan == absl::ZeroDuration()) return map.Error("`timespan` can't be zero");
  if (rule.references.empty() || rule.references.size() > kMostCorrelatedRules) {
    return map.Error("`rules` takes from 1 to ", kMostCorrelatedRules, " names or ids");
  }

  absl::Span<const yaml::Node> measured;
  if (condition != nullptr) {
    ASSIGN_OR_RETURN(measured, ReadBounds(*condition, correlation));
  } else {
    correlation.bounds = {{Relation::kGte, static_cast<double>(rule.references.size())}};
  }
  // Only linking shows whether its rules are for another log, whose fields we don't know.
  absl::Status fields = ResolveFields(group_by, aliases, &RuleReference::group_by, rule);
  fields.Update(ResolveFields(measured, aliases, &RuleReference::measured, rule));
  correlation.field_error = std::string(fields.message());
  return absl::OkStatus();
}

}  // namespace picket

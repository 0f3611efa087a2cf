#include "engine/rig.h"

#include <stdexcept>

#include "base/units.h"

namespace picket {

Event MakeEvent(Fields fields) {
  Event event;
  for (const auto& [name, value] : fields) event.Append(FindField(name).value(), value);
  if (!event.Has(Field::kEventType)) event.Set(Field::kEventType, "execute_process");
  return event;
}

RuleSet MustParse(const std::string& rules, const std::string& config) {
  std::vector<yaml::Node> documents = yaml::Parse(config, "config.yml").value();
  documents.resize(1);
  yaml::Settings settings(documents[0]);
  RuleSet set = ParseRules({{"rules.yml", rules}}, ReadTuning(settings));
  absl::Status status = settings.Finish();
  if (set.Count(RuleState::kError) > 0) status.Update(set.CheckRunnable());
  if (!status.ok()) throw std::runtime_error(absl::StrCat(status.message(), "\n", rules));
  return set;
}

std::string ExecRule(absl::string_view name, absl::string_view detection,
                     absl::string_view other_keys) {
  return absl::StrCat("---\nname: ", name,
                      "\nlogsource: {product: linux, category: process_creation}\ndetection: {",
                      detection, "}\n", other_keys, "\n");
}

Rig::Rig(const std::string& rules, const std::string& config, EngineOptions options) {
  options.on_alert = [this](const Alert& alert) { alerts.push_back(alert); };
  engine = Engine::Create(MustParse(rules, config), std::move(options)).value();
}

absl::Time Rig::At(int second) {
  return absl::FromCivil(absl::CivilSecond(2027, 1, 1) + second, absl::UTCTimeZone());
}

void Rig::Send(int second, Fields fields) {
  Event event = MakeEvent(fields);
  event.Set(Field::kTime, picket::FormatTime(At(second)));
  engine->Process(event);
}

std::vector<std::string> Rig::Take() {
  std::vector<std::string> records;
  for (; taken_ < alerts.size(); ++taken_) {
    const Alert& alert = alerts[taken_];
    std::string& text = records.emplace_back(
        absl::StrCat(alert.rule->name, "@", absl::ToInt64Seconds(alert.time - At(0))));
    if (alert.count != 1) absl::StrAppend(&text, " x", alert.count);
    if (!alert.suppressed_by.empty()) absl::StrAppend(&text, " by ", alert.suppressed_by);
  }
  return records;
}

RuleCounts Rig::CountsOf(absl::string_view name) const {
  for (const RuleCounts& counts : engine->Stats().rules) {
    if (counts.rule->name == name) return counts;
  }
  throw std::runtime_error(absl::StrCat("no rule ", name, " runs"));
}

}  // namespace picket

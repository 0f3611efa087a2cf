#include "signature/tuning.h"

#include "absl/strings/numbers.h"
#include "absl/time/civil_time.h"
#include "signature/mapping.h"

namespace picket {
namespace {

constexpr absl::Duration kDefaultFoldWindow = absl::Hours(24);

// The map under `key`, or an empty one.
const yaml::Node& MapUnder(yaml::Settings& config, absl::string_view key) {
  static const yaml::Node none;
  const yaml::Node* map = config.Get(key);
  if (map != nullptr && map->is_map()) return *map;
  if (map != nullptr) config.Check(map->Error("`", key, "` takes `key: value` pairs"));
  return none;
}

Override ReadOverride(const yaml::Node& rule, const yaml::Node& body, yaml::Settings& config) {
  Override change{.rule = rule};
  yaml::Settings settings(body);
  change.level = ReadLevel(settings);
  settings.Flag("enabled", &change.enabled);
  ReadFold(settings, &change);
  config.Check(settings.Finish());
  return change;
}

Acceptance ReadAcceptance(const yaml::Node& entry, yaml::Settings& config) {
  Acceptance acceptance{.line = entry.line};
  yaml::Settings settings(entry);
  settings.Require("agent");
  settings.Require("secrets");
  settings.Text("agent", &acceptance.agent);
  settings.Text("program", &acceptance.program);
  settings.Texts("secrets", &acceptance.secrets);
  acceptance.containers = ContainerSelector(settings);
  settings.Get("reason");  // For whoever reads the file.
  if (const yaml::Node* date = settings.Get("expires")) {
    acceptance.until = ReadExpiry(*date, settings);
  }
  config.Check(settings.Finish());
  return acceptance;
}

RateLimit ReadRateLimit(const yaml::Node& map, yaml::Settings& config) {
  RateLimit limit;
  yaml::Settings settings(map);
  settings.Number("alerts", 1, 1'000'000'000, &limit.alerts);
  settings.Duration("window", &limit.window);
  config.Check(settings.Finish());
  return limit;
}

}  // namespace

Tuning ReadTuning(yaml::Settings& config) {
  Tuning tuning;
  const yaml::Node& overrides = MapUnder(config, "overrides");
  for (size_t i = 0; i < overrides.keys.size(); ++i) {
    tuning.overrides.push_back(ReadOverride(overrides.keys[i], overrides.items[i], config));
  }
  for (const yaml::Node& entry : config.List("accept")) {
    tuning.accept.push_back(ReadAcceptance(entry, config));
  }
  const yaml::Node& placeholders = MapUnder(config, "placeholders");
  yaml::Settings lists(placeholders);
  for (const yaml::Node& name : placeholders.keys) {
    lists.Texts(name.text, &tuning.placeholders[name.text]);
  }
  config.Check(lists.status());
  for (const yaml::Node& name : config.List("mappings")) {
    const absl::Status known = CheckMappingName(name.text);
    if (!known.ok()) config.Check(name.Error(known.message()));
    tuning.mappings.push_back(name.text);
  }
  tuning.rate_limit = ReadRateLimit(MapUnder(config, "rate_limit"), config);
  config.Duration("resolve_after", &tuning.quiet_time);
  return tuning;
}

absl::Time ReadExpiry(const yaml::Node& date, yaml::Settings& settings) {
  absl::CivilDay day;
  if (absl::ParseCivilTime(date.text, &day) && day.year() >= 1970 && day.year() <= 9999) {
    return absl::FromCivil(day + 1, absl::UTCTimeZone());
  }
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, date.text, &time, nullptr)) {
    settings.Check(date.Error("`expires` takes a date as year-month-day, such as 2027-06-30"));
  }
  return time;
}

std::optional<Level> ReadLevel(yaml::Settings& owner) {
  const yaml::Node* name = owner.Get("level");
  if (name == nullptr) return std::nullopt;
  const absl::StatusOr<Level> level = ParseLevel(name->text);
  if (!level.ok()) owner.Check(name->Error(level.status().message()));
  return level.value_or(Level::kMedium);
}

void ReadFold(yaml::Settings& owner, Override* change) {
  const yaml::Node* fold = owner.Get("fold");
  if (fold == nullptr) return;
  if (bool on = true; fold->is_scalar() && absl::SimpleAtob(fold->text, &on) && !on) {
    change->fold_window = absl::ZeroDuration();
    return;
  }
  if (!fold->is_map()) {
    return owner.Check(fold->Error("`fold` takes false, or {fields: [...], window: 1d}"));
  }
  yaml::Settings settings(*fold);
  if (settings.Get("fields") != nullptr) change->fold_fields = ReadFields(settings, "fields");
  if (settings.Get("window") != nullptr) {
    settings.Duration("window", &change->fold_window.emplace());
  }
  owner.Check(settings.Finish());
}

void ApplyFold(const Override& change, Fold* fold) {
  if (change.fold_fields) {
    fold->fields = *change.fold_fields;
    if (fold->window == absl::ZeroDuration()) fold->window = kDefaultFoldWindow;
  }
  fold->window = change.fold_window.value_or(fold->window);
}

}  // namespace picket

#include "format/format.h"

#include "base/units.h"
#include "schema/event_json.h"

namespace picket {

void WriteAlert(const Alert& alert, const Labels& labels, JsonWriter& json) {
  json.BeginObject().Key("schema").Number(1).Key("type").String(TypeName(alert.type));
  json.Key("id").String(alert.id).Key("finding_id").String(alert.finding_id);
  json.Key("time").String(picket::FormatTime(alert.time)).Key("message").String(alert.message);
  WriteLabels(labels, json.Key("labels"));
  WriteRule(*alert.rule, json.Key("rule"));
  WriteEvent(alert.event, json.Key("event"));
  WriteMatches(alert.matches, json.Key("matches"));
  WriteSecrets(alert.rotate, json.Key("rotate"));
  json.Key("count").Number(alert.count).Key("enforced").Bool(!alert.enforcement().empty());
  if (!alert.enforcement().empty()) json.Key("enforcement").String(alert.enforcement());
  if (!alert.suppressed_by.empty()) json.Key("suppressed_by").String(alert.suppressed_by);
  if (alert.finding) WriteFindingState(*alert.finding, json.Key("finding"));
  if (!alert.secrets.empty()) WriteSecretStatus(alert, json.Key("secret_status"));
  if (!alert.related.empty()) WriteEvents(alert.related, json.Key("related"));
  if (alert.type == Alert::Type::kHealth) WriteHealth(alert.health, json.Key("health"));
  json.EndObject();
}

absl::string_view TypeName(Alert::Type type) {
  static constexpr absl::string_view kNames[] = {"alert", "suppressed", "health", "resolved",
                                                 "secret"};
  return kNames[static_cast<int>(type)];
}

void WriteLabels(const Labels& labels, JsonWriter& json) {
  json.BeginObject();
  for (const auto& [name, value] : labels) json.Key(name).String(value);
  json.EndObject();
}

void WriteRule(const RuleInfo& rule, JsonWriter& json) {
  json.BeginObject().Key("id").String(rule.id).Key("name").String(rule.name);
  json.Key("title").String(rule.title).Key("level").String(LevelName(rule.level));
  json.Key("author").String(rule.author).Key("tags").Strings(rule.tags);
  json.Key("action").String(rule.action).Key("description").String(rule.description);
  json.Key("response").String(rule.response).Key("falsepositives").Strings(rule.falsepositives);
  if (!rule.references.empty()) json.Key("references").Strings(rule.references);
  json.EndObject();
}

void WriteFindingMembers(const FindingState& state, JsonWriter& json) {
  json.Key("state").String(state.name());
  if (!state.is_open()) json.Key("resolution").String(ResolutionName(state.resolution));
  json.Key("first_seen").String(picket::FormatTime(state.first_seen));
  json.Key("last_seen")
      .String(picket::FormatTime(state.last_seen))
      .Key("count")
      .Number(state.count);
  if (state.dropped_values > 0) json.Key("dropped_values").Number(state.dropped_values);
}

void WriteFindingState(const FindingState& state, JsonWriter& json) {
  WriteFindingMembers(state, json.BeginObject());
  json.EndObject();
}

void WriteSecretStatus(const Alert& record, JsonWriter& json) {
  json.BeginArray();
  for (const SecretDetail& secret : record.secrets) {
    WriteSecretMembers(secret, json.BeginObject());
    json.Key("status").String(StatusName(record.status)).EndObject();
  }
  json.EndArray();
}

void WriteMatches(const std::vector<Match>& matches, JsonWriter& json) {
  json.BeginArray();
  for (const Match& match : matches) {
    json.BeginObject().Key("selection").String(match.selection).Key("field").String(match.field);
    json.Key("text").String(match.text).EndObject();
  }
  json.EndArray();
}

void WriteEvents(const std::vector<RedactedEvent>& events, JsonWriter& json) {
  json.BeginArray();
  for (const Event& event : events) WriteEvent(event, json);
  json.EndArray();
}

void WriteHealth(const Health& health, JsonWriter& json) {
  json.BeginObject().Key("kind").String(health.kind).Key("counters").BeginObject();
  for (const auto& [name, value] : health.counters) json.Key(name).Number(value);
  json.EndObject();
  if (!health.rules_hash.empty()) json.Key("rules_hash").String(health.rules_hash);
  json.Key("agents").Strings(health.agents).EndObject();
}

std::string Render(const Alert& alert, const Labels& labels, Format format, const Painter& paint) {
  if (format == Format::kText) return AlertText(alert, paint);
  constexpr size_t kUsualRecordBytes = 3072;
  std::string line;
  line.reserve(kUsualRecordBytes);
  JsonWriter json(&line);
  const auto write = format == Format::kEcs    ? WriteEcs
                     : format == Format::kOcsf ? WriteOcsf
                                               : WriteAlert;
  write(alert, labels, json);
  line += '\n';
  return line;
}

}  // namespace picket

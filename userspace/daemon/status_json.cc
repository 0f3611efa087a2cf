#include "base/json_writer.h"
#include "daemon/snapshot.h"

namespace picket {
namespace {

void WriteCounts(const std::map<std::string, int64_t>& counts, JsonWriter& json) {
  json.BeginObject();
  for (const auto& [name, count] : counts) json.Key(name).Number(count);
  json.EndObject();
}

void WriteHooks(const std::vector<HookStatus>& hooks, JsonWriter& json) {
  json.BeginArray();
  for (const HookStatus& hook : hooks) {
    json.BeginObject().Key("name").String(hook.name).Key("attached").Bool(hook.error.empty());
    json.Key("verified_instructions").Number(hook.verified_instructions).EndObject();
  }
  json.EndArray();
}

void WriteRules(const std::vector<RuleCounts>& rules, JsonWriter& json) {
  json.BeginArray();
  for (const RuleCounts& counts : rules) {
    json.BeginObject().Key("name").String(counts.rule->Label());
    json.Key("id").String(counts.rule->id);
    json.Key("level").String(LevelName(counts.rule->level));
    json.Key("matches").Number(counts.matches).Key("alerts").Number(counts.alerts);
    json.Key("suppressed").Number(counts.suppressed);
    json.Key("rate_limited").Number(counts.rate_limited).EndObject();
  }
  json.EndArray();
}

void WriteSinks(const std::vector<SinkStats>& sinks, JsonWriter& json) {
  json.BeginArray();
  for (const SinkStats& sink : sinks) {
    json.BeginObject().Key("name").String(sink.name);
    json.Key("delivered").Number(sink.delivered).Key("backlog").Number(sink.backlog);
    json.Key("set_aside").Number(sink.set_aside).Key("dropped").Number(sink.dropped).EndObject();
  }
  json.EndArray();
}

}  // namespace

std::string StatusJson(const Snapshot& snapshot) {
  std::string out;
  JsonWriter json(&out);
  json.BeginObject().Key("schema").Number(1).Key("version").String(PICKET_VERSION);
  json.Key("pid").Number(snapshot.pid).Key("scope").String(snapshot.scope);
  json.Key("uptime_seconds").Number(absl::ToInt64Seconds(snapshot.uptime));
  json.Key("healthy").Bool(snapshot.troubles.empty()).Key("troubles").BeginArray();
  for (const auto& [kind, message] : snapshot.troubles) {
    json.BeginObject().Key("kind").String(kind).Key("message").String(message).EndObject();
  }
  json.EndArray().Key("hook_path").String(HookPathName(snapshot.hook_path));
  WriteHooks(snapshot.hooks, json.Key("hooks"));
  const ProtectionStatus& protection = snapshot.protection;
  json.Key("protection").BeginObject().Key("mode").String(ProtectModeName(protection.mode));
  json.Key("guard").String(protection.GuardName());
  WriteCounts(protection.actions, json.Key("enforced"));
  WriteCounts(protection.fails_open, json.Key("fail_open"));
  json.EndObject();
  json.Key("agents_seen").Strings(snapshot.agents_seen);
  json.Key("processes").Number(snapshot.processes);
  json.Key("resident_bytes").Number(snapshot.resident_bytes);
  json.Key("events").Number(snapshot.engine.events);
  WriteCounts(snapshot.scripts, json.Key("scripts"));
  WriteCounts(snapshot.losses, json.Key("losses"));
  json.Key("rules_hash").String(snapshot.rules_hash);
  WriteRules(snapshot.engine.rules, json.Key("rules"));
  WriteSinks(snapshot.sinks, json.Key("outputs"));
  json.EndObject();
  return out + "\n";
}

}  // namespace picket

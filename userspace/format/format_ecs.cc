#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "base/units.h"
#include "format/attack.h"
#include "format/document.h"
#include "format/format.h"
#include "schema/event_json.h"

namespace picket {
namespace {

struct EcsField {
  absl::string_view path;
  Field field;
};

// The event fields that ECS has a name for, grouped by object. The rest go under `picket`.
constexpr EcsField kEcsFields[] = {
    {"process.pid", Field::kPid},
    {"process.entity_id", Field::kProcessGuid},
    {"process.name", Field::kProgram},
    {"process.executable", Field::kExe},
    {"process.args", Field::kArgv},
    {"process.command_line", Field::kCommand},
    {"process.working_directory", Field::kCwd},
    {"process.parent.pid", Field::kParentPid},
    {"process.parent.entity_id", Field::kParentGuid},
    {"process.parent.executable", Field::kParentExe},
    {"process.parent.command_line", Field::kParentCommand},
    {"container.id", Field::kContainerId},
    {"container.name", Field::kContainerName},
    {"container.image.name", Field::kContainerImage},
    {"orchestrator.namespace", Field::kPodNamespace},
    {"orchestrator.resource.id", Field::kPodUid},
    {"orchestrator.resource.name", Field::kPodName},
    {"network.transport", Field::kProtocol},
};

// Those that WriteEcsSubjects and WriteEcsEvent write themselves.
constexpr Field kEcsSpecialFields[] = {Field::kHostname, Field::kUid,  Field::kUser,
                                       Field::kFilePath, Field::kHost, Field::kPort,
                                       Field::kEventType};

// Each field's path under `picket`, or "" if ECS names it.
const std::vector<std::string>& OwnPaths() {
  static const auto& paths = *[] {
    auto* table = new std::vector<std::string>;  // Never freed: sink threads may outlive main.
    for (const FieldInfo& info : kFields) table->push_back(absl::StrCat("picket.", info.name));
    for (const EcsField& ecs : kEcsFields) (*table)[static_cast<size_t>(ecs.field)].clear();
    for (const Field field : kEcsSpecialFields) (*table)[static_cast<size_t>(field)].clear();
    return table;
  }();
  return paths;
}

// A dot in a key would start an object, and clash with a key that holds a value.
template <typename Value>
std::map<std::string, Value> WithoutDots(const std::map<std::string, Value>& map) {
  std::map<std::string, Value> safe;
  for (const auto& [key, value] : map) safe[absl::StrReplaceAll(key, {{".", "_"}})] = value;
  return safe;
}

// A finding's end, or a value's new status.
void WriteEcsChange(const Alert& record, Document& out) {
  const bool resolved = record.type == Alert::Type::kResolved;
  out.Text("event.kind", "event");
  out.At("event.category").Raw(R"(["intrusion_detection"])");
  out.At("event.type").Raw(R"(["info"])");
  out.Text("event.action",
           resolved ? "finding_resolved" : absl::StrCat("secret_", StatusName(record.status)));
  if (resolved) out.Text("event.end", picket::FormatTime(record.time));
}

void WriteEcsActivity(const Alert& alert, Document& out) {
  const bool health = alert.type == Alert::Type::kHealth;
  const EventKind& kind = Kind(alert.event->type());
  out.Text("event.kind", health ? "state" : alert.type == Alert::Type::kAlert ? "alert" : "event");
  JsonWriter& categories = out.At("event.category").BeginArray().String(kind.ecs_category);
  if (!health) categories.String("intrusion_detection");
  categories.EndArray();
  out.At("event.type").BeginArray().String(kind.ecs_type).EndArray();
  out.Text("event.action", health ? alert.health.kind : alert.event->Text(Field::kEventType));
  if (alert.event->Has(Field::kDenied)) {
    out.Text("event.outcome", alert.event->Flag(Field::kDenied) ? "failure" : "success");
  } else if (alert.event->Has(Field::kResult)) {
    const absl::string_view result = alert.event->Text(Field::kResult);
    out.Text("event.outcome", result == "connected" ? "success"
                              : result == "failed"  ? "failure"
                                                    : "unknown");
  }
}

void WriteEcsEvent(const Alert& alert, Document& out) {
  static constexpr int kSeverityByLevel[] = {1, 21, 47, 73, 99};  // Elastic Security's scale.
  out.Text("event.id", alert.id);
  (alert.is_change() ? WriteEcsChange : WriteEcsActivity)(alert, out);
  if (alert.finding) out.Text("event.start", picket::FormatTime(alert.finding->first_seen));
  out.Number("event.severity", kSeverityByLevel[static_cast<int>(alert.severity())]);
  out.Text("event.module", "picket");
  out.Text("event.dataset", absl::StrCat("picket.", TypeName(alert.type)));
}

void WriteEcsRule(const RuleInfo& rule, Document& out) {
  out.Texts("tags", rule.tags);
  out.Text("rule.id", rule.id);
  out.Text("rule.name", rule.Label());
  out.Text("rule.description", rule.description);
  out.Texts("rule.reference", rule.references);
  if (!rule.author.empty()) out.At("rule.author").BeginArray().String(rule.author).EndArray();

  const AttackTags attack = ReadAttackTags(rule.tags);
  if (attack.tactic_ids.empty() && attack.techniques.empty()) return;
  out.Text("threat.framework", "MITRE ATT&CK");
  out.Texts("threat.tactic.id", attack.tactic_ids);
  out.Texts("threat.tactic.name", attack.tactic_names);
  out.Texts("threat.technique.id", attack.techniques);
  out.Texts("threat.technique.subtechnique.id", attack.subtechniques);
}

void WriteEcsSubjects(const Event& event, Document& out) {
  out.Text("host.name", event.Text(Field::kHostname));
  out.Text("host.hostname", event.Text(Field::kHostname));
  for (const EcsField& ecs : kEcsFields) out.Copy(ecs.path, event, ecs.field);
  out.Text("user.id", event.Text(Field::kUid));
  out.Text("user.name", event.Text(Field::kUser));
  out.Text("file.path", event.Text(Field::kFilePath));
  out.Text("file.name", BaseName(event.Text(Field::kFilePath)));
  out.Text("destination.address", event.Text(Field::kHost));
  out.Text("destination.ip", IfAddress(event.Text(Field::kHost)));
  out.Copy("destination.port", event, Field::kPort);
  const bool query = event.type() == EventType::kDnsQuery;
  out.Text(query ? "dns.question.name" : "destination.domain", event.Text(Field::kDomain));
  out.Text("dns.question.type", event.Text(Field::kQueryType));
}

// One field for the fingerprints of every kind of record, so that a query can follow a value.
void WriteEcsFingerprints(const Alert& alert, Document& out) {
  std::vector<absl::string_view> fingerprints;
  for (const SecretDetail& secret : alert.secrets.empty() ? alert.rotate : alert.secrets) {
    if (!secret.fingerprint.empty()) fingerprints.emplace_back(secret.fingerprint);
  }
  out.Texts("related.hash", fingerprints);
}

void WriteEcsOwnFields(const Alert& alert, Document& out) {
  out.Text("picket.type", TypeName(alert.type));
  out.Text("picket.level", LevelName(alert.rule->level));
  out.Text("picket.finding_id", alert.finding_id);
  out.Number("picket.count", alert.count);
  out.At("picket.enforced").Bool(!alert.enforcement().empty());
  out.Text("picket.suppressed_by", alert.suppressed_by);
  out.Text("picket.rule.title", alert.rule->title);
  out.Text("picket.rule.action", alert.rule->action);
  out.Text("picket.rule.response", alert.rule->response);
  out.Texts("picket.rule.falsepositives", alert.rule->falsepositives);
  for (const FieldInfo& info : kFields) {
    const std::string& path = OwnPaths()[static_cast<size_t>(info.field)];
    if (!path.empty()) out.Copy(path, alert.event, info.field);
  }
  if (!alert.matches.empty()) WriteMatches(alert.matches, out.At("picket.matches"));
  if (!alert.rotate.empty()) WriteSecrets(alert.rotate, out.At("picket.rotate"));
  if (alert.finding) WriteFindingState(*alert.finding, out.At("picket.finding"));
  if (!alert.secrets.empty()) WriteSecretStatus(alert, out.At("picket.secret_status"));
  if (!alert.related.empty()) WriteEvents(alert.related, out.At("picket.related"));
  if (alert.type == Alert::Type::kHealth) {
    Health health = alert.health;
    health.counters = WithoutDots(health.counters);
    WriteHealth(health, out.At("picket.health"));
  }
}

}  // namespace

void WriteEcs(const Alert& alert, const Labels& labels, JsonWriter& json) {
  Document out(json);
  out.Text("@timestamp", picket::FormatTime(alert.time));
  out.Text("message", alert.message);
  out.Text("ecs.version", "9.4.0");
  out.Text("agent.type", "picket");
  out.Text("agent.version", PICKET_VERSION);
  if (!labels.empty()) WriteLabels(WithoutDots(labels), out.At("labels"));
  WriteEcsEvent(alert, out);
  WriteEcsRule(*alert.rule, out);
  WriteEcsSubjects(alert.event, out);
  WriteEcsFingerprints(alert, out);
  WriteEcsOwnFields(alert, out);
}

}  // namespace picket

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "format/attack.h"
#include "format/document.h"
#include "format/format.h"
#include "schema/event_json.h"

namespace picket {
namespace {

constexpr size_t kUuidLength = 36;

// The event fields that an evidence holds. The rest go under `unmapped`.
constexpr Field kOcsfEvidenceFields[] = {Field::kHostname,  Field::kCommand,      Field::kExe,
                                         Field::kCwd,       Field::kProgram,      Field::kUser,
                                         Field::kParentExe, Field::kParentCommand};

void WriteOcsfClass(const Alert& alert, Document& out) {
  static constexpr absl::string_view kSeverities[] = {"Informational", "Low", "Medium", "High",
                                                      "Critical"};
  const bool health = alert.type == Alert::Type::kHealth;
  const int class_uid = health ? 0 : 2004;
  static constexpr absl::string_view kActivities[] = {"", "Create", "Update", "Close"};
  const int activity_id = health                                 ? 99
                          : alert.type == Alert::Type::kResolved ? 3
                          : alert.is_update                      ? 2
                                                                 : 1;
  out.Number("category_uid", class_uid / 1000);
  out.Text("category_name", health ? "Uncategorized" : "Findings");
  out.Number("class_uid", class_uid);
  out.Text("class_name", health ? "Base Event" : "Detection Finding");
  out.Number("activity_id", activity_id);
  out.Text("activity_name", health ? alert.health.kind : kActivities[activity_id]);
  out.Number("type_uid", class_uid * 100 + activity_id);
  out.Number("severity_id", static_cast<int>(alert.severity()) + 1);
  out.Text("severity", kSeverities[static_cast<int>(alert.severity())]);
}

void WriteOcsfTags(const Labels& tags, JsonWriter& json) {
  json.BeginArray();
  for (const auto& [name, value] : tags) {
    json.BeginObject().Key("name").String(name).Key("value").String(value).EndObject();
  }
  json.EndArray();
}

void WriteOcsfSource(const Alert& alert, const Labels& labels, Document& out) {
  out.Text("metadata.version", "1.8.0");
  out.Text("metadata.uid", alert.id);
  out.At("metadata.profiles").Raw(R"(["host"])");
  if (!labels.empty()) WriteOcsfTags(labels, out.At("metadata.tags"));
  if (alert.event->Count(Field::kTruncated) > 0) out.At("metadata.is_truncated").Bool(true);
  out.Text("metadata.product.name", "picket");
  out.Text("metadata.product.vendor_name", "picket");
  out.Text("metadata.product.version", PICKET_VERSION);
  if (alert.event->Text(Field::kHostname).empty()) return;
  out.Number("device.type_id", 1);  // Server.
  out.Text("device.hostname", alert.event->Text(Field::kHostname));
}

// Tags don't say which tactic a technique serves, so each stands alone.
void WriteOcsfAttacks(const AttackTags& attack, JsonWriter& json) {
  json.BeginArray();
  for (size_t i = 0; i < attack.tactic_ids.size(); ++i) {
    Document entry(json);
    entry.Text("tactic.uid", attack.tactic_ids[i]);
    entry.Text("tactic.name", attack.tactic_names[i]);
  }
  for (const std::string& technique : attack.techniques) {
    const auto refines = [&](const std::string& id) { return absl::StartsWith(id, technique); };
    if (std::ranges::none_of(attack.subtechniques, refines)) {
      Document(json).Text("technique.uid", technique);
    }
  }
  for (const absl::string_view subtechnique : attack.subtechniques) {
    Document entry(json);
    entry.Text("technique.uid", subtechnique.substr(0, subtechnique.find('.')));
    entry.Text("sub_technique.uid", subtechnique);
  }
  json.EndArray();
}

void WriteOcsfFinding(const Alert& alert, Document& out) {
  const RuleInfo& rule = *alert.rule;
  const bool suppressed = alert.type == Alert::Type::kSuppressed;
  const bool resolved = alert.finding && !alert.finding->is_open();
  out.At("is_alert").Bool(alert.type == Alert::Type::kAlert);
  // An update leaves the status out, or it would undo what an analyst has set.
  if (resolved) {
    out.Number("status_id", 4);
    out.Text("status", "Resolved");
    out.Text("status_detail", ResolutionName(alert.finding->resolution));
  } else if (!alert.is_update) {
    out.Number("status_id", suppressed ? 3 : 1);
    out.Text("status", suppressed ? "Suppressed" : "New");
    out.Text("status_detail", alert.suppressed_by);
  }
  out.Number("count", std::min<int64_t>(alert.count, INT32_MAX));
  out.Text("remediation.desc", rule.response);
  out.At("finding_info.uid").String(alert.finding_id);
  if (alert.finding) {
    out.Number("finding_info.created_time", absl::ToUnixMillis(alert.finding->first_seen));
    out.Number("finding_info.first_seen_time", absl::ToUnixMillis(alert.finding->first_seen));
    out.Number("finding_info.last_seen_time", absl::ToUnixMillis(alert.finding->last_seen));
    if (alert.is_update) out.Number("finding_info.modified_time", absl::ToUnixMillis(alert.time));
  }
  out.Text("finding_info.title", rule.title);
  out.Text("finding_info.desc", rule.description);
  if (!rule.author.empty()) WriteOcsfTags({{"author", rule.author}}, out.At("finding_info.tags"));
  const AttackTags attack = ReadAttackTags(rule.tags);
  if (!attack.tactic_ids.empty() || !attack.techniques.empty()) {
    WriteOcsfAttacks(attack, out.At("finding_info.attacks"));
  }
  out.Number("finding_info.analytic.type_id", 1);  // Rule.
  out.Text("finding_info.analytic.uid", rule.id);
  out.Text("finding_info.analytic.name", rule.Label());
}

// A process must have a pid or a uid, which a replayed event may lack; 0 is no process's pid.
void WriteOcsfProcess(const Event& event, Document& out) {
  out.Number("process.pid", NumberIn(event, Field::kPid).value_or(0));
  out.Text("process.uid", event.Text(Field::kProcessGuid));
  out.Text("process.name", event.Text(Field::kProgram));
  out.Text("process.path", event.Text(Field::kExe));
  out.Text("process.cmd_line", event.Text(Field::kCommand));
  out.Text("process.working_directory", event.Text(Field::kCwd));
  out.Text("process.user.uid", event.Text(Field::kUid));
  out.Text("process.user.name", event.Text(Field::kUser));
  constexpr Field kOfParent[] = {Field::kParentPid, Field::kParentGuid, Field::kParentExe,
                                 Field::kParentCommand};
  if (std::ranges::none_of(kOfParent, [&](Field field) { return event.Has(field); })) return;
  out.Number("process.parent_process.pid", NumberIn(event, Field::kParentPid).value_or(0));
  out.Text("process.parent_process.uid", event.Text(Field::kParentGuid));
  out.Text("process.parent_process.path", event.Text(Field::kParentExe));
  out.Text("process.parent_process.cmd_line", event.Text(Field::kParentCommand));
}

void WriteOcsfContainer(const Event& event, Document& out) {
  out.Text("container.uid", event.Text(Field::kContainerId));
  out.Text("container.name", event.Text(Field::kContainerName));
  // OCSF asks for an image's uid, and its name is all that picket has.
  out.Text("container.image.uid", event.Text(Field::kContainerImage));
  out.Text("container.image.name", event.Text(Field::kContainerImage));
  // A static pod's uid is a hash, which is no UUID. It stays under `unmapped`.
  const absl::string_view pod = event.Text(Field::kPodUid);
  if (pod.size() == kUuidLength) out.Text("container.pod_uuid", pod);
  if (!event.Has(Field::kPodName)) return;
  JsonWriter& tags = out.At("container.tags").BeginArray();
  for (const Field field : {Field::kPodName, Field::kPodNamespace}) {
    tags.BeginObject().Key("name").String(Info(field).name);
    tags.Key("value").String(event.Text(field)).EndObject();
  }
  tags.EndArray();
}

void WriteOcsfEvidence(const Event& event, JsonWriter& json) {
  Document out(json);
  out.Text("uid", event.Text(Field::kEventId));
  out.Text("name", event.Text(Field::kEventType));
  WriteOcsfProcess(event, out);
  if (!event.Text(Field::kContainerId).empty()) WriteOcsfContainer(event, out);
  if (const absl::string_view path = event.Text(Field::kFilePath); !path.empty()) {
    out.At("file.name").String(BaseName(path));
    out.Text("file.path", path);
    out.Number("file.type_id", 0);  // Unknown.
  }
  const absl::string_view domain = event.Text(Field::kDomain);
  const bool query = event.type() == EventType::kDnsQuery;
  if (query && !domain.empty()) {
    out.Text("query.hostname", domain);
    out.Text("query.type", event.Text(Field::kQueryType));
  }
  if (const absl::string_view host = event.Text(Field::kHost); !host.empty()) {
    out.Text(IfAddress(host).empty() ? "dst_endpoint.name" : "dst_endpoint.ip", host);
    if (!query) out.Text("dst_endpoint.hostname", domain);
    out.Number("dst_endpoint.port", NumberIn(event, Field::kPort, UINT16_MAX));
    out.Number("connection_info.direction_id", 2);  // Outbound.
    out.Text("connection_info.protocol_name", event.Text(Field::kProtocol));
  }
}

void WriteOcsfSecrets(const std::vector<SecretDetail>& secrets, SecretStatus status,
                      JsonWriter& json) {
  json.BeginArray();
  for (const SecretDetail& secret : secrets) {
    Document out(json);
    out.Text("type", "secret");
    out.Number("role_id", 3);  // Affected.
    out.At("name").String(secret.name);
    out.Text("uid", secret.fingerprint);
    out.Text("data.provider", secret.provider);
    out.Text("data.key_id", secret.key_id);
    out.Text("data.status", StatusName(status));
  }
  json.EndArray();
}

void WriteOcsfUnmapped(const Alert& alert, Document& out) {
  out.Text("unmapped.rule.author", alert.rule->author);
  out.Texts("unmapped.rule.tags", alert.rule->tags);
  out.Text("unmapped.rule.action", alert.rule->action);
  out.Texts("unmapped.rule.falsepositives", alert.rule->falsepositives);
  out.Texts("unmapped.rule.references", alert.rule->references);
  if (alert.finding) WriteFindingState(*alert.finding, out.At("unmapped.finding"));
  out.At("unmapped.enforced").Bool(!alert.enforcement().empty());
  out.Text("unmapped.enforcement", alert.enforcement());
  if (!alert.matches.empty()) WriteMatches(alert.matches, out.At("unmapped.matches"));
  Event rest = alert.event;
  for (const Field field : kOcsfEvidenceFields) rest.Remove(field);
  rest.secret_details().clear();
  WriteEvent(rest, out.At("unmapped.event"));
}

}  // namespace

void WriteOcsf(const Alert& alert, const Labels& labels, JsonWriter& json) {
  Document out(json);
  WriteOcsfClass(alert, out);
  out.Number("time", absl::ToUnixMillis(alert.time));
  out.Text("message", alert.message);
  WriteOcsfSource(alert, labels, out);
  if (alert.type == Alert::Type::kHealth)
    return WriteHealth(alert.health, out.At("unmapped.health"));

  WriteOcsfFinding(alert, out);
  out.At("evidences").BeginArray();
  if (alert.related.empty()) WriteOcsfEvidence(alert.event, json);
  for (const Event& step : alert.related) WriteOcsfEvidence(step, json);
  json.EndArray();
  const std::vector<SecretDetail>& secrets = alert.secrets.empty() ? alert.rotate : alert.secrets;
  if (!secrets.empty()) WriteOcsfSecrets(secrets, alert.status, out.At("resources"));
  WriteOcsfUnmapped(alert, out);
}

}  // namespace picket

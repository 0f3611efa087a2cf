#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/table.h"
#include "base/text.h"
#include "base/units.h"
#include "format/event_text.h"
#include "format/format.h"
#include "schema/event_json.h"
#include "triage/listings.h"

namespace picket {
namespace {

constexpr size_t kLongestCell = 60;

std::string FindingJson(const Finding& finding, const std::vector<ValueStatus>& values) {
  std::string line;
  JsonWriter json(&line);
  json.BeginObject().Key("finding_id").String(finding.id).Key("rule").String(finding.rule->Label());
  json.Key("rule_id").String(finding.rule->id).Key("level").String(LevelName(finding.rule->level));
  WriteFindingMembers(finding.state, json);
  if (!finding.state.is_open())
    json.Key("resolved_at").String(picket::FormatTime(finding.resolved_at));
  json.Key("message").String(finding.message).Key("rotate").BeginArray();
  for (const auto& [secret, status] : values) {
    WriteSecretMembers(secret, json.BeginObject());
    json.Key("status").String(StatusName(status)).EndObject();
  }
  json.EndArray().Key("tool_runs").Strings(finding.runs);
  if (const Event* event = EventOf(finding)) WriteEvent(*event, json.Key("event"));
  json.EndObject();
  return line + "\n";
}

std::string WhereCell(const Finding& finding) {
  const Event* event = EventOf(finding);
  if (event == nullptr) return "-";
  const std::string container = ContainerLabel(*event);
  std::vector<absl::string_view> parts = {event->Text(Field::kAgent), UserOf(*event), container};
  std::erase(parts, "");
  return parts.empty() ? "-" : Shorten(absl::StrJoin(parts, "/"), kLongestCell);
}

std::string RotateCell(const std::vector<ValueStatus>& values) {
  std::set<std::string> names;
  for (const auto& [secret, status] : values) {
    if (status != SecretStatus::kRotated) names.insert(secret.name);
  }
  return names.empty() ? "-" : Shorten(absl::StrJoin(names, ", "), kLongestCell);
}

}  // namespace

SecretIndex::SecretIndex(const SavedFindings& saved) {
  for (const Exposure& value : saved.exposures)
    statuses_[{value.workload, value.secret.name, value.secret.fingerprint}] = value.status;
}

std::vector<ValueStatus> SecretIndex::WithStatus(const std::string& workload,
                                                 const std::vector<SecretDetail>& secrets) const {
  std::vector<ValueStatus> values;
  values.reserve(secrets.size());
  for (const SecretDetail& secret : secrets) {
    const auto known = statuses_.find({workload, secret.name, secret.fingerprint});
    values.push_back({secret, known == statuses_.end() ? SecretStatus::kExposed : known->second});
  }
  return values;
}

std::vector<ValueStatus> SecretIndex::ValuesOf(const Finding& finding) const {
  std::vector<SecretDetail> secrets;
  secrets.reserve(finding.values.size());
  for (const FindingValue& value : finding.values) secrets.push_back(value.secret);
  return WithStatus(finding.workload, secrets);
}

const Event* EventOf(const Finding& finding) {
  const auto& event = finding.subject != nullptr ? finding.subject : finding.latest;
  return event != nullptr ? event->operator->() : nullptr;
}

absl::string_view UserOf(const Event& event) {
  return event.Text(event.Has(Field::kUser) ? Field::kUser : Field::kUid);
}

std::vector<const Finding*> SortedFindings(const SavedFindings& saved, bool all) {
  std::vector<const Finding*> findings;
  for (const Finding& finding : saved.findings) {
    if (all || finding.state.is_open()) findings.push_back(&finding);
  }
  std::ranges::sort(findings, std::greater(), [](const Finding* f) {
    return std::tuple(f->state.is_open(), f->rule->level, f->state.last_seen, View(f->id));
  });
  return findings;
}

std::string ListFindings(const SavedFindings& saved, bool all, bool as_json) {
  const SecretIndex index(saved);
  const std::vector<const Finding*> findings = SortedFindings(saved, all);
  std::string text;
  std::vector<std::vector<std::string>> rows = {
      {"FINDING", "LEVEL", "STATE", "RULE", "WHERE", "COUNT", "LAST SEEN", "ROTATE"}};
  for (const Finding* finding : findings) {
    const std::vector<ValueStatus> values = index.ValuesOf(*finding);
    if (as_json) text += FindingJson(*finding, values);
    rows.push_back(
        {finding->id.substr(0, kShortIdDigits), std::string(LevelName(finding->rule->level)),
         std::string(finding->state.name()), Shorten(finding->rule->Label(), kLongestCell),
         WhereCell(*finding), absl::StrCat(finding->state.count),
         FormatSecond(finding->state.last_seen), RotateCell(values)});
  }
  if (as_json) return text;
  text = findings.empty() ? "No finding is open.\n" : Table(rows);
  if (const size_t hidden = saved.findings.size() - findings.size())
    absl::StrAppend(&text, hidden, " resolved; --all lists ", hidden == 1 ? "it" : "them",
                    " too.\n");
  return findings.empty() ? text : text + "`picket show FINDING` tells what happened.\n";
}

}  // namespace picket

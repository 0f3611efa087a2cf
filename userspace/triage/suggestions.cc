#include "triage/suggestions.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/json_writer.h"
#include "base/pod_name.h"
#include "base/text.h"

namespace picket {
namespace {

// Who acts. A filter that names these silences no other user, container or program.
constexpr Field kActorFields[] = {Field::kAgent, Field::kUid, Field::kContainerId, Field::kExe,
                                  Field::kProgram};

// In YAML's double quotes, with all but plain ASCII escaped, so that it is safe in a terminal too.
std::string YamlText(absl::string_view text) {
  std::string quoted = "\"";
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    uint32_t point = lead < 0x80 ? lead : lead & (0x7F >> std::countl_one(lead));
    for (; lead >= 0x80 && i < text.size() && (text[i] & 0xC0) == 0x80; ++i)
      point = point << 6 | (text[i] & 0x3F);
    if (point < ' ' || point > '~') {
      absl::StrAppendFormat(&quoted, "\\U%08x", point);
      continue;
    }
    if (point == '"' || point == '\\') quoted += '\\';
    quoted += static_cast<char>(point);
  }
  return quoted + '"';
}

// Matches the text, and what it was before it was masked or cut.
std::string SigmaPattern(const Event& event, Field field) {
  absl::string_view text = event.Text(field);
  const bool is_cut = std::ranges::count(event.List(Field::kTruncated), Info(field).name) > 0;
  if (is_cut) absl::ConsumeSuffix(&text, "...");
  std::string pattern =
      absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[REDACTED]", "*"}});
  if (field == Field::kPodName) pattern = PodNamePattern(pattern);
  if (field == Field::kProgram) pattern = WithoutTemporaryNames(pattern);
  return is_cut ? pattern + "*" : pattern;
}

std::string About(const Finding& finding) {
  return absl::StrCat("finding ", finding.id.substr(0, kShortIdDigits), ", ",
                      Printable(finding.rule->Label()));
}

std::string AcceptEntry(const Finding& finding, absl::CivilDay expires) {
  std::set<std::string> names;
  for (const FindingValue& value : finding.values) names.insert(YamlText(value.secret.name));
  if (finding.is_of_withheld()) {
    const Event& tool = *finding.subject;
    for (const Field field : {Field::kSecrets, Field::kWithheldSecrets}) {
      for (const absl::string_view name : tool.List(field)) names.insert(YamlText(name));
    }
  }
  const Event& event = *finding.subject;
  std::string place;
  for (const Field field : {Field::kPodNamespace, Field::kContainerName}) {
    if (event.Has(field))
      absl::StrAppend(&place, ", ", Info(field).name, ": ", YamlText(SigmaPattern(event, field)));
  }
  return absl::StrCat("  - {agent: ", YamlText(event.Text(Field::kAgent)), place, ", secrets: [",
                      absl::StrJoin(names, ", "), "], expires: ", absl::FormatCivilTime(expires),
                      "}\n");
}

// It names what the rule folds by, but for a tool run's id, which is new each time, and for lists,
// where one known item would hide the others.
std::string FilterDocument(const Finding& finding, absl::CivilDay expires) {
  const Event& event = *finding.subject;
  std::set<Field> fields(finding.fold_fields.begin(), finding.fold_fields.end());
  fields.insert(std::begin(kActorFields), std::end(kActorFields));
  // A pod's container has a new id at each restart.
  if (event.Has(Field::kPodName)) {
    fields.erase(Field::kContainerId);
    fields.insert({Field::kPodNamespace, Field::kPodName, Field::kContainerName});
  }
  std::string selection;
  for (const Field field : fields) {
    if (event.Count(field) != 1 || Info(field).type == FieldType::kList ||
        field == Field::kToolCallId)
      continue;
    absl::StrAppend(&selection, "    ", Info(field).name, ": ",
                    YamlText(SigmaPattern(event, field)), "\n");
  }
  if (selection.empty()) return "";
  return absl::StrCat(
      finding.values.empty() ? ""
                             : "# It holds for every secret, not only those of this finding.\n",
      "title: ", YamlText("Known: " + About(finding)), "\ndescription: ", YamlText(finding.message),
      "\nexpires: ", absl::FormatCivilTime(expires), "\nfilter:\n  rules: [",
      YamlText(finding.step_rule_id), "]\n  known:\n", selection, "  condition: not known\n");
}

bool TakesAccept(const Finding& finding) {
  return finding.acceptable && (!finding.values.empty() || finding.is_of_withheld()) &&
         (*finding.subject)->Has(Field::kAgent);
}

}  // namespace

std::string Suggestions(const std::vector<const Finding*>& findings, absl::CivilDay expires,
                        bool as_json) {
  std::map<std::string, std::string> accept;  // Each entry, with the comments above it.
  std::string filters;
  std::string lines;
  for (const Finding* finding : findings) {
    if (finding->is_legacy()) continue;
    const bool accepts = TakesAccept(*finding);
    const std::string yaml =
        accepts ? AcceptEntry(*finding, expires) : FilterDocument(*finding, expires);
    if (yaml.empty()) continue;
    if (accepts) absl::StrAppend(&accept[yaml], "  # ", About(*finding), "\n");
    if (!accepts) absl::StrAppend(&filters, "---\n", yaml);
    JsonWriter json(&lines);
    json.BeginObject()
        .Key("finding_id")
        .String(finding->id)
        .Key("kind")
        .String(accepts ? "accept" : "filter");
    json.Key("yaml").String(accepts ? "accept:\n" + yaml : yaml).EndObject();
    lines += '\n';
  }
  if (as_json) return lines;
  if (lines.empty()) return "# There is nothing to suggest.\n";
  std::string text = "# Review each: it silences a real attack that looks the same.\n";
  if (!accept.empty()) text += "# For the configuration:\naccept:\n";
  for (const auto& [entry, comments] : accept) absl::StrAppend(&text, comments, entry);
  if (!filters.empty()) absl::StrAppend(&text, "# For a file among `rules`:\n", filters);
  return text;
}

}  // namespace picket

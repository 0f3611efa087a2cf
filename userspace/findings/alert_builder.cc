#include "findings/alert_builder.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/hash.h"
#include "base/text.h"
#include "findings/identity.h"
#include "schema/event_json.h"
#include "signature/evaluate.h"

namespace picket {
namespace {

constexpr size_t kMostMatches = 32;
constexpr size_t kLongestExcerpt = 256;
constexpr size_t kScriptContext = 80;

// In a script, some of the line around the match comes too.
std::string Excerpt(const Hit& hit, Field field) {
  if (field != Field::kScript) return Shorten(hit.part, kLongestExcerpt);
  size_t start = hit.part.data() - hit.text.data();
  size_t end = start + hit.part.size();
  const auto inside_character = [&](size_t at) { return (hit.text[at] & 0xC0) == 0x80; };
  for (size_t n = 0; start > 0 && hit.text[start - 1] != '\n'; --start) {
    if (++n > kScriptContext && !inside_character(start)) break;
  }
  for (size_t n = 0; end < hit.text.size() && hit.text[end] != '\n'; ++end) {
    if (++n > kScriptContext && !inside_character(end)) break;
  }
  return Shorten(absl::StripAsciiWhitespace(hit.text.substr(start, end - start)), kLongestExcerpt);
}

void AddMatches(const Rule& rule, const Event& raw, const Event& redacted, Alert& alert) {
  for (const auto& [selection, tests] : DecidingSelections(rule.detection, raw)) {
    for (const FieldTest& test : *tests) {
      const std::optional<Field> field = test.field.On(raw.type());
      if (!field || field == Field::kEventType) continue;
      const auto add = [&, name = selection->name](std::string text) {
        if (alert.matches.size() == kMostMatches) return;
        alert.matches.push_back({name, std::string(Info(*field).name), std::move(text)});
      };
      std::vector<Hit> hits;
      if (!Holds(test, redacted, &hits)) add("(inside masked text)");
      for (const Hit& hit : hits) add(Excerpt(hit, *field));
    }
  }
}

void AddSecrets(const Rule& rule, const Event& event, std::vector<SecretDetail>& rotate) {
  if (!rule.rotate || event.is_attempt() || rule.TellsOfWithheld(event)) return;
  absl::flat_hash_map<absl::string_view, std::vector<const SecretDetail*>> details;
  for (const SecretDetail& secret : event.secret_details()) details[secret.name].push_back(&secret);
  absl::flat_hash_set<absl::string_view> named;  // An environment may have one name many times.
  for (const Field field : *rule.rotate) {
    for (const absl::string_view name : event.List(field)) {
      if (!named.insert(name).second) continue;
      if (details[name].empty()) rotate.push_back({std::string(name)});
      for (const SecretDetail* secret : details[name]) rotate.push_back(*secret);
    }
  }
}

// A correlation's placeholders take the latest of its events that has the field.
std::string Message(const std::vector<MessagePart>& parts, const Alert& alert) {
  if (parts.empty()) return Printable(alert.rule->title);
  std::string message;
  for (const MessagePart& part : parts) {
    message += part.text;
    if (!part.field) continue;
    const Event* source = alert.event.operator->();
    for (const Event& event : alert.related) {
      if (event.Count(*part.field) > 0) source = &event;
    }
    const std::string value = absl::StrJoin(source->List(*part.field), ", ");
    message += source->Has(*part.field) ? Shorten(value, kLongestExcerpt) : "(unknown)";
  }
  return Printable(message);
}

const Wording& WordingOf(const Rule& rule, const Event& event) {
  static const Wording usual;
  if (rule.TellsOfWithheld(event)) return *rule.withheld;
  return rule.attempt && event.is_attempt() ? *rule.attempt : usual;
}

// Fills in all that follows from the alert's events.
Alert Complete(const AlertFacts& facts, uint64_t serial, Alert alert) {
  const Rule& rule = *facts.rule;
  const bool suppressed = !facts.suppressed_by.empty();
  alert.type = suppressed ? Alert::Type::kSuppressed : Alert::Type::kAlert;
  alert.time = facts.time;
  alert.count = facts.count;
  alert.suppressed_by = facts.suppressed_by;
  alert.is_update = facts.cause == Cause::kRepeats || facts.cause == Cause::kRepeatsAtStop ||
                    facts.cause == Cause::kNewValues;
  const Wording& wording = WordingOf(rule, alert.event);
  Level level = wording.level.value_or(rule.info.level);
  if (EnforcementOf(rule, alert.event).empty()) alert.event.Remove(Field::kEnforcement);
  if (alert.is_update && facts.cause != Cause::kRepeats) level = Level::kInformational;
  alert.rule = AtLevel({facts.rule, &rule.info}, level);
  for (const Field repeating : {Field::kScript, Field::kCode}) {
    alert.event.Remove(repeating);
    for (RedactedEvent& event : alert.related) event.Remove(repeating);
  }
  DropRepeatedSecrets(alert.rotate);
  alert.message = Message(wording.message.empty() ? rule.message : wording.message, alert);
  if (facts.cause == Cause::kNewValues) alert.message += " (with new values)";

  // Events with no id may be equal, and only their place tells them apart.
  std::string identity = absl::StrCat(rule.info.id, "\n", static_cast<int>(facts.cause), "\n",
                                      alert.event->Has(Field::kEventId) ? 0 : serial, "\n");
  JsonWriter json(&identity);
  WriteEvent(alert.event, json);
  for (const Event& event : alert.related) WriteEvent(event, json);
  alert.id = Sha256Hex(identity).substr(0, kIdDigits);
  alert.finding_id = facts.finding_id.empty() ? alert.id : facts.finding_id;
  return alert;
}

}  // namespace

Alert BuildAlert(const AlertFacts& facts, CurrentEvent& event) {
  Alert alert{.event = event.Redacted()};
  AddMatches(*facts.rule, event.raw(), alert.event, alert);
  AddSecrets(*facts.rule, alert.event, alert.rotate);
  return Complete(facts, event.serial(), std::move(alert));
}

Alert BuildAlert(const AlertFacts& facts, const Evidence& evidence) {
  Alert alert{.event = evidence.back().kept->event};
  for (const auto& [rule, kept] : evidence) {
    if (facts.rule->kind == Rule::Kind::kCorrelation) alert.related.push_back(kept->event);
    if (rule->kind == Rule::Kind::kDetection) AddMatches(*rule, kept->event, kept->event, alert);
  }
  alert.rotate = SecretsToRotate(*facts.rule, evidence);
  return Complete(facts, evidence.back().kept->serial, std::move(alert));
}

std::vector<SecretDetail> SecretsToRotate(const Rule& rule, const Event& event) {
  std::vector<SecretDetail> rotate;
  AddSecrets(rule, event, rotate);
  return rotate;
}

std::vector<SecretDetail> SecretsToRotate(const Rule& rule, const Evidence& evidence) {
  std::vector<SecretDetail> rotate;
  if (evidence.back().kept->event->is_attempt()) return rotate;
  for (const auto& [member, kept] : evidence)
    AddSecrets(rule.rotate ? rule : *member, kept->event, rotate);
  return rotate;
}

void DropRepeatedSecrets(std::vector<SecretDetail>& secrets) {
  absl::flat_hash_set<std::pair<std::string, std::string>> seen;
  for (const SecretDetail& secret : secrets) {
    if (!secret.fingerprint.empty()) seen.emplace(secret.name, "");
  }
  std::erase_if(secrets,
                [&](const SecretDetail& s) { return !seen.emplace(s.name, s.fingerprint).second; });
}

std::shared_ptr<const RuleInfo> AtLevel(std::shared_ptr<const RuleInfo> rule, Level level) {
  if (level >= rule->level) return rule;
  auto calm = std::make_shared<RuleInfo>(*rule);
  calm->level = level;
  return calm;
}

}  // namespace picket

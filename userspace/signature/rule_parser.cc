#include "signature/rule_parser.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"
#include "signature/mapping.h"

namespace picket {
namespace {

constexpr absl::string_view kHostActions[] = {"report", "block", "allow"};
constexpr absl::string_view kProxyActions[] = {"execute",    "scan",       "redact",
                                               "blockmodel", "allowmodel", "replacemodel",
                                               "redirect",   "inject",     "replace"};

// Sigma's keys, ours, and those of Netzilo's that resemble them.
constexpr absl::string_view kRuleKeys[] = {
    "title",       "id",          "name",     "related",        "taxonomy",       "status",
    "description", "license",     "author",   "references",     "date",           "modified",
    "logsource",   "detection",   "fields",   "falsepositives", "level",          "tags",
    "scope",       "correlation", "generate", "filter",         "action",         "fold",
    "response",    "message",     "rotate",   "acceptable",     "building_block", "tests",
    "replace",     "reason",      "script",   "model",          "models",         "attempt",
    "expires",     "standing",    "withheld"};

bool IsOneOf(absl::string_view word, absl::Span<const absl::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Sigma allows keys of one's own, so a slip of the pen can only be warned of.
void WarnOfMisspeltKeys(const yaml::Node& document, Rule& rule) {
  for (const yaml::Node& key : document.keys) {
    if (IsOneOf(key.text, kRuleKeys)) continue;
    const std::string mend = DidYouMean(key.text, {std::begin(kRuleKeys), std::end(kRuleKeys)});
    if (!mend.empty()) rule.Warn(key.line, absl::StrCat("`", key.text, "` is ignored", mend));
  }
}

void ReadProse(yaml::Settings& document, absl::string_view key, std::string* target) {
  for (const yaml::Node& item : document.List(key)) {
    absl::StrAppend(target, target->empty() ? "" : ", ", absl::StripAsciiWhitespace(item.text));
  }
}

void ReadInfo(yaml::Settings& document, RuleInfo& info) {
  document.Text("title", &info.title);
  document.Text("id", &info.id);
  document.Text("name", &info.name);
  if (info.title.empty()) info.title = info.name;
  if (info.title.empty()) document.Require("title");
  absl::StripAsciiWhitespace(&info.title);
  ReadProse(document, "author", &info.author);
  ReadProse(document, "description", &info.description);
  ReadProse(document, "response", &info.response);
  document.Texts("tags", &info.tags);
  for (const yaml::Node& item : document.List("references")) {
    if (item.is_scalar()) info.references.push_back(item.text);
  }
  // Prose with a colon in it reads as a map, which is no reason to refuse a rule.
  for (const yaml::Node& item : document.List("falsepositives")) {
    if (item.is_scalar()) info.falsepositives.push_back(item.text);
    for (size_t i = 0; i < item.keys.size(); ++i) {
      info.falsepositives.push_back(item.keys[i].text + ": " + item.items[i].text);
    }
  }
  info.level = ReadLevel(document).value_or(info.level);
}

void ReadAction(yaml::Settings& document, Rule& rule) {
  const yaml::Node* action = document.Get("action");
  if (action == nullptr) {
    if (rule.source.agents_only && rule.info.level >= Level::kHigh) rule.info.action = "block";
    return;
  }
  rule.info.action = absl::AsciiStrToLower(action->text);
  if (IsOneOf(rule.info.action, kProxyActions)) {
    rule.Demote(RuleState::kInactive,
                absl::StrCat("`action: ", rule.info.action, "` needs Netzilo's proxy"));
  } else if (!IsOneOf(rule.info.action, kHostActions)) {
    document.Check(action->Error("unknown action `", Shorten(action->text, 100),
                                 "`; use report, block or allow"));
  }
  if (rule.allows()) rule.alerts = false;
}

// Braces around anything but a name are plain text.
absl::StatusOr<std::vector<MessagePart>> ParseMessage(absl::string_view text) {
  const auto in_name = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  std::vector<MessagePart> parts(1);
  while (!text.empty()) {
    const size_t end =
        text[0] == '{' ? std::find_if_not(text.begin() + 1, text.end(), in_name) - text.begin() : 0;
    if (end > 1 && text.substr(end, 1) == "}") {
      ASSIGN_OR_RETURN(parts.back().field, ParsePlainField(text.substr(1, end - 1)));
      parts.emplace_back();
      text.remove_prefix(end + 1);
    } else {
      parts.back().text += text[0] == '\n' ? ' ' : text[0];
      text.remove_prefix(1);
    }
  }
  return parts;
}

std::vector<MessagePart> ReadMessage(yaml::Settings& owner) {
  const yaml::Node* text = owner.Get("message");
  if (text == nullptr) return {};
  auto message = ParseMessage(absl::StripAsciiWhitespace(text->text));
  if (!text->is_scalar()) message = Invalid("`message` takes one text; put it in quotes");
  if (message.ok()) return *std::move(message);
  owner.Check(text->Error(message.status().message()));
  return {};
}

std::optional<Wording> ReadWording(yaml::Settings& document, absl::string_view key) {
  const yaml::Node* map = document.Get(key);
  if (map == nullptr) return std::nullopt;
  if (!map->is_map()) document.Check(map->Error("`", key, "` takes {level: low, message: TEXT}"));
  yaml::Settings settings(*map);
  Wording wording{ReadLevel(settings), ReadMessage(settings)};
  document.Check(settings.Finish());
  return wording;
}

void ReadReporting(yaml::Settings& document, Rule& rule) {
  Override change;
  ReadFold(document, &change);
  ApplyFold(change, &rule.fold);
  rule.message = ReadMessage(document);
  rule.attempt = ReadWording(document, "attempt");
  rule.withheld = ReadWording(document, "withheld");
  if (document.Get("rotate") != nullptr) rule.rotate = ReadFields(document, "rotate");
  document.Flag("acceptable", &rule.acceptable);
  document.Flag("standing", &rule.standing);
  bool building_block = false;
  document.Flag("building_block", &building_block);
  if (building_block) rule.alerts = false;
}

// `mapping` is the one that is on for the rule, or null.
absl::Status ReadDetection(const yaml::Node& map, const Tuning& tuning, const Mapping* mapping,
                           Rule& rule) {
  EventTypes file_calls = 0;
  if (mapping != nullptr && !mapping->is_log()) {
    file_calls = rule.kind == Rule::Kind::kFilter ? kOnFile : mapping->EventsFor(rule.info);
  }
  absl::StatusOr<Detection> detection =
      ParseDetection(map, {.tuning = tuning,
                           .foreign = rule.state == RuleState::kInactive,
                           .filter_document = rule.kind == Rule::Kind::kFilter,
                           .allows = rule.allows(),
                           .mapping = mapping,
                           .file_calls = file_calls});
  if (absl::IsUnimplemented(detection.status())) {
    rule.Demote(RuleState::kInactive, detection.status().message());
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(rule.detection, std::move(detection));
  if (rule.state != RuleState::kActive) return absl::OkStatus();
  if (rule.kind == Rule::Kind::kDetection) DemoteIfInapplicable(rule);
  if (rule.kind == Rule::Kind::kFilter) DemoteFilterIfInapplicable(rule);
  if (rule.state != RuleState::kInactive) WarnOfWeakSelections(rule);
  return absl::OkStatus();
}

absl::Status ReadFilter(const yaml::Node& map, const Tuning& tuning, const Mapping* mapping,
                        Rule& rule) {
  yaml::Settings settings(map);
  settings.Require("rules");
  const yaml::Node* rules = settings.Get("rules");
  if (rules != nullptr && !IsOneOf(absl::AsciiStrToLower(rules->text), {"any", "all"})) {
    for (const yaml::Node& name : settings.List("rules")) rule.references.push_back({name});
  }
  RETURN_IF_ERROR(settings.status());
  return ReadDetection(map, tuning, mapping, rule);
}

absl::Status ReadLogSource(yaml::Settings& document, Rule& rule) {
  const yaml::Node* map = document.Get("logsource");
  if (map == nullptr) {
    if (rule.kind == Rule::Kind::kDetection) document.Require("logsource");
    return document.status();
  }
  ASSIGN_OR_RETURN(rule.source, ParseLogSource(*map));
  return absl::OkStatus();
}

// A filter that gives at most our product is for whatever rules it names.
bool IsBroadFilter(const Rule& rule) {
  return rule.kind == Rule::Kind::kFilter && rule.source.category.empty() &&
         rule.source.service.empty() && IsOneOf(rule.source.product, {"", "linux", "ai_agent"});
}

// The mapping that is for the rule, whether or not it is on; or null.
const Mapping* MappingOf(const yaml::Node& document, const Rule& rule) {
  const Mapping* mapping = IsBroadFilter(rule) ? nullptr : MappingFor(rule.source);
  if (mapping == nullptr || mapping->is_log()) return mapping;
  // A dialect shares its log source with rules that are plain Sigma.
  const yaml::Node* taxonomy = document.Find("taxonomy");
  const bool is_sigma = absl::StartsWith(rule.file, "builtin/rules/") ||
                        (taxonomy != nullptr && absl::EqualsIgnoreCase(taxonomy->text, "sigma"));
  return is_sigma ? nullptr : mapping;
}

void SettleLogSource(const Mapping* mapping, Rule& rule) {
  LogSource& source = rule.source;
  if (mapping != nullptr && mapping->is_log()) {
    source.types = mapping->EventsFor(rule.info);
    if (source.types == 0) source.missing = mapping->exceptions.at(rule.info.id).reason;
  }
  if (source.types == 0 && !IsBroadFilter(rule)) rule.Demote(RuleState::kInactive, source.missing);
}

// Reads it as if `mappings` were the ones that are on.
absl::Status ReadRule(const yaml::Node& node, const Tuning& tuning,
                      absl::Span<const std::string> mappings, Rule& rule) {
  yaml::Settings document(node);
  const yaml::Node* detection = document.Get("detection");
  const yaml::Node* correlation = document.Get("correlation");
  const yaml::Node* filter = detection == nullptr ? document.Get("filter") : nullptr;
  if (filter != nullptr) rule.kind = Rule::Kind::kFilter;
  if (correlation != nullptr) rule.kind = Rule::Kind::kCorrelation;
  ReadInfo(document, rule.info);
  if (correlation == nullptr) RETURN_IF_ERROR(ReadLogSource(document, rule));
  const Mapping* mapping = MappingOf(node, rule);
  if (mapping != nullptr && std::ranges::count(mappings, mapping->name) == 0) mapping = nullptr;
  if (correlation == nullptr) SettleLogSource(mapping, rule);
  if (const yaml::Node* date = filter != nullptr ? document.Get("expires") : nullptr) {
    rule.until = ReadExpiry(*date, document);
    rule.until_line = date->line;
  }
  ReadAction(document, rule);
  ReadReporting(document, rule);
  ReadTests(document, rule);
  document.Flag("generate", &rule.correlation.generate);
  RETURN_IF_ERROR(document.status());

  if (correlation != nullptr && detection != nullptr) {
    return correlation->Error("`detection` and `correlation` need a document each; add `---`");
  }
  if (correlation != nullptr) return ParseCorrelation(*correlation, tuning, rule);
  if (filter != nullptr) return ReadFilter(*filter, tuning, mapping, rule);
  if (detection != nullptr) return ReadDetection(*detection, tuning, mapping, rule);
  // Netzilo's scripted rules need none.
  if (rule.state == RuleState::kInactive) return absl::OkStatus();
  return node.Error("`detection` is missing; add it, with selections and a `condition`");
}

Rule ReadWithMappings(const yaml::Node& document, const Tuning& tuning,
                      absl::Span<const std::string> mappings) {
  Rule rule{.file = *document.file, .line = document.line};
  const absl::Status status =
      document.is_map() ? ReadRule(document, tuning, mappings, rule)
                        : document.Error("rules can't be in a list; put `---` between them");
  if (!status.ok()) rule.Demote(RuleState::kError, status.message());
  return rule;
}

// Says what the mapping for the rule, which is off, would change.
void TellOfMapping(const yaml::Node& document, const Tuning& tuning, const Mapping& mapping,
                   Rule& rule) {
  if (rule.state == RuleState::kError) return;
  if (mapping.plain_text && rule.state != RuleState::kInactive) WarnOfWildcards(mapping, rule);
  if (rule.state == RuleState::kActive) return;
  const RuleState mapped = ReadWithMappings(document, tuning, {mapping.name}).state;
  if (mapped >= rule.state) return;
  absl::StrAppend(&rule.reason, "; `--mapping ", mapping.name, "` makes it ", StateName(mapped));
}

}  // namespace

absl::string_view StateName(RuleState state) {
  constexpr absl::string_view kNames[] = {"active", "partial", "inactive", "error"};
  return kNames[static_cast<int>(state)];
}

bool LooksLikeRule(const yaml::Node& document) {
  if (document.is_list()) return std::ranges::any_of(document.items, LooksLikeRule);
  return std::ranges::any_of(document.keys, [](const yaml::Node& key) {
    return IsOneOf(key.text, {"title", "logsource", "detection", "correlation", "filter"});
  });
}

Rule ParseRule(const yaml::Node& document, const Tuning& tuning) {
  Rule rule = ReadWithMappings(document, tuning, tuning.mappings);
  const Mapping* mapping = MappingOf(document, rule);
  if (mapping != nullptr && std::ranges::count(tuning.mappings, mapping->name) == 0) {
    TellOfMapping(document, tuning, *mapping, rule);
  }
  WarnOfMisspeltKeys(document, rule);
  return rule;
}

}  // namespace picket

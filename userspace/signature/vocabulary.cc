#include "signature/vocabulary.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/edit_distance.h"
#include "base/text.h"

namespace picket {
namespace {

// Sigma has these, and picket no events for them.
constexpr absl::string_view kUnseenCategories[] = {"file_change"};

constexpr absl::string_view kProxyCategories[] = {
    "periodic",      "tool_response", "tool_output",     "llm_request",     "llm_response",
    "llm_reasoning", "llm_tool_call", "llm_tool_result", "http_request",    "skill_acquired",
    "file_upload",   "file_download", "do_automation",   "external_message"};

using FieldAlias = std::pair<absl::string_view, Field>;
constexpr FieldAlias kAliases[] = {
    {"Image", Field::kExe},
    {"CommandLine", Field::kCommand},
    {"process.command_line", Field::kCommand},
    {"ParentImage", Field::kParentExe},
    {"ParentCommandLine", Field::kParentCommand},
    {"User", Field::kUser},
    {"CurrentDirectory", Field::kCwd},
    {"LogonId", Field::kSessionId},
    {"ProcessId", Field::kPid},
    {"ProcessGuid", Field::kProcessGuid},
    {"ParentProcessId", Field::kParentPid},
    {"ParentProcessGuid", Field::kParentGuid},
    {"Computer", Field::kHostname},
    {"ComputerName", Field::kHostname},
    {"UtcTime", Field::kTime},
    {"TargetFilename", Field::kFilePath},
    {"FileName", Field::kFilePath},
    {"SourceFilename", Field::kFilePath},
    {"SourceImage", Field::kExe},
    {"SourceCommandLine", Field::kCommand},
    {"SourceUser", Field::kUser},
    {"SourceProcessId", Field::kPid},
    {"SourceProcessGUID", Field::kProcessGuid},
    {"TargetImage", Field::kTargetExe},
    {"TargetProcessId", Field::kTargetPid},
    {"QueryName", Field::kDomain},
    {"query", Field::kDomain},
    {"record_type", Field::kQueryType},
    {"DestinationHostname", Field::kDomain},
    {"DestinationIp", Field::kHost},
    {"DestinationPort", Field::kPort},
    {"Protocol", Field::kProtocol},
};

// Real fields of other sensors and of Netzilo's proxy, which only look like slips for ours.
constexpr absl::string_view kForeignFields[] = {
    "EventID", "EventId", "EventType", "ContainerId", "ContainerID", "ParentUser", "SourceIp",
    "auid",    "comm",    "egid",      "euid",        "gid",         "mode",       "model",
    "path",    "ppid",    "source",    "suid",        "tid"};

constexpr size_t kProcessNameBytes = 15;

constexpr std::pair<absl::string_view, FieldName::Kind> kSpecialFields[] = {
    {"content", FieldName::Kind::kContent},
    {"file_path", FieldName::Kind::kFilePath},
    {"TargetFilename", FieldName::Kind::kTargetFile},
    {"tool", FieldName::Kind::kTool},
    {"tool_name", FieldName::Kind::kTool},
    {"Initiated", FieldName::Kind::kAlwaysTrue}};

// What each category sees where no product is given.
std::map<absl::string_view, LogSource> Categories() {
  std::map<absl::string_view, LogSource> categories;
  for (const absl::string_view name : kUnseenCategories) categories[name] = {};
  for (const EventKind& kind : kEventKinds) {
    const auto add = [&](absl::string_view name, bool netzilo) {
      if (!name.empty()) categories[name] = {categories[name].types | Bit(kind.type), netzilo};
    };
    for (const absl::string_view name : absl::StrSplit(kind.netzilo_categories, ' '))
      add(name, true);
    for (const absl::string_view name : {"agent_events", "all"}) add(name, true);
    if (kind.type != EventType::kOther) add(kind.name, true);
    // Last, so that a name which is Sigma's too keeps Sigma's meaning: every process.
    for (const absl::string_view name : absl::StrSplit(kind.sigma_categories, ' '))
      add(name, false);
  }
  categories["dns"] = categories["dns_query"];  // Sigma's name for a resolver's log.
  return categories;
}

std::string WhyMissing(const std::string& category) {
  if (category.empty()) return "its logsource names no category, so it needs a general system log";
  if (std::ranges::find(kProxyCategories, category) != std::end(kProxyCategories)) {
    return absl::StrCat("category `", category, "` needs Netzilo's proxy");
  }
  std::vector<absl::string_view> known;
  for (const auto& [name, source] : Categories()) known.push_back(name);
  const bool real = std::ranges::find(known, category) != known.end();
  return absl::StrCat("picket has no events of category `", Shorten(category, 100), "`",
                      real ? "" : DidYouMean(category, known));
}

std::vector<absl::string_view> KnownFieldNames() {
  std::vector<absl::string_view> known;
  for (const FieldInfo& info : kFields) known.push_back(info.name);
  for (const FieldAlias& alias : kAliases) known.push_back(alias.first);
  for (const auto& special : kSpecialFields) known.push_back(special.first);
  return known;
}

// A name that resembles one of these was another sensor's before they came, and such a rule loaded.
constexpr std::optional<Field> kLaterFields[] = {
    Field::kContainerName,   Field::kContainerImage, Field::kPodName,
    Field::kPodNamespace,    Field::kEnforcement,    Field::kWouldEnforce,
    Field::kWithheldSecrets, Field::kWouldWithhold,  Field::kProtectionFailure};

bool IsNearMiss(absl::string_view name) {
  constexpr size_t kLongestName = 100;
  if (name.size() > kLongestName || std::ranges::count(kForeignFields, name) > 0) return false;
  return std::ranges::any_of(KnownFieldNames(), [&](absl::string_view known) {
    if (std::ranges::count(kLaterFields, FindField(known)) > 0) return false;
    const size_t distance = EditDistance(name, known);
    // Two letters that changed places count as two edits.
    return distance <= 1 ||
           (distance == 2 && (name.size() > 5 || std::ranges::is_permutation(name, known)));
  });
}

absl::Status UnknownField(absl::string_view name) {
  const std::string mend = DidYouMean(name, KnownFieldNames());
  return Invalid("unknown field `", Shorten(name, 100), "`",
                 mend.empty() ? "; `picket fields` lists them" : mend);
}

LogSource EventsOfSource(const std::string& product, const std::string& category,
                         const std::string& service) {
  if (!product.empty() && product != "linux" && product != "ai_agent") {
    return LogSource{.missing = absl::StrCat("it is for the product `", Shorten(product, 100), "`",
                                             DidYouMean(product, {"linux", "ai_agent"}))};
  }
  if (!service.empty() && category.empty()) {
    return LogSource{.missing = absl::StrCat("it needs the log of ", Shorten(service, 100))};
  }
  LogSource source = Categories()[product == "ai_agent" && category.empty() ? "all" : category];
  if (source.types == 0) return LogSource{.missing = WhyMissing(category)};
  if (!product.empty()) source.agents_only = product == "ai_agent";
  return source;
}

}  // namespace

absl::StatusOr<LogSource> ParseLogSource(const yaml::Node& map) {
  yaml::Settings settings(map);
  const auto read = [&](absl::string_view key) {
    std::string text;
    settings.Text(key, &text);
    return absl::AsciiStrToLower(text);
  };
  const std::string product = read("product");
  const std::string category = read("category");
  const std::string service = read("service");
  RETURN_IF_ERROR(settings.status());
  // Other keys are allowed, but with no category one of them is likely a slip.
  for (const yaml::Node& key : map.keys) {
    const std::string mend = DidYouMean(key.text, {"category"});
    if (map.Find("category") == nullptr && !mend.empty()) {
      return key.Error("unknown key `", key.text, "`", mend);
    }
  }

  LogSource source = EventsOfSource(product, category, service);
  source.product = product;
  source.category = category;
  source.service = service;
  return source;
}

bool LogSource::Includes(const LogSource& rule) const {
  const std::string implied = rule.agents_only ? "ai_agent" : "linux";
  if (!product.empty() && product != (rule.product.empty() ? implied : rule.product)) return false;
  if (!service.empty() && service != rule.service) return false;
  // One of our categories may hold another, as file_op holds file_read.
  return category.empty() || category == rule.category ||
         (rule.types != 0 && (rule.types & ~types) == 0 && agents_only == rule.agents_only);
}

std::optional<Field> FieldName::On(EventType type) const {
  switch (kind) {
    case Kind::kPlain:
    case Kind::kImage:
      return field;
    case Kind::kMapped:
      return mapped->by_type[static_cast<size_t>(type)].field;
    case Kind::kArgument:
      return type == EventType::kExecuteProcess ? std::optional(Field::kArgv) : std::nullopt;
    case Kind::kProcessName:
      return type == EventType::kExecuteProcess ? std::optional(Field::kExeCalled) : std::nullopt;
    case Kind::kTool:
      return type == EventType::kToolCall ? std::optional(Field::kInterpreter) : std::nullopt;
    case Kind::kContent:
      return picket::Kind(type).content;
    case Kind::kFilePath:
      return type == EventType::kExecuteProcess ? Field::kExe : Field::kFilePath;
    case Kind::kTargetFile:
      return (Bit(type) & kOnNewPath) != 0 ? Field::kNewPath : Field::kFilePath;
    default:
      return std::nullopt;
  }
}

bool FieldName::IsDerived(EventType type) const {
  return kind > Kind::kMapped || (kind == Kind::kMapped && !On(type));
}

std::vector<absl::string_view> FieldName::Derive(const Event& event) const {
  if (kind == Kind::kMapped) {
    const auto& constants = mapped->by_type[static_cast<size_t>(event.type())].constants;
    return {constants.begin(), constants.end()};
  }
  const std::optional<Field> from = On(event.type());
  if (!from || argument >= event.Count(*from)) return {};
  const absl::string_view text = event.At(*from, argument);
  if (kind == Kind::kProcessName) return {BaseName(text).substr(0, kProcessNameBytes)};
  if (kind == Kind::kArgument) return {text};
  // Only the sensor's own word names a tool: a program could call itself anything.
  if (text == "shell") return {"bash"};
  return {};
}

absl::StatusOr<FieldName> ParseFieldName(absl::string_view name) {
  for (const auto& [special, kind] : kSpecialFields) {
    if (name == special) return FieldName{kind};
  }
  const absl::StatusOr<Field> field = ParsePlainField(name);
  if (!field.ok() && IsNearMiss(name)) return field.status();
  if (!field.ok()) return FieldName{};
  const bool is_image =
      name != Info(*field).name && (*field == Field::kExe || *field == Field::kParentExe);
  return FieldName{is_image ? FieldName::Kind::kImage : FieldName::Kind::kPlain, *field};
}

absl::StatusOr<Field> ParsePlainField(absl::string_view name) {
  if (const std::optional<Field> field = FindField(name)) return *field;
  const auto* alias = std::ranges::find(kAliases, name, &FieldAlias::first);
  if (alias != std::end(kAliases)) return alias->second;
  if (name == "content")
    return Invalid("`content` is for selections; name `command` or `file_path`");
  if (name == "tool" || name == "tool_name")
    return Invalid("`", name, "` is for selections, and follows from `interpreter`; name that");
  return UnknownField(name);
}

std::vector<Field> ReadFields(yaml::Settings& settings, absl::string_view key) {
  std::vector<Field> fields;
  for (const yaml::Node& name : settings.List(key)) {
    const absl::StatusOr<Field> field = ParsePlainField(name.text);
    if (field.ok()) fields.push_back(*field);
    if (!field.ok()) settings.Check(name.Error(field.status().message()));
  }
  return fields;
}

std::vector<absl::string_view> AliasesOf(Field field) {
  std::vector<absl::string_view> names;
  for (const auto& [name, meant] : kAliases) {
    if (meant == field) names.push_back(name);
  }
  return names;
}

}  // namespace picket

#include "signature/vocabulary.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace picket {
namespace {

struct Category {
  absl::string_view name;
  EventTypes types;
  bool netzilo;
};

constexpr EventTypes kEveryEvent = kOnAll | Bit(EventType::kOther);

constexpr Category kCategories[] = {
    {"process_creation", Bit(EventType::kExecuteProcess), false},
    {"file_event", Bit(EventType::kFileCreate), false},
    {"file_access", Bit(EventType::kFileRead), false},
    {"network_connection", kOnConnect, false},
    {"agent_events", kEveryEvent, true},
    {"all", kEveryEvent, true},
    {"execute_process", Bit(EventType::kExecuteProcess), true},
    {"tool_call", Bit(EventType::kToolCall), true},
    {"tool_input", Bit(EventType::kToolCall), true},
    {"tool_request", Bit(EventType::kToolCall), true},
    {"file_read", Bit(EventType::kFileRead), true},
    {"file_write", Bit(EventType::kFileWrite), true},
    {"file_create", Bit(EventType::kFileCreate), true},
    {"file_op", kOnFile, true},
    {"connects", kOnConnect, true},
    {"file_change", 0, false},
    {"file_delete", 0, false},
    {"file_rename", 0, false},
};

constexpr absl::string_view kProxyCategories[] = {
    "periodic",      "tool_response", "tool_output",     "llm_request",     "llm_response",
    "llm_reasoning", "llm_tool_call", "llm_tool_result", "http_request",    "skill_acquired",
    "file_upload",   "file_download", "do_automation",   "external_message"};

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
    {"DestinationIp", Field::kHost},
    {"DestinationPort", Field::kPort},
    {"Protocol", Field::kProtocol},
};

// Real fields of Sigma's taxonomy and of Netzilo's proxy, which a host sensor never has.
constexpr absl::string_view kForeignFields[] = {"Company",
                                                "CreationUtcTime",
                                                "Description",
                                                "DestinationHostname",
                                                "DestinationIsIpv6",
                                                "DestinationPortName",
                                                "FileVersion",
                                                "Hashes",
                                                "IntegrityLevel",
                                                "LogonGuid",
                                                "OriginalFileName",
                                                "ParentUser",
                                                "Product",
                                                "SourceHostname",
                                                "SourceIp",
                                                "SourceIsIpv6",
                                                "SourcePort",
                                                "SourcePortName",
                                                "TerminalSessionId",
                                                "md5",
                                                "sha1",
                                                "sha256",
                                                "message.content",
                                                "method",
                                                "model",
                                                "path",
                                                "provider",
                                                "response",
                                                "server",
                                                "source",
                                                "system_prompt",
                                                "tool",
                                                "tool_name",
                                                "url.full"};

constexpr std::pair<absl::string_view, FieldName::Kind> kSpecialFields[] = {
    {"content", FieldName::Kind::kContent},
    {"file_path", FieldName::Kind::kFilePath},
    {"Initiated", FieldName::Kind::kAlwaysTrue}};

std::string WhyMissing(const std::string& category) {
  if (category.empty()) return "its logsource names no category, so it needs a general system log";
  if (std::ranges::find(kProxyCategories, category) != std::end(kProxyCategories)) {
    return absl::StrCat("category `", category, "` needs Netzilo's proxy");
  }
  std::vector<absl::string_view> known;
  for (const Category& entry : kCategories) known.push_back(entry.name);
  const bool real = std::ranges::find(known, category) != known.end();
  return absl::StrCat("picket has no events of category `", Shorten(category, 100), "`",
                      real ? "" : DidYouMean(category, known));
}

absl::Status UnknownField(absl::string_view name) {
  std::vector<absl::string_view> known;
  for (const FieldInfo& info : kFields) known.push_back(info.name);
  for (const FieldAlias& alias : kAliases) known.push_back(alias.name);
  for (const auto& special : kSpecialFields) known.push_back(special.first);
  const std::string mend = DidYouMean(name, known);
  return Invalid("unknown field `", Shorten(name, 100), "`",
                 mend.empty() ? "; `picket fields` lists them" : mend);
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

  if (!product.empty() && product != "linux" && product != "ai_agent") {
    return LogSource{.missing = absl::StrCat("it is for the product `", Shorten(product, 100), "`",
                                             DidYouMean(product, {"linux", "ai_agent"}))};
  }
  if (!service.empty() && category.empty()) {
    return LogSource{.missing = absl::StrCat("it needs the log of ", Shorten(service, 100))};
  }
  if (product == "ai_agent" && category.empty()) return LogSource{kEveryEvent, true};
  const auto* found = std::ranges::find(kCategories, absl::string_view(category), &Category::name);
  if (found == std::end(kCategories) || found->types == 0) {
    return LogSource{.missing = WhyMissing(category)};
  }
  return LogSource{found->types, product.empty() ? found->netzilo : product == "ai_agent"};
}

std::optional<Field> FieldName::On(EventType type) const {
  switch (kind) {
    case Kind::kPlain:
      return field;
    case Kind::kContent:
      if ((Bit(type) & kOnExec) != 0) return Field::kCommand;
      if ((Bit(type) & kOnFile) != 0) return Field::kFilePath;
      return std::nullopt;
    case Kind::kFilePath:
      return type == EventType::kExecuteProcess ? Field::kExe : Field::kFilePath;
    default:
      return std::nullopt;
  }
}

absl::StatusOr<FieldName> ParseFieldName(absl::string_view name) {
  for (const auto& [special, kind] : kSpecialFields) {
    if (name == special) return FieldName{kind};
  }
  if (std::ranges::find(kForeignFields, name) != std::end(kForeignFields)) return FieldName{};
  ASSIGN_OR_RETURN(const Field field, ParsePlainField(name));
  return FieldName{FieldName::Kind::kPlain, field};
}

absl::StatusOr<Field> ParsePlainField(absl::string_view name) {
  if (const std::optional<Field> field = FindField(name)) return *field;
  const auto* alias = std::ranges::find(kAliases, name, &FieldAlias::name);
  if (alias != std::end(kAliases)) return alias->field;
  if (name == "content")
    return Invalid("`content` is for selections; name `command` or `file_path`");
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

absl::Span<const FieldAlias> FieldAliases() { return kAliases; }

}  // namespace picket

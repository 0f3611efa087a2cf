#include "secrets/redactor.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "secrets/decoding.h"
#include "secrets/host_names.h"
#include "secrets/value_shape.h"

namespace picket {
namespace {

// Fields that the sensor makes up itself. Every other text field is redacted, so a new one is safe
// by default. A process could otherwise blank these by holding, say, "tool_call" as a secret.
constexpr Field kSensorFields[] = {Field::kEventId,
                                   Field::kEventType,
                                   Field::kTime,
                                   Field::kHostname,
                                   Field::kProcessGuid,
                                   Field::kParentGuid,
                                   Field::kAgentGuid,
                                   Field::kToolCallId,
                                   Field::kTruncated,
                                   Field::kAgent,
                                   Field::kAgentRole,
                                   Field::kAgentTraits,
                                   Field::kTargetAgent,
                                   Field::kScriptStatus,
                                   Field::kScriptSha256,
                                   Field::kTargetRelation,
                                   Field::kExeStatus,
                                   Field::kAgentAdvisories,
                                   Field::kHost,
                                   Field::kInterpreter,
                                   Field::kAgentAdvice,
                                   Field::kResult,
                                   Field::kScriptSteps,
                                   Field::kContainerId,
                                   Field::kMethod,
                                   Field::kQueryType,
                                   Field::kRunsDownload,
                                   Field::kWorkloadId,
                                   Field::kEnforcement,
                                   Field::kWouldEnforce,
                                   Field::kProtectionFailure};

// Lists of variables' names, which say what to rotate. Only a name that no person would give is
// redacted, since a process can put a secret's value in that place.
constexpr Field kNameFields[] = {
    Field::kEnvNames,         Field::kSecrets,         Field::kReferencedSecrets,
    Field::kSecretsInCommand, Field::kFileSecrets,     Field::kTargetSecrets,
    Field::kEndpointSecrets,  Field::kSecretsInDomain, Field::kSentSecrets,
    Field::kWithheldSecrets,  Field::kWouldWithhold};

constexpr absl::string_view kWordBreaks("\0 \t\n", 4);
constexpr size_t kLongestWord = 8192;
constexpr size_t kMostKnownTexts = 4096;
constexpr size_t kMostKnownSpans = 65536;

// By field, since every event asks for each of its own.
template <size_t kSize>
constexpr std::array<bool, kFieldCount> TableOf(const Field (&fields)[kSize]) {
  std::array<bool, kFieldCount> is_listed{};
  for (const Field field : fields) is_listed[static_cast<size_t>(field)] = true;
  return is_listed;
}

bool MayHoldSecret(const FieldInfo& info) {
  static constexpr auto kIsSensorField = TableOf(kSensorFields);
  return (info.type == FieldType::kText || info.type == FieldType::kList) &&
         !kIsSensorField[static_cast<size_t>(info.field)];
}

bool HoldsNames(Field field) {
  static constexpr auto kIsNameField = TableOf(kNameFields);
  return kIsNameField[static_cast<size_t>(field)];
}

// Sorts the spans, joins those that touch, and widens each to whole UTF-8 characters.
void Normalize(absl::string_view text, std::vector<Span>& spans) {
  const auto continues = [&](size_t i) {
    return i > 0 && i < text.size() && (text[i] & 0xC0) == 0x80;
  };
  if (!std::ranges::is_sorted(spans, {}, &Span::start)) std::ranges::sort(spans, {}, &Span::start);
  std::vector<Span> joined;
  for (Span span : spans) {
    while (continues(span.start)) --span.start;
    while (continues(span.end)) ++span.end;
    if (!joined.empty() && span.start <= joined.back().end) {
      joined.back().end = std::max(joined.back().end, span.end);
    } else {
      joined.push_back(span);
    }
  }
  spans = std::move(joined);
}

// The part `window` of `text`, with the normalized `spans` masked.
std::string Masked(absl::string_view text, Span window, const std::vector<Span>& spans) {
  std::string out;
  size_t at = window.start;
  for (auto span = std::ranges::upper_bound(spans, at, {}, &Span::end);
       span != spans.end() && span->start < window.end; ++span) {
    absl::StrAppend(&out, text.substr(at, std::max(span->start, at) - at), Redactor::kMask);
    at = std::min(span->end, window.end);
  }
  absl::StrAppend(&out, text.substr(at, window.end - at));
  return out;
}

std::vector<Span> Joined(absl::string_view text, std::vector<Span> spans,
                         const std::vector<Span>& more) {
  spans.insert(spans.end(), more.begin(), more.end());
  Normalize(text, spans);
  return spans;
}

}  // namespace

const Redactor::Masks& Redactor::Scan(absl::string_view text) const {
  if (std::exchange(known_at_additions_, vault_.additions()) != vault_.additions()) known_.clear();
  const size_t hash = absl::HashOf(text);
  if (const auto found = known_.find(hash); found != known_.end()) return found->second;
  if (known_.size() >= kMostKnownTexts || known_spans_ > kMostKnownSpans) known_.clear();
  if (known_.empty()) known_spans_ = 0;

  // The readings are made once for both searches; `is_held` keeps their spans apart.
  std::vector<Span> spans;
  std::vector<bool> is_held;
  const auto search_held = [&](absl::string_view reading, std::vector<Span>* found) {
    vault_.FindInReading(reading, found);
    is_held.resize(found->size(), true);
  };
  const auto search = [&](absl::string_view reading, std::vector<Span>* found) {
    search_held(reading, found);
    catalogue_->FindInReading(reading, found);
    is_held.resize(found->size(), false);
  };
  SearchReadings(text, search, &spans);
  SearchHostNames(text, search_held, search, &spans);
  Masks& masks = known_[hash];
  for (size_t i = 0; i < spans.size(); ++i)
    (is_held[i] ? masks.held : masks.credentials).push_back(spans[i]);
  Normalize(text, masks.held);
  Normalize(text, masks.credentials);
  known_spans_ += spans.size();
  return masks;
}

std::string Redactor::Redact(absl::string_view text) const {
  const Masks& masks = Scan(text);
  return Masked(text, {0, text.size()}, Joined(text, masks.credentials, masks.held));
}

std::string Redactor::RedactName(absl::string_view name) const {
  return IsPlainName(name) ? std::string(name) : Redact(name);
}

// In `--password=a b` as one argument the value is "a b", which the joined command can't show.
std::vector<Span> Redactor::CredentialsInArguments(
    absl::string_view command, const std::vector<absl::string_view>& argv) const {
  std::vector<Span> spans = Scan(command).credentials;
  if (argv.empty()) return spans;
  size_t index = 0;
  size_t start = 0;
  std::optional<size_t> first_word;  // The size of that of argv[index].
  bool is_code = false;
  for (Span& span : spans) {
    while (index + 1 < argv.size() && span.start > start + argv[index].size()) {
      start += argv[index++].size() + 1;
      first_word.reset();
    }
    const size_t end = start + argv[index].size();
    if (span.end >= end || command[span.end] == '@') continue;
    if (!first_word) {
      first_word = argv[index].find_first_of(" \t\n'\"");
      is_code = index > 0 && catalogue_->IsCode(argv[index - 1], argv[index]);
    }
    if (span.start - start <= *first_word && !is_code) span.end = end;
  }
  Normalize(command, spans);
  return spans;
}

void Redactor::RedactArguments(const Event& event, Event* redacted) const {
  const std::vector<absl::string_view> argv = event.List(Field::kArgv);
  const std::string command = absl::StrJoin(argv, " ");
  std::vector<Span> spans = CredentialsInArguments(command, argv);
  spans = Joined(command, std::move(spans), Scan(command).held);
  std::vector<std::string> masked;
  size_t start = 0;
  for (const absl::string_view argument : argv) {
    masked.push_back(argument.empty() ? ""
                                      : Masked(command, {start, start + argument.size()}, spans));
    start += argument.size() + 1;
  }
  redacted->SetList(Field::kArgv, masked);
  if (event.Count(Field::kCommand) == 1 && event.Text(Field::kCommand) == command) {
    redacted->Set(Field::kCommand, absl::StrJoin(masked, " "));
  }
}

bool Redactor::IsClean(const Event& event) const {
  for (const FieldInfo& info : kFields) {
    if (event.Count(info.field) == 0 || !MayHoldSecret(info)) continue;
    if (info.field == Field::kArgv) {
      if (!IsClean(absl::StrJoin(event.List(Field::kArgv), " "))) return false;
      continue;
    }
    const bool holds_names = HoldsNames(info.field);
    bool is_clean = true;
    event.ForEachText(info.field, [&](absl::string_view text) {
      is_clean = is_clean && ((holds_names && IsPlainName(text)) || IsClean(text));
    });
    if (!is_clean) return false;
  }
  return std::ranges::all_of(event.secret_details(), [&](const SecretDetail& secret) {
    return IsPlainName(secret.name) || IsClean(secret.name);
  });
}

RedactedEvent Redactor::Redact(const Event& event) const {
  if (IsClean(event)) return RedactedEvent::AssumeRedacted(event);
  Event redacted;
  if (event.Has(Field::kArgv)) RedactArguments(event, &redacted);
  for (const FieldInfo& info : kFields) {
    if (!event.Has(info.field) || redacted.Has(info.field)) continue;
    const bool may_hold_secret = MayHoldSecret(info);
    redacted.SetEmptyList(info.field);
    for (size_t i = 0; i < event.Count(info.field); ++i) {
      const absl::string_view text = event.At(info.field, i);
      if (!may_hold_secret) {
        redacted.Append(info.field, text);
      } else {
        redacted.Append(info.field, HoldsNames(info.field) ? RedactName(text) : Redact(text));
      }
    }
  }
  redacted.secret_details() = event.secret_details();
  for (SecretDetail& secret : redacted.secret_details()) secret.name = RedactName(secret.name);
  return RedactedEvent::AssumeRedacted(std::move(redacted));
}

std::vector<Hold> Redactor::HoldSecretsIn(absl::string_view command,
                                          const std::vector<absl::string_view>& argv) {
  if (IsClean(command)) return {};
  std::vector<Hold> holds;
  std::vector<Span> spans = CredentialsInArguments(command, argv);
  std::erase_if(spans, [&](Span span) { return !catalogue_->IsWorthHolding(span.In(command)); });
  // The text of a held value is kept as well as the value, since it may be a part or an encoding.
  if (!Scan(command).held.empty()) vault_.Find(command, &spans, &holds);
  for (const Span& span : spans) vault_.Keep(span.In(command), &holds);
  std::ranges::sort(holds);
  holds.erase(std::unique(holds.begin(), holds.end()), holds.end());
  holds.shrink_to_fit();
  return holds;
}

absl::string_view WithoutLastWord(absl::string_view text) {
  const size_t word = text.find_last_of(kWordBreaks) + 1;
  return text.size() - word <= kLongestWord ? text.substr(0, word) : text;
}

absl::string_view WithoutFirstWord(absl::string_view text) {
  const size_t end = text.find_first_of(kWordBreaks);
  return end <= kLongestWord ? text.substr(end) : text;
}

}  // namespace picket

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/units.h"
#include "format/event_text.h"
#include "format/format.h"

namespace picket {
namespace {

constexpr size_t kLabelColumns = 10;
constexpr size_t kValueColumns = 88;
constexpr size_t kLongestAgentAdvice = 8 * kValueColumns;
constexpr size_t kMostMatches = 3;
constexpr size_t kMostSteps = 10;
constexpr size_t kLongestChain = 8;

std::string Chain(const Event& event) {
  std::vector<absl::string_view> links;
  if (event.Count(Field::kToolChain) > 0) {
    links = event.List(Field::kToolChain);
    if (event.Has(Field::kAgent)) links.insert(links.begin(), event.Text(Field::kAgent));
  } else {
    links = event.List(Field::kAncestorPrograms);
    std::ranges::reverse(links);
    if (event.Has(Field::kProgram)) links.push_back(event.Text(Field::kProgram));
  }
  if (links.size() > kLongestChain) {
    *(links.erase(links.begin() + 3, links.end() - 4) - 1) = "...";
  }
  return absl::StrJoin(links, " > ",
                       [](std::string* out, absl::string_view link) { *out += Brief(link, 40); });
}

std::string Whereabouts(const Event& event, bool with_agent) {
  std::vector<std::string> parts;
  const auto add = [&](absl::string_view label, Field field, size_t length) {
    if (event.Has(field)) parts.push_back(absl::StrCat(label, Brief(event.Text(field), length)));
  };
  if (with_agent) add("agent ", Field::kAgent, 40);
  add("pid ", Field::kPid, 20);
  add("user ", Field::kUser, 40);
  add("container ", Field::kContainerId, 15);
  return parts.empty() ? "" : absl::StrCat("(", absl::StrJoin(parts, ", "), ")");
}

absl::string_view TargetLabel(const Event& event) {
  if (event.type() == EventType::kProcessAccess) return "memory of";
  if (event.type() == EventType::kDnsQuery) return "query";
  return event.Has(Field::kFilePath) ? "file" : "address";
}

// As many whole sentences as fit in a few lines.
std::string Advice(absl::string_view response) {
  constexpr size_t kLongestAdvice = 3 * kValueColumns;
  const std::string text =
      absl::StrJoin(absl::StrSplit(response, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()), " ");
  const size_t stop = text.size() <= kLongestAdvice ? text.npos : text.rfind(". ", kLongestAdvice);
  return stop == text.npos ? Brief(text, kLongestAdvice) : Printable(text.substr(0, stop + 1));
}

class TextBlock {
 public:
  TextBlock(const Alert& alert, const Painter& paint) : alert_(alert), paint_(paint) {}

  std::string Build() && {
    AddHeading();
    if (alert_.is_change()) {
      Row("agent", absl::StripAsciiWhitespace(
                       absl::StrCat(Brief(alert_.event->Text(Field::kAgent)), "  ",
                                    Whereabouts(alert_.event, /*with_agent=*/false))));
      Row("more", Printable(alert_.more));
      return text_ + '\n';
    }
    AddEvent();
    AddMatches();
    AddSteps();
    Row("filter", Brief(alert_.suppressed_by));
    if (alert_.type == Alert::Type::kAlert) {
      AddProtection();
      AddSecrets();
      WrappedRow("respond", absl::StrSplit(Advice(alert_.rule->response), ' '));
      if (!alert_.rotate.empty()) {
        const std::string advice =
            Brief(alert_.event->Text(Field::kAgentAdvice), kLongestAgentAdvice);
        WrappedRow("prevent", absl::StrSplit(advice, ' '));
      }
      AddProfile();
      if (!alert_.rule->references.empty())
        Row("reference", Brief(alert_.rule->references.front()));
      Row("more", Printable(alert_.more));
    }
    text_ += '\n';
    return std::move(text_);
  }

 private:
  void AddHeading() {
    const RuleInfo& rule = *alert_.rule;
    const std::string level =
        alert_.type == Alert::Type::kSuppressed ? paint_(Colour::kDim, "SUPPRESSED")
        : alert_.type == Alert::Type::kResolved ? paint_(Colour::kGreen, "RESOLVED")
        : alert_.type == Alert::Type::kSecret
            ? paint_(Colour::kCyan, absl::AsciiStrToUpper(StatusName(alert_.status)))
            : paint_(LevelColour(rule.level), absl::AsciiStrToUpper(LevelName(rule.level)));
    const std::string time = FormatSecond(alert_.time);
    absl::StrAppend(&text_, level, "  ", paint_(Colour::kDim, time), "  ",
                    paint_(Colour::kBold, Brief(rule.Label())));
    if (alert_.count > 1) absl::StrAppend(&text_, "  ", alert_.count, " times");
    if (!rule.author.empty()) text_ += paint_(Colour::kDim, "  by " + Brief(rule.author));
    absl::StrAppend(&text_, "\n  ", Brief(alert_.message, 4 * kValueColumns), "\n");
  }

  void AddEvent() {
    const Event& event = alert_.event;
    Row("chain", absl::StripAsciiWhitespace(absl::StrCat(
                     Chain(event), "  ", Whereabouts(event, event.Count(Field::kToolChain) == 0))));
    if (event.Has(Field::kContainerName) || event.Has(Field::kPodName))
      Row(event.Has(Field::kPodName) ? "pod" : "container", Brief(ContainerLabel(event)));
    Row("image", Brief(event.Text(Field::kContainerImage)));
    Row("session", Brief(event.Text(Field::kAgentSession)));
    const absl::string_view tool_command = event.Text(Field::kToolCommand);
    if (tool_command != OwnCommand(event)) Row("tool run", Brief(tool_command));
    Row("command", Brief(OwnCommand(event)));
    Row(TargetLabel(event), Target(event));
  }

  // Only excerpts of free text that the block doesn't show already.
  void AddMatches() {
    size_t shown = 0;
    for (const Match& match : alert_.matches) {
      if (shown == kMostMatches) return;
      const std::optional<Field> field = FindField(match.field);
      if (field.has_value() && field != Field::kCommand && field != Field::kArgv &&
          field != Field::kToolCommand && field != Field::kCode && field != Field::kScript &&
          field != Field::kParentCommand && field != Field::kFilePath) {
        continue;
      }
      const std::string excerpt = Brief(match.text);
      if (absl::StrContains(text_, excerpt)) continue;
      Row(shown++ == 0 ? "match" : "", absl::StrCat(Brief(match.field), ": ", excerpt));
    }
  }

  void AddSteps() {
    const size_t steps = alert_.related.size();
    for (size_t i = 0; i < std::min(steps, kMostSteps); ++i) {
      const Event& step = alert_.related[i];
      const std::string target = Target(step);
      Row(absl::StrCat("step ", i + 1),
          target.empty() ? Brief(OwnCommand(step))
                         : absl::StrCat(Brief(step.Text(Field::kProgram), 40), ": ", target));
    }
    if (steps > kMostSteps) Row("", absl::StrCat("and ", steps - kMostSteps, " more"));
  }

  void AddProtection() {
    const Event& event = alert_.event;
    const auto names = [&](Field field) { return Brief(absl::StrJoin(event.List(field), ", ")); };
    if (alert_.enforcement() == kWithheld) {
      Row("enforced", "withheld " + names(Field::kWithheldSecrets));
    } else {
      Row("enforced", Brief(alert_.enforcement()));
    }
    if (event.Has(Field::kProtectionFailure))
      Row("enforced", "no; it failed open: " + names(Field::kProtectionFailure));
    if (event.Count(Field::kWouldWithhold) > 0)
      Row("dry run", "would withhold " + names(Field::kWouldWithhold));
    if (event.Has(Field::kWouldEnforce)) Row("dry run", "would be " + names(Field::kWouldEnforce));
  }

  void AddSecrets() {
    std::vector<std::string> names;
    for (const SecretDetail& secret : alert_.rotate) {
      if (!names.empty()) names.back() += ',';
      names.push_back(Brief(secret.name));
      if (!secret.provider.empty())
        absl::StrAppend(&names.back(), " (", Brief(secret.provider), ")");
    }
    WrappedRow("rotate", names);
  }

  // Whole and line by line, because it is for pasting.
  void AddProfile() {
    absl::string_view label = "profile";
    for (const absl::string_view line :
         absl::StrSplit(alert_.event->Text(Field::kSuggestedProfile), '\n')) {
      Row(std::exchange(label, ""), Printable(line));
    }
  }

  void WrappedRow(absl::string_view label, const std::vector<std::string>& words) {
    for (const std::string& line : Wrap(words, kValueColumns)) Row(std::exchange(label, ""), line);
  }

  void Row(absl::string_view label, absl::string_view value) {
    if (value.empty()) return;
    absl::StrAppend(&text_, "  ", paint_(label == "rotate" ? Colour::kYellow : Colour::kDim, label),
                    std::string(kLabelColumns - label.size(), ' '), value, "\n");
  }

  const Alert& alert_;
  const Painter& paint_;
  std::string text_;
};

}  // namespace

std::string AlertText(const Alert& alert, const Painter& paint) {
  if (alert.type == Alert::Type::kHealth && alert.rule->level < Level::kMedium) return "";
  return TextBlock(alert, paint).Build();
}

}  // namespace picket

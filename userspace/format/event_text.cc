#include "format/event_text.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace picket {

// Shortens first too, so that a megabyte of argument isn't escaped only to be cut.
std::string Brief(absl::string_view text, size_t limit) {
  return Shorten(Printable(Shorten(text, limit)), limit);
}

Colour LevelColour(Level level) {
  static constexpr Colour kColours[] = {Colour::kDim, Colour::kCyan, Colour::kYellow, Colour::kRed,
                                        Colour::kOnRed};
  return kColours[static_cast<int>(level)];
}

std::string Target(const Event& event) {
  const auto brief = [&](Field field) { return Brief(event.Text(field)); };
  const absl::string_view refused = event.Flag(Field::kDenied) ? " (refused)" : "";
  switch (event.type()) {
    case EventType::kFileDelete:
      return absl::StrCat(brief(Field::kFilePath), " deleted", refused);
    case EventType::kFileRename:
      return absl::StrCat(brief(Field::kFilePath), " renamed to ", brief(Field::kNewPath), refused);
    case EventType::kFileLink:
      return absl::StrCat(brief(Field::kFilePath), " linked as ", brief(Field::kNewPath), refused);
    case EventType::kProcessAccess:
      return absl::StrCat(brief(Field::kTargetExe), event.Has(Field::kTargetExe) ? " " : "", "pid ",
                          brief(Field::kTargetPid), " by ", brief(Field::kMethod), refused);
    case EventType::kDnsQuery:
      return absl::StrCat(brief(Field::kDomain), " ", brief(Field::kQueryType));
    default:
      break;
  }
  if (event.Has(Field::kFilePath)) return absl::StrCat(brief(Field::kFilePath), refused);
  if (!event.Has(Field::kHost)) return "";
  return absl::StrCat(brief(Field::kDomain), event.Has(Field::kDomain) ? " at " : "",
                      brief(Field::kHost), " port ", brief(Field::kPort),
                      event.is_attempt() ? " (failed)" : "");
}

absl::string_view OwnCommand(const Event& event) {
  const absl::string_view tool_command = event.Text(Field::kToolCommand);
  return event.Flag(Field::kToolEntry) && !tool_command.empty() ? tool_command
                                                                : event.Text(Field::kCommand);
}

std::string ContainerLabel(const Event& event) {
  constexpr size_t kShortId = 12;
  const absl::string_view name = event.Text(Field::kContainerName);
  if (event.Has(Field::kPodName))
    return absl::StrCat(event.Text(Field::kPodNamespace), "/", event.Text(Field::kPodName), "/",
                        name);
  return std::string(name.empty() ? event.Text(Field::kContainerId).substr(0, kShortId) : name);
}

}  // namespace picket

#include "engine/silencing.h"

#include <algorithm>

namespace picket {
namespace {

bool IsAccepted(absl::Span<const Acceptance> entries, const Rule& rule, const Event& event,
                absl::Time time) {
  if (!rule.acceptable || entries.empty() || !event.Has(Field::kAgent)) return false;
  const std::vector<absl::string_view> cuts = event.List(Field::kTruncated);
  const auto is_cut = [&](Field field) { return std::ranges::count(cuts, Info(field).name) > 0; };
  std::vector<Field> fields = rule.rotate.value_or(std::vector{Field::kSecrets});
  // The part of a command or script that wasn't seen may name any secret that the process has.
  if (std::ranges::any_of(std::array{Field::kArgv, Field::kCommand, Field::kScript}, is_cut)) {
    fields.push_back(Field::kSecrets);
  }
  if (is_cut(Field::kEnvNames) || is_cut(Field::kSecrets) || std::ranges::any_of(fields, is_cut)) {
    return false;
  }
  std::vector<absl::string_view> concerned;
  for (const Field field : fields)
    std::ranges::copy(event.List(field), std::back_inserter(concerned));

  return !concerned.empty() && std::ranges::any_of(entries, [&](const Acceptance& entry) {
    const auto is_listed = [&](absl::string_view name) {
      return std::find(entry.secrets.begin(), entry.secrets.end(), name) != entry.secrets.end();
    };
    return time < entry.until && entry.agent == event.Text(Field::kAgent) &&
           (entry.program.empty() || entry.program == event.Text(Field::kProgram)) &&
           std::ranges::all_of(concerned, is_listed);
  });
}

}  // namespace

absl::string_view Silencer(const Rule& rule, const Event& event, absl::Time time,
                           absl::Span<const Acceptance> accept, const Rule* allowing) {
  if (IsAccepted(accept, rule, event, time)) return "accept";
  if (allowing != nullptr && rule.source.agents_only && !rule.allows()) return allowing->Label();
  return "";
}

}  // namespace picket

#include "engine/twins.h"

#include <algorithm>
#include <string_view>

namespace picket {

void Twins::DropRepeats(const Event& event, std::vector<Verdict>& verdicts) {
  const absl::string_view process =
      event.Text(event.Has(Field::kProcessGuid) ? Field::kProcessGuid : Field::kPid);
  if ((Bit(event.type()) & kOnExec) == 0 || process.empty()) return;
  Seen& seen =
      recent_[std::hash<std::string_view>()({process.data(), process.size()}) % recent_.size()];
  // An exec that comes later than the tool_call is the process's next program.
  const bool is_twin =
      seen.process == process && seen.type != event.type() &&
      (event.type() == EventType::kToolCall || seen.time == event.Text(Field::kTime));
  if (!is_twin) {
    seen = {std::string(process), std::string(event.Text(Field::kTime)), event.type(), verdicts};
    return;
  }
  std::erase_if(verdicts, [&](const Verdict& verdict) {
    const auto earlier = std::ranges::find(seen.verdicts, verdict.rule, &Verdict::rule);
    return earlier != seen.verdicts.end() && (verdict.filtered || !earlier->filtered);
  });
  seen.process.clear();
}

}  // namespace picket

#include "schema/field.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace picket {
namespace {

constexpr absl::string_view kEventTypeNames[] = {
    "execute_process", "tool_call", "file_read", "file_write", "file_create", "connects", "other"};

}  // namespace

absl::string_view EventTypeName(EventType type) { return kEventTypeNames[static_cast<int>(type)]; }

EventType ParseEventType(absl::string_view name) {
  const auto* other = std::end(kEventTypeNames) - 1;
  return static_cast<EventType>(std::find(kEventTypeNames, other, name) - kEventTypeNames);
}

std::optional<Field> FindField(absl::string_view name) {
  static const auto by_name = [] {
    absl::flat_hash_map<absl::string_view, Field> map;
    for (const FieldInfo& info : kFields) map[info.name] = info.field;
    return map;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace picket

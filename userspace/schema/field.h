#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>

#include "absl/strings/string_view.h"

namespace picket {

enum class Field : uint8_t {
#define FIELD(constant, name, type, events, meaning) constant,
#include "schema/fields.inc"
#undef FIELD
};

enum class EventType : uint8_t {
#define KIND(constant, ...) constant,
#include "schema/event_kinds.inc"
#undef KIND
};

// The member of Interest that asks the kernel for a kind of event.
enum class KernelFilter : uint8_t {
  kUnfiltered,
  kReads,
  kWrites,
  kCreates,
  kDeletes,
  kRenames,
  kLinks,
  kProcessAccesses,
  kConnects,
  kDnsQueries
};

struct EventKind {
  EventType type;
  absl::string_view name;
  absl::string_view sigma_categories;    // Separated by spaces.
  absl::string_view netzilo_categories;  // Separated by spaces.
  absl::string_view ecs_category;
  absl::string_view ecs_type;
  std::optional<Field> content;
  KernelFilter filter;
};

inline constexpr EventKind kEventKinds[] = {
#define KIND(constant, name, sigma, netzilo, ecs_category, ecs_type, content, filter) \
  {EventType::constant, name,     sigma,   netzilo,                                   \
   ecs_category,        ecs_type, content, KernelFilter::filter},
#include "schema/event_kinds.inc"
#undef KIND
};
inline constexpr size_t kEventTypeCount = std::size(kEventKinds);

constexpr const EventKind& Kind(EventType type) { return kEventKinds[static_cast<size_t>(type)]; }
constexpr absl::string_view EventTypeName(EventType type) { return Kind(type).name; }
EventType ParseEventType(absl::string_view name);

// A set of event types, a bit each.
using EventTypes = uint32_t;
static_assert(kEventTypeCount < 8 * sizeof(EventTypes));
constexpr EventTypes Bit(EventType type) { return 1U << static_cast<int>(type); }
inline constexpr EventTypes kOnExec = Bit(EventType::kExecuteProcess) | Bit(EventType::kToolCall);
inline constexpr EventTypes kOnOpen =
    Bit(EventType::kFileRead) | Bit(EventType::kFileWrite) | Bit(EventType::kFileCreate);
inline constexpr EventTypes kOnNewPath = Bit(EventType::kFileRename) | Bit(EventType::kFileLink);
inline constexpr EventTypes kOnFile = kOnOpen | kOnNewPath | Bit(EventType::kFileDelete);
inline constexpr EventTypes kOnProcessAccess = Bit(EventType::kProcessAccess);
inline constexpr EventTypes kOnTarget =
    Bit(EventType::kFileRead) | Bit(EventType::kFileWrite) | kOnProcessAccess;
inline constexpr EventTypes kOnConnect = Bit(EventType::kConnects);
inline constexpr EventTypes kOnDns = Bit(EventType::kDnsQuery);
inline constexpr EventTypes kOnNetwork = kOnConnect | kOnDns;
inline constexpr EventTypes kOnAll = ((1U << kEventTypeCount) - 1) & ~Bit(EventType::kOther);

// How a field is written in JSON. An event holds them all as text.
enum class FieldType : uint8_t { kText, kNumber, kFlag, kList };

struct FieldInfo {
  Field field;
  absl::string_view name;
  FieldType type;
  EventTypes events;
  absl::string_view meaning;
};

inline constexpr FieldInfo kFields[] = {
#define FIELD(constant, name, type, events, meaning) \
  {Field::constant, name, FieldType::type, events, meaning},
#include "schema/fields.inc"
#undef FIELD
};
inline constexpr size_t kFieldCount = std::size(kFields);

// Those that a container's runtime gives.
inline constexpr Field kContainerNameFields[] = {Field::kContainerName, Field::kContainerImage,
                                                 Field::kPodName, Field::kPodNamespace};

constexpr const FieldInfo& Info(Field field) { return kFields[static_cast<size_t>(field)]; }
std::optional<Field> FindField(absl::string_view name);

}  // namespace picket

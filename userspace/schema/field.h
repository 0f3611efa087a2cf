#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>

#include "absl/strings/string_view.h"

namespace picket {

enum class EventType : uint8_t {
  kExecuteProcess,
  kToolCall,
  kFileRead,
  kFileWrite,
  kFileCreate,
  kConnects,
  kOther,  // A type that the sensor never makes, in a replayed file.
};

absl::string_view EventTypeName(EventType type);
EventType ParseEventType(absl::string_view name);

// A set of event types, a bit each.
using EventTypes = uint8_t;
constexpr EventTypes Bit(EventType type) { return 1U << static_cast<int>(type); }
inline constexpr EventTypes kOnExec = Bit(EventType::kExecuteProcess) | Bit(EventType::kToolCall);
inline constexpr EventTypes kOnFile =
    Bit(EventType::kFileRead) | Bit(EventType::kFileWrite) | Bit(EventType::kFileCreate);
inline constexpr EventTypes kOnEnviron = Bit(EventType::kFileRead) | Bit(EventType::kFileWrite);
inline constexpr EventTypes kOnConnect = Bit(EventType::kConnects);
inline constexpr EventTypes kOnAll = kOnExec | kOnFile | kOnConnect;

enum class Field : uint8_t {
#define FIELD(constant, name, type, events, meaning) constant,
#include "schema/fields.inc"
#undef FIELD
};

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

constexpr const FieldInfo& Info(Field field) { return kFields[static_cast<size_t>(field)]; }
std::optional<Field> FindField(absl::string_view name);

}  // namespace picket

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "schema/event.h"

namespace picket {

struct Rule;

// A redacted event that is kept for a later alert.
struct KeptEvent {
  Event event;
  uint64_t serial = 0;  // Its place among all the events that the engine saw.
  size_t bytes = 0;
};

// Leaves out the script, and cuts long fields, so that padding can't crowd other state out.
std::shared_ptr<const KeptEvent> Keep(const Event& redacted, uint64_t serial);

Event WithoutScript(const Event& event);

// The same for two events exactly if they agree in `fields`. Absence is a value of its own.
std::string KeyOf(const Event& event, absl::Span<const Field> fields);

// One event that led to an alert, and the detection that it matched.
struct Sighting {
  std::shared_ptr<const Rule> rule;
  std::shared_ptr<const KeptEvent> kept;
};

// In order. A detection has one sighting; a correlation has those of its rules.
using Evidence = std::vector<Sighting>;

size_t BytesOf(const Evidence& evidence);

}  // namespace picket

#pragma once

#include <string>

#include "base/colour.h"
#include "schema/alert.h"

// An event in words, for people.
namespace picket {

// Printable, and at most `limit` bytes.
std::string Brief(absl::string_view text, size_t limit = 176);

// The file, process, name or address that the event is about, or "". It is printable.
std::string Target(const Event& event);

// What the model wrote stands for the command that the agent wrapped it in.
absl::string_view OwnCommand(const Event& event);

Colour LevelColour(Level level);

// `namespace/pod/container`, else the container's name, else the start of its id, else "".
std::string ContainerLabel(const Event& event);

}  // namespace picket

#pragma once

#include <string>

#include "schema/finding.h"
#include "schema/redacted_event.h"

namespace picket {

// Each adds one entry to the body of a history's item of events: stored.proto's Events.
void AppendToItem(const RedactedEvent& event, std::string& body);
void AppendToItem(const Repeat& repeat, std::string& body);

}  // namespace picket

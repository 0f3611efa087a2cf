#pragma once

#include "process/process.h"

namespace picket {

// Remembers where an agent connects. The kernel shows no host names, so that is how the name in a
// URI is tied to an address.
void NoteAgentConnection(Agent& agent, const Connect& connect);

// The secrets of the process, or of its tool run's entry, whose URI points where it connects.
Secrets SecretsOfEndpoint(const Process& process, const Connect& connect);

}  // namespace picket

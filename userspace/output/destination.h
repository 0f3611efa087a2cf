#pragma once

#include "output/sink_config.h"

namespace picket {

// The sink that `to` names, with its defaults. An error never repeats a URL, which may hold a
// token.
absl::StatusOr<SinkConfig> ParseDestination(absl::string_view to);

}  // namespace picket

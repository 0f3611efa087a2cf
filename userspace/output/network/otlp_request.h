#pragma once

#include <string>

#include "schema/alert.h"

namespace picket {

// An ExportLogsServiceRequest of one log record, whose body is `text`. Such requests, joined, are
// one request of all their records.
std::string OtlpRequest(const Alert& alert, absl::string_view text);

}  // namespace picket

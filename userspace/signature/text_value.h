#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "signature/pattern.h"
#include "signature/tuning.h"

namespace picket {

enum class Encoding : uint8_t { kBase64, kBase64Offset, kUtf16, kUtf16Le, kUtf16Be };

// What the modifiers ask of a plain value.
struct TextOptions {
  Placement place;
  bool windash = false;
  std::vector<Encoding> encodings;  // In order.
};

// The forms of a value that may hold the wildcards * and ?.
absl::StatusOr<std::vector<Pattern>> CompileText(absl::string_view value,
                                                 const TextOptions& options);

// Every text that `value` becomes when each %name% takes the values in the configuration.
absl::StatusOr<std::vector<std::string>> ExpandPlaceholders(absl::string_view value,
                                                            const Tuning& tuning);

}  // namespace picket

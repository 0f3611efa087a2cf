#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/settings.h"
#include "schema/field.h"

namespace picket {

// The keys `container_name`, `container_image`, `pod_name` and `pod_namespace` of an entry in the
// configuration. Each has shell patterns, of which one must match that field.
class ContainerSelector {
 public:
  ContainerSelector() = default;
  explicit ContainerSelector(yaml::Settings& entry);

  // `text_of` gives "" for a name that isn't known, which no pattern matches. True with no keys.
  bool Matches(absl::FunctionRef<absl::string_view(Field)> text_of) const;

 private:
  std::vector<std::pair<Field, std::vector<std::string>>> patterns_;
};

}  // namespace picket

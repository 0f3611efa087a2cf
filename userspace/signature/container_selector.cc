#include "signature/container_selector.h"

#include <fnmatch.h>

#include <algorithm>

namespace picket {

ContainerSelector::ContainerSelector(yaml::Settings& entry) {
  for (const Field field : kContainerNameFields) {
    const absl::string_view key = Info(field).name;
    // A key with no value would otherwise stand for every container.
    const yaml::Node* given = entry.map().Find(key);
    std::vector<std::string> patterns;
    entry.Texts(key, &patterns);
    if (given == nullptr) continue;
    if (patterns.empty() || std::ranges::count(patterns, "") > 0)
      entry.Check(given->Error("`", key, "` needs a name, or a pattern such as 'web-*'"));
    patterns_.emplace_back(field, std::move(patterns));
  }
}

bool ContainerSelector::Matches(absl::FunctionRef<absl::string_view(Field)> text_of) const {
  return std::ranges::all_of(patterns_, [&](const auto& key) {
    const std::string name(text_of(key.first));
    return !name.empty() && std::ranges::any_of(key.second, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    });
  });
}

}  // namespace picket

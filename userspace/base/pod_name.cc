#include "base/pod_name.h"

#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace picket {

std::string PodNamePattern(absl::string_view pod_name) {
  // A ReplicaSet's hash or a CronJob's minute, then five characters from an alphabet of no vowels.
  static constexpr LazyRE2 kGenerated = {
      R"(-(?:(?:[4-9bcdf]{6,10}|\d{8})-)?[b-df-hj-np-tv-xz24-9]{5}$)"};
  // To make room for those five, a long name is cut anywhere, also within the hash.
  static constexpr LazyRE2 kGeneratedAndCut = {
      R"((?:(-)(?:[4-9bcdf]{0,10}|\d{1,8})-?)?[b-df-hj-np-tv-xz24-9]{5}$)"};
  constexpr size_t kLongestGenerated = 63;
  std::string pattern(pod_name);
  if (pattern.size() == kLongestGenerated) {
    RE2::Replace(&pattern, *kGeneratedAndCut, R"(\1*)");
  } else {
    RE2::Replace(&pattern, *kGenerated, "-*");
  }
  return pattern;
}

std::string PodWorkload(absl::string_view pod_namespace, absl::string_view pod_name,
                        absl::string_view container_name) {
  return absl::StrCat(pod_namespace, "/", PodNamePattern(pod_name), "/", container_name);
}

}  // namespace picket

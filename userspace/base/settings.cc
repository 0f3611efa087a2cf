#include "base/settings.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "base/units.h"

namespace picket::yaml {

Settings::Settings(const Node& map) : map_(map) {
  if (!map.is_map() && !map.is_null()) Check(map.Error("expected `key: value` pairs"));
}

const Node* Settings::Get(absl::string_view key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.emplace_back(key);
  const Node* value = map_.Find(key);
  return value != nullptr && !value->is_null() ? value : nullptr;
}

absl::Span<const Node> Settings::List(absl::string_view key) {
  const Node* value = Get(key);
  if (value == nullptr) return {};
  return value->is_list() ? absl::MakeConstSpan(value->items) : absl::MakeConstSpan(value, 1);
}

void Settings::Require(absl::string_view key) {
  if (Get(key) == nullptr) Check(map_.Error("`", key, "` is missing"));
}

const Node* Settings::Scalar(absl::string_view key) {
  const Node* value = Get(key);
  if (value == nullptr || value->is_scalar()) return value;
  Check(value->Error("`", key, "` takes one value"));
  return nullptr;
}

void Settings::Text(absl::string_view key, std::string* target) {
  if (const Node* value = Scalar(key)) *target = value->text;
}

void Settings::Texts(absl::string_view key, std::vector<std::string>* target) {
  if (Get(key) != nullptr) target->clear();
  for (const Node& item : List(key)) {
    if (!item.is_scalar()) Check(item.Error("`", key, "` takes a list of plain values"));
    target->push_back(item.text);
  }
}

void Settings::Flag(absl::string_view key, bool* target) {
  const Node* value = Scalar(key);
  if (value != nullptr && !absl::SimpleAtob(value->text, target)) {
    Check(value->Error("`", key, "` takes true or false"));
  }
}

void Settings::Number(absl::string_view key, uint64_t low, uint64_t high, uint64_t* target) {
  const Node* value = Scalar(key);
  if (value == nullptr) return;
  if (!absl::SimpleAtoi(value->text, target) || *target < low || *target > high) {
    Check(value->Error("`", key, "` takes a whole number from ", low, " to ", high));
  }
}

void Settings::Size(absl::string_view key, uint64_t low, uint64_t high, uint64_t* target) {
  const Node* value = Scalar(key);
  if (value == nullptr) return;
  const absl::StatusOr<uint64_t> size = ParseSize(value->text);
  if (!size.ok()) return Check(value->Error(size.status().message()));
  if (*size < low || *size > high) {
    return Check(
        value->Error("`", key, "` must be from ", FormatSize(low), " to ", FormatSize(high)));
  }
  *target = *size;
}

void Settings::Duration(absl::string_view key, absl::Duration* target) {
  const Node* value = Scalar(key);
  if (value == nullptr) return;
  const absl::StatusOr<absl::Duration> duration = ParseDuration(value->text);
  if (!duration.ok()) return Check(value->Error(duration.status().message()));
  *target = *duration;
}

absl::Status Settings::Finish() const {
  for (const Node& key : map_.keys) {
    if (std::ranges::find(known_, key.text) != known_.end()) continue;
    std::string mend = DidYouMean(key.text, {known_.begin(), known_.end()});
    if (mend.empty()) mend = absl::StrCat("; the keys here are ", absl::StrJoin(known_, ", "));
    return key.Error("unknown key `", Shorten(key.text, 100), "`", mend);
  }
  return status_;
}

}  // namespace picket::yaml

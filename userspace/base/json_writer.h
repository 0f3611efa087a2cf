#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace picket {

// Appends compact JSON to a string. It places the commas; the caller balances the brackets.
// Text stays text: control characters are escaped, and bytes that aren't UTF-8 become \xNN.
class JsonWriter {
 public:
  explicit JsonWriter(std::string* out) : out_(*out) {}

  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& EndArray() { return Close(']'); }

  JsonWriter& Key(absl::string_view name);
  JsonWriter& String(absl::string_view text);
  JsonWriter& Number(int64_t number);
  JsonWriter& Bool(bool value) { return Raw(value ? "true" : "false"); }
  // `json` must be one valid value.
  JsonWriter& Raw(absl::string_view json);

  template <typename Texts>
  JsonWriter& Strings(const Texts& texts) {
    BeginArray();
    for (const auto& text : texts) String(text);
    return EndArray();
  }

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);
  void Separate();

  std::string& out_;
  bool after_value_ = false;
};

}  // namespace picket

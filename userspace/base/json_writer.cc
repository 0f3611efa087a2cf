#include "base/json_writer.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace picket {
namespace {

constexpr std::array<bool, 256> kNeedsCare = [] {
  std::array<bool, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    table[byte] = byte < 0x20 || byte >= 0x7F || byte == '"' || byte == '\\';
  }
  return table;
}();

void AppendJsonText(absl::string_view text, bool known_utf8, std::string& out) {
  size_t plain = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (!kNeedsCare[byte]) continue;
    // U+0080 to U+009F are terminal controls, and JSON lines are often read in one.
    const bool c1_control = known_utf8 && byte == 0xC2 && (text[i + 1] & 0xE0) == 0x80;
    if (byte >= 0x80 && known_utf8 && !c1_control) continue;
    out.append(text.data() + plain, i - plain);
    if (byte >= 0x80 && !known_utf8) return AppendJsonText(ToUtf8(text.substr(i)), true, out);
    if (byte == '"' || byte == '\\') {
      out.append({'\\', text[i]});
    } else if (byte == '\n') {
      out += "\\n";
    } else {
      const unsigned char code = c1_control ? text[++i] : byte;
      absl::StrAppend(&out, "\\u", absl::Hex(code, absl::kZeroPad4));
    }
    plain = i + 1;
  }
  out.append(text.data() + plain, text.size() - plain);
}

}  // namespace

JsonWriter& JsonWriter::Key(absl::string_view name) {
  String(name);
  out_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::String(absl::string_view text) {
  Separate();
  out_ += '"';
  AppendJsonText(text, /*known_utf8=*/false, out_);
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::Number(int64_t number) { return Raw(absl::AlphaNum(number).Piece()); }

JsonWriter& JsonWriter::Raw(absl::string_view json) {
  Separate();
  out_.append(json.data(), json.size());
  return *this;
}

JsonWriter& JsonWriter::Open(char bracket) {
  Separate();
  out_ += bracket;
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  out_ += bracket;
  after_value_ = true;
  return *this;
}

void JsonWriter::Separate() {
  if (after_value_) out_ += ',';
  after_value_ = true;
}

}  // namespace picket

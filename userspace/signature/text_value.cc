#include "signature/text_value.h"

#include <algorithm>
#include <bit>
#include <locale>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "base/text.h"
#include "signature/placeholders.h"

namespace picket {
namespace {

using Texts = std::vector<std::string>;

constexpr size_t kMostForms = 100'000;
constexpr size_t kMostFormBytes = 16 * kMiB;

// One byte of a value, or something that stands for several.
struct Symbol {
  enum class Kind : uint8_t { kByte, kAnyRun, kAnyCharacter, kDash };

  Kind kind;
  char byte;
};

bool IsWordByte(char byte) { return absl::ascii_isalnum(byte) || byte == '_'; }

// A dash or slash that starts a flag, as opposed to one inside a word or a path.
bool StartsFlag(absl::string_view value, size_t i) {
  return (value[i] == '-' || value[i] == '/') && (i == 0 || !IsWordByte(value[i - 1])) &&
         i + 1 < value.size() && IsWordByte(value[i + 1]);
}

// A backslash escapes only a wildcard or another backslash.
std::vector<Symbol> ReadSymbols(absl::string_view value, bool windash) {
  std::vector<Symbol> symbols;
  for (size_t i = 0; i < value.size(); ++i) {
    Symbol::Kind kind = Symbol::Kind::kByte;
    if (value[i] == '\\' && i + 1 < value.size() && absl::StrContains("*?\\", value[i + 1])) {
      ++i;
    } else if (value[i] == '*') {
      kind = Symbol::Kind::kAnyRun;
      if (!symbols.empty() && symbols.back().kind == kind) continue;
    } else if (value[i] == '?') {
      kind = Symbol::Kind::kAnyCharacter;
    } else if (windash && StartsFlag(value, i)) {
      kind = Symbol::Kind::kDash;
    }
    symbols.push_back({kind, value[i]});
  }
  return symbols;
}

// Each of `heads` followed by each of `tails`.
absl::StatusOr<Texts> Product(Texts heads, const Texts& tails) {
  Texts texts;
  size_t bytes = 0;
  for (std::string& head : heads) {
    for (const std::string& tail : tails) {
      texts.push_back((&tail == &tails.back() ? std::exchange(head, "") : head) + tail);
      bytes += texts.back().size();
      if (texts.size() > kMostForms || bytes > kMostFormBytes) {
        return Invalid("the value has too many forms; split it into shorter ones");
      }
    }
  }
  return texts;
}

absl::StatusOr<Texts> SpellOut(absl::Span<const Symbol> symbols) {
  Texts texts = {""};
  std::string run;
  for (const Symbol& symbol : symbols) {
    if (symbol.kind == Symbol::Kind::kByte) {
      run += symbol.byte;
    } else if (symbol.kind == Symbol::Kind::kDash) {
      ASSIGN_OR_RETURN(texts, Product(std::move(texts),
                                      {run + "-", run + "/", run + "–", run + "—", run + "―"}));
      run.clear();
    } else {
      return Invalid("a wildcard can't be encoded; write \\", std::string(1, symbol.byte),
                     " for the character itself");
    }
  }
  return Product(std::move(texts), {run});
}

// Not with iconv, which needs modules that small systems lack.
std::string ToUtf16(const std::string& text, std::endian order) {
  const std::u8string narrow(text.begin(), text.end());
  std::u16string units(narrow.size(), u'\0');
  const char8_t* read_end = nullptr;
  char16_t* written_end = nullptr;
  std::mbstate_t state{};
  std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .in(state, narrow.data(), narrow.data() + narrow.size(), read_end, units.data(),
          units.data() + units.size(), written_end);
  units.resize(written_end - units.data());
  std::string wide;
  for (const char16_t unit : units) {
    const char low = static_cast<char>(unit), high = static_cast<char>(unit >> 8);
    wide += order == std::endian::little ? std::string{low, high} : std::string{high, low};
  }
  return wide;
}

// The base64 characters that depend on `text` alone, when `shift` other bytes come before it.
std::string StableBase64(const std::string& text, size_t shift) {
  const size_t first = (shift * 8 + 5) / 6;
  const size_t end = (shift + text.size()) * 8 / 6;
  if (end <= first) return "";
  return absl::Base64Escape(std::string(shift, ' ') + text).substr(first, end - first);
}

Texts Encode(const std::string& text, Encoding encoding) {
  switch (encoding) {
    case Encoding::kBase64:
      return {absl::Base64Escape(text)};
    case Encoding::kBase64Offset:
      return {StableBase64(text, 0), StableBase64(text, 1), StableBase64(text, 2)};
    case Encoding::kUtf16:
      return {"\xFF\xFE" + ToUtf16(text, std::endian::little)};
    case Encoding::kUtf16Le:
      return {ToUtf16(text, std::endian::little)};
    default:
      return {ToUtf16(text, std::endian::big)};
  }
}

absl::StatusOr<std::vector<Pattern>> CompileLiterals(absl::Span<const Symbol> symbols,
                                                     const TextOptions& options) {
  ASSIGN_OR_RETURN(Texts texts, SpellOut(symbols));
  for (const Encoding encoding : options.encodings) {
    for (const std::string& text : std::exchange(texts, {})) {
      std::ranges::move(Encode(text, encoding), std::back_inserter(texts));
    }
  }
  std::vector<Pattern> forms;
  for (const std::string& bytes : texts) {
    if (bytes.empty() && !symbols.empty()) continue;  // One byte leaves nothing at some offsets.
    std::string text = ToUtf8(bytes);                 // As an event would show these bytes.
    if (!options.place.cased) absl::AsciiStrToLower(&text);
    forms.emplace_back(Literal{std::move(text), options.place});
  }
  return forms;
}

// (?i) would ignore the case of every alphabet, so ASCII letters get classes of their own.
std::string ToRegex(const Symbol& symbol, bool cased) {
  if (symbol.kind == Symbol::Kind::kAnyRun) return ".*?";
  if (symbol.kind == Symbol::Kind::kAnyCharacter) return ".";
  if (symbol.kind == Symbol::Kind::kDash) return "[-/–—―]";
  const char byte = symbol.byte;
  if (absl::ascii_isalpha(byte) && !cased) {
    return {'[', absl::ascii_tolower(byte), absl::ascii_toupper(byte), ']'};
  }
  if (!absl::ascii_isascii(byte)) return {byte};
  return absl::StrCat("\\x", absl::Hex(byte, absl::kZeroPad2));
}

}  // namespace

absl::StatusOr<std::vector<Pattern>> CompileText(absl::string_view value,
                                                 const TextOptions& options) {
  const std::vector<Symbol> all_symbols = ReadSymbols(value, options.windash);
  if (!options.encodings.empty()) return CompileLiterals(all_symbols, options);

  absl::Span<const Symbol> symbols = all_symbols;
  Placement place = options.place;
  if (!symbols.empty() && symbols.front().kind == Symbol::Kind::kAnyRun) {
    symbols.remove_prefix(1);
    place.at_start = false;
    if (symbols.empty()) place.at_end = false;
  }
  if (!symbols.empty() && symbols.back().kind == Symbol::Kind::kAnyRun) {
    symbols.remove_suffix(1);
    place.at_end = false;
  }
  if (std::ranges::all_of(symbols, [](Symbol s) { return s.kind == Symbol::Kind::kByte; })) {
    return CompileLiterals(symbols, {.place = place});
  }
  std::string pattern = place.at_start ? "(?s)^" : "(?s)";
  for (const Symbol& symbol : symbols) pattern += ToRegex(symbol, place.cased);
  if (place.at_end) pattern += '$';
  absl::StatusOr<Regex> regex = Regex::Compile(pattern);
  if (!regex.ok()) return Invalid("a value with wildcards must be UTF-8 and of modest length");
  return std::vector<Pattern>{*std::move(regex)};
}

absl::StatusOr<Texts> ExpandPlaceholders(absl::string_view value, const Tuning& tuning) {
  Texts texts = {""};
  std::string run;
  for (size_t i = 0; i < value.size(); ++i) {
    const size_t end = value[i] == '%' ? value.find('%', i + 1) : absl::string_view::npos;
    if (end == absl::string_view::npos || end == i + 1) {
      if (value.substr(i, 2) == "\\%") ++i;
      run += value[i];
      continue;
    }
    const std::string name(value.substr(i + 1, end - i - 1));
    const std::optional<Texts> items = PlaceholderItems(name, tuning);
    if (!items) {
      return Invalid("the placeholder `%", Shorten(name, 100),
                     "%` has no values; list them under `placeholders` in the configuration");
    }
    ASSIGN_OR_RETURN(texts, Product(std::move(texts), {std::exchange(run, "")}));
    ASSIGN_OR_RETURN(texts, Product(std::move(texts), *items));
    i = end;
  }
  return Product(std::move(texts), {run});
}

}  // namespace picket

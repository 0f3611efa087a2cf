#include "engine/plain_evaluator.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <regex>
#include <string_view>

namespace picket::plain {
namespace {

using std::string;
using std::string_view;

bool Has(const Test& test, const string& modifier) {
  return std::ranges::count(test.modifiers, modifier) > 0;
}

string Lowered(string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  return text;
}

string_view AfterCharacter(string_view text) {
  text.remove_prefix(1);
  while (!text.empty() && (text[0] & 0xC0) == 0x80) text.remove_prefix(1);
  return text;
}

// Whether `pattern` fits the start of `text` or, with `to_end`, all of it.
bool Glob(string_view pattern, string_view text, bool to_end) {
  if (pattern.empty()) return text.empty() || !to_end;
  if (pattern[0] == '*') {
    return Glob(pattern.substr(1), text, to_end) ||
           (!text.empty() && Glob(pattern, AfterCharacter(text), to_end));
  }
  if (text.empty()) return false;
  if (pattern[0] == '?') return Glob(pattern.substr(1), AfterCharacter(text), to_end);
  if (pattern.starts_with("\\*") || pattern.starts_with("\\?") || pattern.starts_with("\\\\")) {
    pattern.remove_prefix(1);
  }
  return pattern[0] == text[0] && Glob(pattern.substr(1), text.substr(1), to_end);
}

bool GlobFits(const Test& test, string pattern, string text) {
  const bool anywhere = Has(test, "contains") || test.field.empty();
  if (!Has(test, "cased")) {
    pattern = Lowered(pattern);
    text = Lowered(text);
  }
  if (anywhere || Has(test, "endswith")) pattern.insert(0, "*");
  return Glob(pattern, text, !anywhere && !Has(test, "startswith"));
}

bool RegexFits(const string& pattern, bool any_case, const string& text) {
  static std::map<std::pair<string, bool>, std::regex> compiled;
  const auto flags = any_case ? std::regex::icase : std::regex::ECMAScript;
  return std::regex_search(text,
                           compiled.try_emplace({pattern, any_case}, pattern, flags).first->second);
}

bool InNetwork(const string& network, const string& host) {
  const auto read = [](const string& text, unsigned& bits) -> std::optional<uint64_t> {
    unsigned b[4];
    if (std::sscanf(text.c_str(), "%u.%u.%u.%u/%u", b, b + 1, b + 2, b + 3, &bits) < 4) return {};
    return b[0] << 24 | b[1] << 16 | b[2] << 8 | b[3];
  };
  unsigned bits = 32;
  const std::optional<uint64_t> address = read(host, bits);
  const uint64_t base = *read(network, bits);
  return address && *address >> (32 - bits) == base >> (32 - bits);
}

bool Fits(const Test& test, const string& value, const string& text, const Event& event) {
  if (Has(test, "re")) return RegexFits(value, Has(test, "i"), text);
  if (Has(test, "cidr")) return InNetwork(value, text);
  if (Has(test, "lt")) return std::stoi(text) < std::stoi(value);
  if (Has(test, "gte")) return std::stoi(text) >= std::stoi(value);
  if (!Has(test, "fieldref")) return GlobFits(test, value, text);
  return event.contains(value) && std::ranges::any_of(event.at(value), [&](const string& other) {
           return Lowered(other) == Lowered(text);
         });
}

string FieldOf(const Test& test, const string& type) {
  if (test.field == "Image") return "exe";
  if (test.field == "file_path" && type == "execute_process") return "exe";
  if (!test.field.empty() && test.field != "content") return test.field;
  if (type == "connects") return "";
  return type == "file_read" ? "file_path" : "command";
}

bool Holds(const Test& test, const Event& event) {
  const auto field = event.find(FieldOf(test, event.at("event_type")[0]));
  const bool present = field != event.end();
  if (Has(test, "exists")) return present == (test.values[0] == "true");
  const auto values_hold = [&](const std::vector<string>& texts) {
    const size_t held = std::ranges::count_if(test.values, [&](const std::optional<string>& value) {
      if (!value) return !present;
      return std::ranges::any_of(texts,
                                 [&](const string& t) { return Fits(test, *value, t, event); });
    });
    return Has(test, "all") ? held == test.values.size() : held > 0;
  };
  const std::vector<string> texts = present ? field->second : std::vector<string>();
  if (!Has(test, "neq")) return values_hold(texts);
  return std::ranges::any_of(texts, [&](const string& text) { return !values_hold({text}); });
}

bool Holds(const Condition& condition, const std::map<string, bool>& truth) {
  const auto part_holds = [&](const Condition& part) { return Holds(part, truth); };
  if (condition.word == "and") return std::ranges::all_of(condition.parts, part_holds);
  if (condition.word == "or") return std::ranges::any_of(condition.parts, part_holds);
  if (condition.word == "not") return !part_holds(condition.parts[0]);
  if (!condition.word.ends_with(" of")) return truth.at(condition.word);
  const bool any = condition.word == "1 of";
  for (const auto& [name, holds] : truth) {
    if (name.starts_with(condition.prefix) && holds == any) return any;
  }
  return !any;
}

bool Sees(const Rule& rule, const Event& event) {
  if (rule.category == "agent_events") return event.contains("agent");
  return event.at("event_type")[0] ==
         (rule.category == "file_access" ? "file_read" : "execute_process");
}

}  // namespace

Outcome Evaluate(const Rule& rule, const Event& event) {
  if (!Sees(rule, event)) return Outcome::kNone;
  std::map<string, bool> truth;
  for (const Selection& selection : rule.selections) {
    truth[selection.name] = std::ranges::any_of(selection.maps, [&](const std::vector<Test>& map) {
      return std::ranges::all_of(map, [&](const Test& test) { return Holds(test, event); });
    });
  }
  if (Holds(rule.condition, truth)) return Outcome::kMatch;
  for (auto& [name, holds] : truth) holds &= !name.starts_with("filter");
  return Holds(rule.condition, truth) ? Outcome::kSuppressed : Outcome::kNone;
}

}  // namespace picket::plain

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

// What a rule means, as simply as it can be said. It shares no code with the product.
namespace picket::plain {

using Event = std::map<std::string, std::vector<std::string>>;

struct Test {
  std::string field;  // Empty for keywords.
  std::vector<std::string> modifiers;
  std::vector<std::optional<std::string>> values;  // Empty for null.
};

struct Selection {
  std::string name;
  std::vector<std::vector<Test>> maps;
};

struct Condition {
  std::string word;  // and, or, not, "1 of", "all of", or a selection's name.
  std::vector<Condition> parts;
  std::string prefix;  // Of the names that "1 of" and "all of" cover.
};

struct Rule {
  std::string category;  // process_creation, file_access, or Netzilo's agent_events.
  std::vector<Selection> selections;
  Condition condition;
};

enum class Outcome { kNone, kMatch, kSuppressed };

Outcome Evaluate(const Rule& rule, const Event& event);

}  // namespace picket::plain

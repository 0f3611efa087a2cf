#include "protect/removal.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/text.h"
#include "protect/marks.h"

namespace picket {
namespace {

// A shorter value, such as the password `postgres`, may stand in another variable by chance.
constexpr size_t kShortestCopy = 12;
// A launcher's arguments can add any number of variables. The agent's own come first.
constexpr size_t kMostValuesSought = 64;

std::pair<std::string, absl::string_view> NameAndValue(absl::string_view variable) {
  const size_t equals = variable.find('=');
  if (equals == absl::string_view::npos) return {"", variable};
  return {ToUtf8(variable.substr(0, equals)), variable.substr(equals + 1)};
}

}  // namespace

bool GetsNoSecrets(const Process& process) {
  if (process.role == Role::kHelper) return process.image->invocation.is_shell();
  return process.role == Role::kTool && (process.awaits_entry || process.is_entry);
}

Removal::Removal(const Policy& policy, const Catalogue& catalogue, const Process& process,
                 absl::string_view block) {
  const Image& image = *process.image;
  std::optional<absl::string_view> program;
  // What sudo and the like start can't be held, and a wrapper shell may run the model's text.
  if (process.is_entry || MirrorsStops(image) || !process.preamble.empty()) program = image.program;
  const absl::Time now = absl::Now();
  for (const auto& secret : image.environment->secrets) {
    if (policy.Accepts(*process.agent, program, secret->detail.name, now)) continue;
    Add(secret->detail.name);
    secrets_.push_back(secret);
  }
  if (!empty()) AddCopies(catalogue, *image.environment, block);
}

void Removal::Add(const std::string& name) {
  if (dropped_.insert(name).second) names_.push_back(name);
}

// A variable of any name may hold a secret's value, as the arguments of a wrapper script do.
void Removal::AddCopies(const Catalogue& catalogue, const Environment& environment,
                        absl::string_view block) {
  absl::flat_hash_map<absl::string_view, const Secret*> secrets;
  for (const auto& secret : environment.secrets) secrets[secret->detail.name] = secret.get();
  std::vector<std::string> sought;
  sought.reserve(kMostValuesSought);
  std::vector<std::pair<std::string, absl::string_view>> others;
  for (const absl::string_view variable : absl::StrSplit(block, '\0', absl::SkipEmpty())) {
    auto [name, value] = NameAndValue(variable);
    const auto secret = secrets.find(name);
    if (secret == secrets.end()) {
      if (value.size() >= kShortestCopy && !name.empty())
        others.emplace_back(std::move(name), value);
    } else if (dropped_.contains(name) && sought.size() < kMostValuesSought) {
      sought.push_back(secret->second->endpoints.empty()
                           ? std::string(value)
                           : catalogue.Explain(name, value).secret_part);
    }
  }
  for (std::string& value : sought) {
    for (const auto& [name, text] : others) {
      if (value.size() >= kShortestCopy &&
          memmem(text.data(), text.size(), value.data(), value.size()) != nullptr) {
        Add(name);
      }
    }
    explicit_bzero(value.data(), value.size());
  }
}

bool Removal::Drops(absl::string_view variable) const {
  return absl::StrContains(variable, '=') && dropped_.contains(NameAndValue(variable).first);
}

std::shared_ptr<const Environment> Removal::Rest(std::shared_ptr<const Environment> whole) const {
  if (empty()) return whole;
  const auto both = std::make_shared<std::pair<Environment, decltype(whole)>>(*whole, whole);
  Environment& rest = both->first;
  std::erase_if(rest.names, [&](const std::string& name) { return dropped_.contains(name); });
  std::erase_if(rest.secrets,
                [&](const auto& secret) { return dropped_.contains(secret->detail.name); });
  rest.bytes *= 2;
  return {both, &rest};
}

}  // namespace picket

#include "engine/rule_engine.h"

#include <algorithm>

#include "base/hash.h"
#include "signature/evaluate.h"

namespace picket {
namespace {

std::string DigestOfThisRun(absl::string_view text) {
  static const std::string key = RandomHex();
  return HmacSha256Hex(key, text);
}

}  // namespace

absl::StatusOr<std::unique_ptr<RuleEngine>> RuleEngine::Create(const RuleSet& rules,
                                                               Options options) {
  std::unique_ptr<RuleEngine> engine(new RuleEngine);
  engine->context_.redact = std::move(options.redact);
  engine->context_.digest = options.digest ? std::move(options.digest) : DigestOfThisRun;
  engine->context_.identity_fields = {Field::kExe, Field::kProgram};
  engine->on_match_ = std::move(options.on_match);
  engine->budget_ = Correlator::Budget(options.correlation_bytes);
  engine->accept_ = rules.accept;
  engine->now_ = options.start;
  std::vector<const Rule*> running;
  for (const std::shared_ptr<const Rule>& rule : rules.rules) {
    if (!rule->runs()) continue;
    engine->by_id_.emplace(rule->info.id, running.size());
    engine->rules_.push_back(rule);
    running.push_back(rule.get());
    absl::btree_set<Field>& identity = engine->context_.identity_fields;
    identity.insert(rule->fold.fields.begin(), rule->fold.fields.end());
    for (const RuleReference& member : rule->references)
      identity.insert(member.group_by.begin(), member.group_by.end());
  }
  engine->is_correlated_.resize(running.size());
  for (size_t rule = 0; rule < running.size(); ++rule) engine->PlaceCorrelation(rule);
  ASSIGN_OR_RETURN(engine->matcher_, Matcher::Create(running));
  engine->interest_ = DeriveInterest(engine->matcher_->program(), running);
  return engine;
}

// After those that it names, so that one pass carries a match up a whole chain.
void RuleEngine::PlaceCorrelation(size_t rule) {
  if (rules_[rule]->kind != Rule::Kind::kCorrelation) return;
  if (std::ranges::count(correlations_, rule, &Running::rule) > 0) return;
  std::vector<std::optional<size_t>> members;
  for (const RuleReference& reference : rules_[rule]->references) {
    const std::optional<size_t> member = members.emplace_back(Find(reference.id));
    if (!member) continue;
    is_correlated_[*member] = true;
    PlaceCorrelation(*member);
  }
  correlations_.push_back(
      {rule, std::move(members), std::make_unique<Correlator>(rules_[rule], budget_)});
}

std::optional<size_t> RuleEngine::Find(const std::string& rule_id) const {
  const auto found = by_id_.find(rule_id);
  return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

const Rule* RuleEngine::AllowingRule(const std::vector<Matched>& matches) const {
  for (const auto [rule, suppressed] : matches) {
    if (!suppressed && rules_[rule]->allows()) return rules_[rule].get();
  }
  return nullptr;
}

std::vector<Matched> RuleEngine::Evaluate(const Event& event) {
  std::vector<Matched> matches = matcher_->Match(event);
  const absl::Time time = event.time().value_or(now_);
  // The matcher knows no time, so it applies a filter that has expired too.
  const auto has_expired = [&](const auto& filter) { return filter->until <= time; };
  for (auto& [rule, suppressed] : matches) {
    if (suppressed && std::ranges::any_of(rules_[rule]->filters, has_expired))
      suppressed = !SuppressingFilter(*rules_[rule], event, time).empty();
  }
  const Rule* allowing = AllowingRule(matches);
  for (auto& [rule, suppressed] : matches) {
    suppressed |= !Silencer(*rules_[rule], event, time, accept_, allowing).empty();
  }
  return matches;
}

std::string RuleEngine::SuppressorOf(const RuleMatch& match) const {
  const Rule& rule = *rules_[match.rule];
  std::string filter = SuppressingFilter(rule, match.event->raw(), match.time);
  if (!filter.empty()) return filter;
  return std::string(Silencer(rule, match.event->raw(), match.time, accept_, match.allowing));
}

void RuleEngine::Process(const Event& event, bool same_exec) {
  AdvanceTo(event.time().value_or(now_));
  ++events_;
  std::vector<Matched> matches = Evaluate(event);
  CurrentEvent current(event, events_, context_);
  const Rule* allowing = AllowingRule(matches);
  Occurrences occurrences;
  for (const auto [rule, suppressed] : matches) {
    const auto earlier = std::ranges::find(previous_, rule, &Matched::rule);
    if (same_exec && earlier != previous_.end() && (suppressed || !earlier->suppressed)) continue;
    on_match_({rule, now_, &current, {}, suppressed, allowing});
    if (!suppressed && Feeds(rule, event))
      occurrences.push_back({rule, {now_, {{rules_[rule], current.Kept()}}}});
  }
  previous_ = std::move(matches);
  Correlate(occurrences);
}

bool RuleEngine::Feeds(size_t rule, const Event& event) const {
  return is_correlated_[rule] && !(rules_[rule]->attempt && event.is_attempt()) &&
         !rules_[rule]->TellsOfWithheld(event);
}

void RuleEngine::Correlate(Occurrences& occurrences) {
  if (occurrences.empty()) return;
  for (Running& running : correlations_) {
    // The last rule first, or an event that matches two would replace the start of a run.
    for (size_t member = running.members.size(); member-- > 0;) {
      for (size_t i = 0; i < occurrences.size(); ++i) {
        if (occurrences[i].first != running.members[member]) continue;
        Conclude(running.rule, occurrences[i].second.time,
                 running.correlator->Add(member, occurrences[i].second), occurrences);
      }
    }
    evictions_ += running.correlator->TakeEvictions();
  }
}

void RuleEngine::Conclude(size_t rule, absl::Time time, std::vector<Evidence> matches,
                          Occurrences& occurrences) {
  for (Evidence& match : matches) {
    on_match_({.rule = rule, .time = time, .evidence = match});
    if (Feeds(rule, match.back().kept->event))
      occurrences.push_back({rule, {time, std::move(match)}});
  }
}

void RuleEngine::CloseGroup(Running& running) {
  const absl::Time end = std::min(running.correlator->NextEnd(), now_);
  Occurrences occurrences;
  Conclude(running.rule, end, running.correlator->CloseNext(), occurrences);
  Correlate(occurrences);
}

void RuleEngine::AdvanceTo(absl::Time time) {
  now_ = time;
  const auto end = [](const Running& running) { return running.correlator->NextEnd(); };
  while (!correlations_.empty()) {
    Running& next = *std::ranges::min_element(correlations_, {}, end);
    if (end(next) >= now_) break;
    CloseGroup(next);
  }
}

void RuleEngine::Finish() {
  for (Running& running : correlations_) {
    while (!running.correlator->empty()) CloseGroup(running);
  }
}

void RuleEngine::ContinueFrom(RuleEngine& previous) {
  now_ = previous.now_;
  events_ = previous.events_;
  evictions_ = previous.evictions_;
  for (Running& old : previous.correlations_) {
    const std::optional<size_t> rule = Find(previous.rules_[old.rule]->info.id);
    const auto same = std::ranges::find(correlations_, rule.value_or(SIZE_MAX), &Running::rule);
    if (same != correlations_.end()) same->correlator->ContinueFrom(*old.correlator);
  }
}

}  // namespace picket

#include "findings/finding_book.h"

#include <algorithm>

#include "findings/identity.h"
#include "findings/status_records.h"

namespace picket {
namespace {

constexpr size_t kMostRuns = 8;
constexpr size_t kLongestRunId = 64;  // A replayed id may have any length.
constexpr absl::Duration kValuePause = absl::Minutes(1);
constexpr absl::Duration kResolvedRetention = absl::Hours(30 * 24);

const RedactedEvent& EventOf(const FoldedMatch& match) { return match.evidence.back().kept->event; }

// A window that ends too far ahead was opened by a wrong date, and silences nothing.
bool IsInWindow(const Finding& finding, const FoldedMatch& match) {
  return finding.window_end && *finding.window_end <= match.time + 2 * match.rule->fold.window;
}

// Keeps the first half and the latest.
void AddRun(std::vector<std::string>& runs, absl::string_view run) {
  if (run.empty() || (!runs.empty() && runs.back() == run)) return;
  std::erase(runs, run);
  if (runs.size() == kMostRuns) runs.erase(runs.begin() + kMostRuns / 2);
  runs.emplace_back(run);
}

bool HasUnpagedValues(const Finding& finding) {
  return !std::ranges::all_of(finding.values, &FindingValue::paged);
}

}  // namespace

FindingBook::FindingBook(size_t bytes) : table_(bytes / 3 * 2), ledger_(bytes / 3) {}

TrackedFinding* FindingBook::Find(const FoldedMatch& match) {
  TrackedFinding* finding = table_.Find(match.key);
  if (finding != nullptr || legacy_findings_ == 0) return finding;
  TrackedFinding* legacy = table_.Find(LegacyFindingId(*match.rule, EventOf(match)));
  if (legacy == nullptr || !legacy->is_legacy()) return nullptr;
  const Evidence evidence = legacy->evidence;
  const Event* saved = evidence.empty() ? nullptr : evidence.back().kept->event.operator->();
  if (!ContinuesLegacyFinding(saved, EventOf(match))) return nullptr;

  Finding carried = *legacy;
  Remove(*legacy);
  carried.key = match.key;
  finding = &Open(std::move(carried), match);
  finding->evidence = evidence;
  Describe(*finding, match, BuildAlert({match.rule, Cause::kMatch, match.time}, match.evidence));
  // Which values it has told is known only from its latest event. Without one, they wait for the
  // reminder.
  finding->value_list.Add(saved != nullptr ? SecretsToRotate(*match.rule, evidence) : match.secrets,
                          match.time);
  finding->value_list.TakeNews(/*page=*/false);
  Schedule(*finding);
  return finding;
}

std::optional<Cause> FindingBook::Weigh(const TrackedFinding* finding, const FoldedMatch& match) {
  if (finding == nullptr || !finding->told || !IsInWindow(*finding, match)) return Cause::kMatch;
  const Urgency urgency = finding->value_list.Weigh(match.secrets, match.time);
  if (urgency < Urgency::kNow) return std::nullopt;
  return urgency == Urgency::kPage ? Cause::kMatch : Cause::kNewValues;
}

void FindingBook::Count(TrackedFinding& finding, FoldedMatch match) {
  Take(finding, match);
  ++finding.repeats;
  finding.evidence = std::move(match.evidence);
  if (finding.value_list.has_untold())
    finding.values_due = std::min(finding.values_due, match.time + kValuePause);
  Schedule(finding);
  KeepToBudget(match.time);
}

void FindingBook::Tell(TrackedFinding* known, const FoldedMatch& match, Cause cause, Alert alert) {
  TrackedFinding& finding =
      known != nullptr
          ? *known
          : Open({.id = match.key, .key = match.key, .state = {.first_seen = match.time}}, match);
  alert.is_update = known != nullptr && finding.told && finding.state.is_open();
  if (!finding.state.is_open()) {
    finding.state.resolution = Resolution::kOpen;
    ++finding.reopenings;
    mends_.Add(finding);
  }
  if (cause == Cause::kMatch) Describe(finding, match, alert);
  if (!IsInWindow(finding, match)) {
    finding.window_end = match.time + match.rule->fold.window;
    finding.window_ended = absl::InfinitePast();
  }
  Take(finding, match);
  alert.count += finding.repeats;
  finding.told = true;
  WriteAbout(finding, std::move(alert), /*page=*/cause == Cause::kMatch);
  Schedule(finding);
  KeepToBudget(match.time);
}

TrackedFinding& FindingBook::Open(Finding fresh, const FoldedMatch& match) {
  fresh.rule = {match.rule, &match.rule->info};
  fresh.workload = WorkloadOf(EventOf(match));
  TrackedFinding& finding = table_.Add(std::move(fresh), ActorOf(EventOf(match)));
  finding.source = match.rule;
  if (match.rule->TellsOfWithheld(EventOf(match)))
    finding.subject = SubjectOf(*match.rule, EventOf(match));
  mends_.Add(finding);
  return finding;
}

void FindingBook::Describe(TrackedFinding& finding, const FoldedMatch& match, const Alert& alert) {
  finding.rule = alert.rule;
  finding.step_rule_id = match.evidence.back().rule->info.id;
  finding.fold_fields = match.rule->fold.fields;
  finding.acceptable = match.rule->acceptable;
  finding.message = alert.message;
  finding.subject = SubjectOf(*match.rule, EventOf(match));
  finding.subject_bytes = BytesOfSubject(*finding.subject);
}

void FindingBook::Take(TrackedFinding& finding, const FoldedMatch& match) {
  const Event& event = EventOf(match);
  ++finding.state.count;
  finding.state.first_seen = std::min(finding.state.first_seen, match.time);
  finding.state.last_seen = match.time;
  finding.agent_guid = std::string(event.Text(Field::kAgentGuid).substr(0, kLongestRunId));
  AddRun(finding.runs, StoryOf(event).substr(0, kLongestRunId));
  finding.value_list.Add(match.secrets, match.time);
  finding.window = match.rule->fold.window;
  mends_.NoteMatch(finding);
}

void FindingBook::NoteEvent(const Event& event, absl::Time time) {
  // What was cut from a run may have been the fault.
  if (!mends_.empty() && event.Flag(Field::kToolEntry) && event.Count(Field::kTruncated) == 0)
    mends_.NoteToolRun(WorkloadOf(event), event, time);
}

void FindingBook::AttendNext() {
  const absl::Time time = NextDue();
  if (table_.NextDue() == time) return Attend(table_.Next(), time);
  if (mends_.ConcludeNext(is_alive_)) ResolveMended(time);
}

void FindingBook::Attend(TrackedFinding& finding, absl::Time time) {
  if (!finding.state.is_open()) return Remove(finding);
  if (finding.window_end == time) {
    // A condition that still stands is the same finding: its repeats wait for the next reminder.
    const bool stands = finding.repeats > 0 || HasUnpagedValues(finding);
    if (stands) WriteRepeats(finding, Cause::kRepeats, time);
    finding.window_ended = time;
    finding.window_end.reset();
    if (stands && finding.source) finding.window_end = time + finding.source->fold.window;
    if (finding.is_legacy() && !finding.window_end) return Remove(finding);
  } else if (finding.values_due == time) {
    WriteRepeats(finding, Cause::kNewValues, time);
  } else {
    Resolve(finding, Resolution::kQuiet, time);
  }
  Schedule(finding);
}

void FindingBook::WriteRepeats(TrackedFinding& finding, Cause cause, absl::Time time) {
  const bool page = cause == Cause::kRepeats;
  if (finding.source && !finding.evidence.empty()) {
    WriteAbout(
        finding,
        BuildAlert({finding.source, cause, time, finding.id, finding.repeats}, finding.evidence),
        page);
  } else if (!finding.is_legacy()) {
    WriteAbout(finding, CountRecord(finding, page, time), page);
  }
}

void FindingBook::WriteAbout(TrackedFinding& finding, Alert alert, bool page) {
  std::ranges::move(finding.value_list.TakeNews(page), std::back_inserter(alert.rotate));
  DropRepeatedSecrets(alert.rotate);
  std::erase_if(alert.rotate,
                [&](const auto& s) { return ledger_.IsRotated(finding.workload, s); });
  alert.finding_id = finding.id;
  alert.finding = finding.state;
  finding.repeats = 0;
  finding.evidence = {};
  finding.values_due = absl::InfiniteFuture();
  write_(std::move(alert));
}

// An act stays open until what it took is rotated.
void FindingBook::ResolveMended(absl::Time time) {
  for (TrackedFinding* finding : table_.All()) {
    if (!finding->state.is_open() || finding->is_legacy() || !finding->source ||
        !mends_.IsMended(*finding)) {
      continue;
    }
    if (finding->source->standing || (!finding->values.empty() && LeftToRotate(*finding).empty())) {
      Resolve(*finding, Resolution::kMended, time);
      Schedule(*finding);
    }
  }
}

void FindingBook::Resolve(TrackedFinding& finding, Resolution resolution, absl::Time time) {
  if (finding.repeats > 0 || finding.value_list.has_untold())
    WriteRepeats(finding, Cause::kRepeatsAtStop, time);
  mends_.Remove(finding);
  finding.state.resolution = resolution;
  finding.resolved_at = time;
  finding.window_end.reset();
  write_(ResolvedRecord(finding, LeftToRotate(finding)));
}

std::vector<SecretDetail> FindingBook::LeftToRotate(const Finding& finding) const {
  std::vector<SecretDetail> left;
  for (const FindingValue& value : finding.values) {
    if (!ledger_.IsRotated(finding.workload, value.secret)) left.push_back(value.secret);
  }
  return left;
}

void FindingBook::ReviewSecrets(absl::Time now) {
  const std::vector<const Exposure*> changed = ledger_.Review(is_alive_, now);
  if (changed.empty()) return;
  for (Alert& record : SecretRecords(changed)) {
    if (const TrackedFinding* finding = table_.FindById(record.finding_id))
      record.finding = finding->state;
    write_(std::move(record));
  }
  ResolveMended(now);
}

void FindingBook::Finish(absl::Time now) {
  mends_.ConcludeRestarts(is_alive_);
  ResolveMended(now);
  for (TrackedFinding* finding : table_.All()) {
    if (!finding->value_list.has_untold()) continue;
    WriteRepeats(*finding, Cause::kNewValues, now);
    Schedule(*finding);
  }
}

void FindingBook::ReportCounts(absl::Time now) {
  for (TrackedFinding* finding : table_.All()) {
    if (finding->repeats == 0) continue;
    WriteRepeats(*finding, Cause::kRepeatsAtStop, now);
    Schedule(*finding);
  }
}

void FindingBook::MarkUntold(const std::string& finding_id) {
  if (TrackedFinding* finding = table_.FindById(finding_id)) {
    finding->told = false;
    finding->value_list.MarkUntold();
  }
}

void FindingBook::Schedule(TrackedFinding& finding) {
  absl::Time due = finding.resolved_at + kResolvedRetention;
  if (finding.state.is_open()) {
    // It is not quiet while its window is open.
    const absl::Time quiet = std::max(finding.state.last_seen + quiet_time_, finding.window_ended);
    due = std::min(finding.window_end.value_or(quiet), finding.values_due);
  }
  table_.Update(finding, due);
}

void FindingBook::Remove(TrackedFinding& finding) {
  if (finding.is_legacy()) {
    --legacy_findings_;
  } else if (finding.state.is_open()) {
    mends_.Remove(finding);
  }
  table_.Remove(finding);
}

// An evicted finding tells its count and its values, and alerts anew when it next occurs.
void FindingBook::KeepToBudget(absl::Time now) {
  while (TrackedFinding* victim = table_.NextVictim()) {
    if (victim->repeats > 0) WriteRepeats(*victim, Cause::kRepeatsAtStop, now);
    evictions_ += victim->window_end.has_value();
    Remove(*victim);
  }
}

}  // namespace picket

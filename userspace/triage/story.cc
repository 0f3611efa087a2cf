#include "triage/story.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/units.h"
#include "format/event_text.h"
#include "format/format.h"

namespace picket {
namespace {

constexpr size_t kMostRunsTold = 3;
constexpr char kNoEvents[] = "The history has none of its events.";

void AddFact(Story::Facts& facts, std::string label, absl::string_view text) {
  if (!text.empty()) facts.emplace_back(std::move(label), text);
}

std::string Who(const Event& event) {
  std::vector<std::string> parts;
  const auto add = [&](absl::string_view label, absl::string_view text) {
    if (!text.empty()) parts.push_back(absl::StrCat(label, text));
  };
  add("", event.Text(Field::kAgent));
  add("user ", UserOf(event));
  add("host ", event.Text(Field::kHostname));
  add("container ", ContainerLabel(event));
  add("image ", event.Text(Field::kContainerImage));
  add("in ", event.Text(Field::kProjectDir));
  return absl::StrJoin(parts, ", ");
}

// Its first event that names the model's command, else its first; null if it has none.
const Event* EntryOf(const RunHistory& run) {
  for (const RedactedEvent& event : run.events) {
    if (event->Has(Field::kToolCommand)) return event.operator->();
  }
  if (!run.events.empty()) return run.events.front().operator->();
  return run.records.empty() ? nullptr : run.records.front().event.operator->();
}

Story::Run TellRun(const NamedRun& run, size_t most_rows) {
  Story::Run told{.title = "Tool run " + run.id};
  const Event* entry = EntryOf(run);
  if (entry == nullptr) {
    AddFact(told.facts, "note", kNoEvents);
    return told;
  }
  if (!entry->Has(Field::kToolCallId)) told.title = "The agent itself, " + run.id;
  told.command = std::string(entry->Text(Field::kToolCommand));
  told.rows = Timeline(run, most_rows);
  if (!told.rows.empty()) AddFact(told.facts, "began", FormatSecond(told.rows.front().time));
  AddFact(told.facts, "agent", Who(*entry));
  AddFact(told.facts, "session", entry->Text(Field::kAgentSession));
  if (run.events.empty()) {
    AddFact(told.facts, "note", kNoEvents);
  } else if (entry->Flag(Field::kToolEntry)) {
    const std::string names = absl::StrJoin(entry->List(Field::kSecrets), ", ");
    AddFact(told.facts, "given", names.empty() ? "no secrets" : names);
    AddFact(told.facts, "withheld", absl::StrJoin(entry->List(Field::kWithheldSecrets), ", "));
  } else if (entry->Has(Field::kToolCommand)) {
    AddFact(told.facts, "note", "Its beginning is not in the history.");
  }
  if (run.missing_events > 0)
    AddFact(told.facts, "note",
            absl::StrCat("The history had no room for ", run.missing_events, " of its events."));
  return told;
}

void TellRuns(const Case& found, size_t most_rows, Story& story) {
  for (size_t i = 0; i < found.runs.size(); ++i) {
    const NamedRun& run = found.runs[i];
    if (found.runs.size() <= kMostRunsTold || i == 0 || i + 1 == found.runs.size()) {
      story.runs.push_back(TellRun(run, most_rows));
    } else {
      const Event* entry = EntryOf(run);
      story.other_runs.emplace_back(run.id,
                                    entry != nullptr ? entry->Text(Field::kToolCommand) : "");
    }
  }
}

void TellFinding(const Finding& finding, Story& story) {
  const FindingState& state = finding.state;
  story.state = std::string(state.name());
  AddFact(story.facts, "seen",
          state.count == 1
              ? "once, at " + FormatSecond(state.last_seen)
              : absl::StrCat(state.count, " times, from ", FormatSecond(state.first_seen), " to ",
                             FormatSecond(state.last_seen)));
  if (!state.is_open()) {
    AddFact(
        story.facts, "resolved",
        absl::StrCat(FormatSecond(finding.resolved_at), ", as ", ResolutionName(state.resolution)));
  }
  if (state.dropped_values > 0) {
    AddFact(story.facts, "note",
            absl::StrCat(Counted(state.dropped_values, "older secret value"),
                         " went to the feed, and are not kept here."));
  }
}

Story::Record TellRecord(const Alert& record) {
  const absl::string_view kind = record.type == Alert::Type::kSecret ? StatusName(record.status)
                                 : record.type == Alert::Type::kResolved
                                     ? TypeName(record.type)
                                     : LevelName(record.rule->level);
  return {record.time, std::string(kind),
          record.count > 1 ? absl::StrCat(record.message, " (", record.count, " times)")
                           : record.message};
}

void TellAlert(const Case& found, const SavedFindings& saved, Story& story) {
  const bool is_finding = found.kind == Case::Kind::kFinding;
  const Alert* first = found.records.empty() ? nullptr : &found.records.front();
  const Finding* finding = found.finding ? &*found.finding : nullptr;
  if (first == nullptr && finding == nullptr) return;
  const bool by_finding = first == nullptr || (is_finding && finding != nullptr);
  story.title = absl::StrCat(is_finding ? "Finding " : "Alert ", found.id);
  story.rule = by_finding ? finding->rule : first->rule;
  story.message = by_finding ? finding->message : first->message;
  const Event* event = by_finding ? EventOf(*finding) : first->event.operator->();
  if (event != nullptr) AddFact(story.facts, "who", Who(*event));
  if (!by_finding) AddFact(story.facts, "time", FormatSecond(first->time));
  if (!by_finding && found.runs.empty()) AddFact(story.facts, "command", OwnCommand(*event));
  if (!is_finding && finding != nullptr) AddFact(story.facts, "finding", finding->id);
  if (finding != nullptr) TellFinding(*finding, story);

  const SecretIndex index(saved);
  const std::string workload(finding != nullptr ? finding->workload
                                                : event->Text(Field::kWorkloadId));
  story.secrets = by_finding ? index.ValuesOf(*finding)
                             : index.WithStatus(workload, first->secrets.empty() ? first->rotate
                                                                                 : first->secrets);
  AddFact(
      story.facts, "respond",
      absl::StrJoin(absl::StrSplit(story.rule->response, absl::ByAnyChar(" \n"), absl::SkipEmpty()),
                    " "));
  for (const std::string& reference : story.rule->references)
    AddFact(story.facts, "reference", reference);
  if (is_finding)
    std::ranges::transform(found.records, std::back_inserter(story.records), TellRecord);
}

}  // namespace

Story TellStory(const Case& found, const SavedFindings& saved, size_t most_rows) {
  Story story;
  TellAlert(found, saved, story);
  TellRuns(found, most_rows, story);
  return story;
}

}  // namespace picket

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "schema/field.h"

namespace picket {

// The values of `enforcement`.
inline constexpr absl::string_view kWithheld = "withheld";
inline constexpr absl::string_view kPrevented = "prevented";
inline constexpr absl::string_view kKilled = "killed";

// What an operator needs to rotate a secret. Never its value.
struct SecretDetail {
  std::string name;
  std::string provider;
  std::string fingerprint;  // Keyed hash of the value.
  std::string key_id;       // Of the fingerprint key: fingerprints compare only under one key.

  bool operator==(const SecretDetail&) const = default;
};

// One flat event. Each field is absent, or a list of UTF-8 texts: a scalar has one, a number is its
// decimal text and a flag is "true" or "false". Its own text shares one buffer, so an event that is
// cleared and filled again allocates nothing. A change invalidates the views that it gave out.
//
// A copy owns all its text, and threads may share it. A move goes on borrowing.
class Event {
 public:
  Event() = default;
  Event(const Event& other);
  Event& operator=(const Event& other) { return *this = Event(other); }
  Event(Event&&) = default;
  Event& operator=(Event&&) = default;

  bool Has(Field field) const { return SourceOf(field) != Source::kAbsent; }
  // How many texts the field has: 0 if it is absent or an empty list.
  size_t Count(Field field) const { return Has(field) ? SlotOf(field).count : 0; }
  absl::string_view At(Field field, size_t index) const {
    if (SourceOf(field) != Source::kOwned) return Fetch(field, index);
    const Extent& text = data_.texts[SlotOf(field).start + index];
    return {data_.bytes.data() + text.start, text.size};
  }
  // The first text, or "".
  absl::string_view Text(Field field) const { return Count(field) > 0 ? At(field, 0) : ""; }
  std::vector<absl::string_view> List(Field field) const;
  // Calls `visit` with each of the field's texts. Faster than At() for a list.
  template <typename Visit>
  void ForEachText(Field field, Visit visit) const;
  bool Flag(Field field) const { return Text(field) == "true"; }

  struct Size {
    size_t texts = 0;
    size_t bytes = 0;
  };
  // Of all fields together. It may count text that was set again or removed.
  Size size() const;

  EventType type() const { return data_.type; }
  void set_type(EventType type) { Set(Field::kEventType, Kind(type).name); }
  // Empty if the field `time` is absent, or was set to a text that isn't RFC 3339.
  std::optional<absl::Time> time() const { return Has(Field::kTime) ? data_.time : std::nullopt; }
  std::optional<absl::Time> Time() const { return time(); }
  // Keeps microseconds, as a recording does. The field's text is made when it is first read.
  void set_time(absl::Time time);
  // A refused open, a failed connect, or what protection prevented.
  bool is_attempt() const {
    return Flag(Field::kDenied) || Text(Field::kResult) == "failed" ||
           Text(Field::kEnforcement) == kPrevented;
  }

  // Marks an exec that begins a tool run.
  void set_has_tool_call(bool has) { data_.has_tool_call = has; }
  bool has_tool_call() const { return data_.has_tool_call; }
  // A View() as that tool_call, with an id of its own and `tool_command`, if any, as its command.
  Event ToolCall() const;
  // An event that borrows every field from this one, which must outlive it and stay unchanged.
  Event View() const;

  void Set(Field field, absl::string_view text) {
    SetEmptyList(field);
    Append(field, text);
  }
  void SetNumber(Field field, int64_t number);
  void SetFlag(Field field, bool value) { Set(field, value ? "true" : "false"); }
  void SetEmptyList(Field field) { Point(field, Source::kOwned, data_.texts.size(), 0); }
  template <typename Texts>
  void SetList(Field field, const Texts& texts) {
    SetEmptyList(field);
    for (const auto& text : texts) Append(field, text);
  }
  // Adds to a list, making the field present.
  void Append(Field field, absl::string_view text);
  // In O(1), for any field but `event_type` and `time`. What is lent, the span's own array too,
  // must last until the event is cleared, destroyed or told to Own() it.
  void Borrow(Field field, absl::string_view text);
  void Borrow(Field field, absl::Span<const absl::string_view> texts);
  void Borrow(Field field, const std::vector<std::string>& texts);
  void Own();
  void Remove(Field field) { Point(field, Source::kAbsent, 0, 0); }
  void Clear();

  std::vector<SecretDetail>& secret_details() { return data_.secret_details; }
  const std::vector<SecretDetail>& secret_details() const { return data_.secret_details; }

 private:
  enum class Source : uint8_t {
    kAbsent,
    kOwned,
    kLentText,
    kLentList,
    kLentStrings,
    kViewed,
    kTime
  };
  struct Slot {
    uint32_t start;  // Into the vector of its source.
    uint32_t count;
  };
  struct Extent {
    uint32_t start;  // Into `bytes`.
    uint32_t size;
  };
  struct Data {
    // What every match reads comes first, in few cache lines.
    EventType type = EventType::kOther;
    std::array<Source, kFieldCount> sources{};
    std::vector<Extent> texts;
    std::string bytes;
    std::array<Slot, kFieldCount> slots{};
    std::vector<absl::string_view> lent_texts;
    std::vector<const absl::string_view*> lent_lists;
    std::vector<const std::string*> lent_strings;
    const Event* viewed = nullptr;
    bool has_tool_call = false;
    std::optional<absl::Time> time;
    mutable std::string time_text;
    std::vector<SecretDetail> secret_details;
  };

  Source SourceOf(Field field) const { return data_.sources[static_cast<size_t>(field)]; }
  const Slot& SlotOf(Field field) const { return data_.slots[static_cast<size_t>(field)]; }
  void Point(Field field, Source source, uint32_t start, uint32_t count) {
    data_.sources[static_cast<size_t>(field)] = source;
    data_.slots[static_cast<size_t>(field)] = {start, count};
  }
  void Store(absl::string_view text);
  absl::string_view Fetch(Field field, size_t index) const;

  Data data_;
};

template <typename Visit>
void Event::ForEachText(Field field, Visit visit) const {
  const auto [start, count] = SlotOf(field);
  if (SourceOf(field) == Source::kOwned) {
    const char* const bytes = data_.bytes.data();
    for (const Extent& text : absl::MakeConstSpan(data_.texts.data() + start, count))
      visit(absl::string_view(bytes + text.start, text.size));
  } else if (SourceOf(field) == Source::kLentStrings) {
    for (const std::string& text : absl::MakeConstSpan(data_.lent_strings[start], count))
      visit(absl::string_view(text.data(), text.size()));
  } else if (Has(field)) {
    for (size_t i = 0; i < count; ++i) visit(Fetch(field, i));
  }
}

}  // namespace picket

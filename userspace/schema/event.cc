#include "schema/event.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/units.h"

namespace picket {
namespace {

// The form that the sensor writes, which absl::ParseTime takes ten times as long to read.
std::optional<absl::Time> ParseUtcTime(absl::string_view text) {
  constexpr absl::string_view kForm = "0000-00-00T00:00:00.000000000";
  if (text.size() < 20 || text.size() == 21 || text.size() > 30 || text.back() != 'Z') return {};
  std::array<int, 7> parts{};
  for (size_t i = 0, part = 0; i < kForm.size(); ++i) {
    const char byte = i + 1 < text.size() ? text[i] : kForm[i];
    if (kForm[i] == '0' ? byte < '0' || byte > '9' : byte != kForm[i]) return {};
    if (kForm[i] == '0') parts[part] = parts[part] * 10 + (byte - '0');
    part += kForm[i] != '0';
  }
  const auto [year, month, day, hour, minute, second, nanoseconds] = parts;
  const absl::CivilSecond civil(year, month, day, hour, minute, second);
  if (civil.month() != month || civil.day() != day || hour > 23 || minute > 59 || second > 59)
    return {};
  return absl::FromUnixSeconds(civil - absl::CivilSecond()) + absl::Nanoseconds(nanoseconds);
}

std::optional<absl::Time> ParseEventTime(absl::string_view text) {
  if (const std::optional<absl::Time> time = ParseUtcTime(text)) return time;
  absl::Time time;
  const bool parsed = absl::ParseTime(absl::RFC3339_full, text, &time, nullptr);
  if (!parsed || time == absl::InfinitePast() || time == absl::InfiniteFuture()) return {};
  return time;
}

}  // namespace

absl::string_view Event::Fetch(Field field, size_t index) const {
  const Slot& slot = SlotOf(field);
  if (SourceOf(field) == Source::kLentText) return data_.lent_texts[slot.start];
  if (SourceOf(field) == Source::kLentList) return data_.lent_lists[slot.start][index];
  if (SourceOf(field) == Source::kLentStrings) return data_.lent_strings[slot.start][index];
  if (SourceOf(field) == Source::kViewed) return data_.viewed->At(field, index);
  if (data_.time_text.empty() && data_.time) data_.time_text = picket::FormatTime(*data_.time);
  return data_.time_text;
}

std::vector<absl::string_view> Event::List(Field field) const {
  std::vector<absl::string_view> texts(Count(field));
  for (size_t i = 0; i < texts.size(); ++i) texts[i] = At(field, i);
  return texts;
}

void Event::set_time(absl::Time time) {
  Point(Field::kTime, Source::kTime, 0, 1);
  data_.time = absl::FromUnixMicros(absl::ToUnixMicros(time));
  data_.time_text.clear();
}

Event Event::View() const {
  Event view;
  view.data_ = {.type = type(), .viewed = this, .time = time(), .secret_details = secret_details()};
  for (const FieldInfo& info : kFields) {
    if (Has(info.field)) view.Point(info.field, Source::kViewed, 0, Count(info.field));
  }
  return view;
}

Event Event::ToolCall() const {
  Event call = View();
  call.set_type(EventType::kToolCall);
  if (Has(Field::kEventId)) call.Set(Field::kEventId, absl::StrCat(Text(Field::kEventId), "-call"));
  if (Has(Field::kToolCommand)) call.Borrow(Field::kCommand, Text(Field::kToolCommand));
  return call;
}

void Event::SetNumber(Field field, int64_t number) { Set(field, absl::AlphaNum(number).Piece()); }

void Event::Append(Field field, absl::string_view text) {
  Slot& slot = data_.slots[static_cast<size_t>(field)];
  auto& texts = data_.texts;
  if (SourceOf(field) == Source::kAbsent) SetEmptyList(field);
  if (SourceOf(field) != Source::kOwned) SetList(field, List(field));
  if (slot.start + slot.count != texts.size()) {
    // Another field was set since, so this one's texts move to the end.
    const uint32_t old_start = std::exchange(slot.start, texts.size());
    for (uint32_t i = 0; i < slot.count; ++i) texts.push_back(texts[old_start + i]);
  }
  if (field == Field::kEventType) data_.type = ParseEventType(text);
  if (field == Field::kTime && slot.count == 0) data_.time = ParseEventTime(text);
  Store(text);
  ++slot.count;
}

void Event::Store(absl::string_view text) {
  data_.texts.push_back(
      {static_cast<uint32_t>(data_.bytes.size()), static_cast<uint32_t>(text.size())});
  data_.bytes.append(text.data(), text.size());
}

void Event::Borrow(Field field, absl::string_view text) {
  Point(field, Source::kLentText, data_.lent_texts.size(), 1);
  data_.lent_texts.push_back(text);
}

void Event::Borrow(Field field, absl::Span<const absl::string_view> texts) {
  Point(field, Source::kLentList, data_.lent_lists.size(), texts.size());
  data_.lent_lists.push_back(texts.data());
}

void Event::Borrow(Field field, const std::vector<std::string>& texts) {
  Point(field, Source::kLentStrings, data_.lent_strings.size(), texts.size());
  data_.lent_strings.push_back(texts.data());
}

Event::Size Event::size() const {
  Size size{data_.texts.size(), data_.bytes.size()};
  for (size_t field = 0; field < kFieldCount; ++field) {
    if (data_.sources[field] <= Source::kOwned) continue;
    size.texts += data_.slots[field].count;
    ForEachText(static_cast<Field>(field),
                [&](absl::string_view text) { size.bytes += text.size(); });
  }
  return size;
}

// In two allocations, and without the text of fields that were set again.
Event::Event(const Event& other)
    : data_{.type = other.type(),
            .has_tool_call = other.has_tool_call(),
            .time = other.time(),
            .secret_details = other.secret_details()} {
  Size size;
  for (size_t field = 0; field < kFieldCount; ++field) {
    if (other.data_.sources[field] == Source::kAbsent) continue;
    size.texts += other.data_.slots[field].count;
    other.ForEachText(static_cast<Field>(field),
                      [&](absl::string_view text) { size.bytes += text.size(); });
  }
  data_.texts.resize(size.texts);
  data_.bytes.resize(size.bytes);
  Extent* const texts = data_.texts.data();
  char* const bytes = data_.bytes.data();
  uint32_t stored = 0;
  uint32_t end = 0;
  for (size_t field = 0; field < kFieldCount; ++field) {
    if (other.data_.sources[field] == Source::kAbsent) continue;
    Point(static_cast<Field>(field), Source::kOwned, stored, other.data_.slots[field].count);
    other.ForEachText(static_cast<Field>(field), [&](absl::string_view text) {
      texts[stored++] = {end, static_cast<uint32_t>(text.size())};
      end += text.copy(bytes + end, text.size());
    });
  }
}

void Event::Own() {
  if (std::ranges::max(data_.sources) > Source::kOwned) *this = Event(*this);
}

void Event::Clear() {
  data_.sources = {};
  data_.type = EventType::kOther;
  data_.has_tool_call = false;
  data_.time.reset();
  data_.texts.clear();
  data_.bytes.clear();
  data_.lent_texts.clear();
  data_.lent_lists.clear();
  data_.lent_strings.clear();
  data_.secret_details.clear();
}

}  // namespace picket

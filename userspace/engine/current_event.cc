#include "engine/current_event.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "base/units.h"

namespace picket {
namespace {

constexpr size_t kKeptFieldBytes = 4 * kKiB;
constexpr size_t kLongFieldBytes = 2 * kKeptFieldBytes;
constexpr size_t kBytesPerText = 8;
constexpr size_t kMostLongEvents = 16;

// Counts no further than just past `enough`.
size_t SizeOf(const Event& event, Field field, size_t enough) {
  size_t bytes = 0;
  for (size_t i = 0; i < event.Count(field) && bytes <= enough; ++i)
    bytes += event.At(field, i).size() + kBytesPerText;
  return bytes;
}

// Of all fields, and perhaps a little more.
size_t SizeOf(const Event& event) {
  const Event::Size size = event.size();
  return size.bytes + size.texts * kBytesPerText;
}

// The redactor reads these two together.
bool IsArguments(Field field) { return field == Field::kArgv || field == Field::kCommand; }

bool FitsWhole(const Event& event) {
  const auto fits = [&](const FieldInfo& info) {
    return SizeOf(event, info.field, kKeptFieldBytes) <= kKeptFieldBytes;
  };
  return !event.Has(Field::kScript) &&
         (SizeOf(event) <= kKeptFieldBytes || std::ranges::all_of(kFields, fits));
}

bool Agree(const Event& a, const Event& b, Field field) {
  if (a.Count(field) != b.Count(field)) return false;
  for (size_t i = 0; i < a.Count(field); ++i) {
    if (a.At(field, i) != b.At(field, i)) return false;
  }
  return true;
}

}  // namespace

std::shared_ptr<const KeptEvent> CurrentEvent::Keep(RedactedEvent event, bool is_whole) const {
  KeptEvent kept{.serial = serial_, .is_whole = is_whole};
  if (!is_whole) event.Remove(Field::kScript);
  kept.event = is_whole ? std::move(event) : event.Cut(kKeptFieldBytes);
  for (const Field field : context_.identity_fields) {
    if (!Agree(raw_, kept.event, field))
      kept.digests.emplace_back(field, context_.digest(KeyOf(raw_, {field})));
  }
  kept.bytes = SizeOf(kept.event);
  for (const SecretDetail& secret : kept.event->secret_details())
    kept.bytes += sizeof secret + secret.name.size() + secret.fingerprint.size();
  kept.bytes = sizeof kept + kept.bytes * 3 / 2;  // Buffers grow by doubling.
  return std::make_shared<KeptEvent>(std::move(kept));
}

const RedactedEvent& CurrentEvent::Redacted() {
  if (kept_ != nullptr && kept_->is_whole) return kept_->event;
  if (!redacted_) redacted_ = context_.redact(raw_);
  return *redacted_;
}

const std::vector<Field>& CurrentEvent::LongFields() {
  if (long_fields_) return *long_fields_;
  const auto is_long = [&](Field f) {
    return raw_.Has(f) && SizeOf(raw_, f, kLongFieldBytes) > kLongFieldBytes;
  };
  const bool long_arguments = is_long(Field::kArgv) || is_long(Field::kCommand);
  std::vector<Field>& fields = long_fields_.emplace();
  for (const FieldInfo& info : kFields) {
    if (raw_.Has(info.field) && (IsArguments(info.field) ? long_arguments : is_long(info.field)))
      fields.push_back(info.field);
  }
  return fields;
}

// A field is left out whole and never cut, since half a secret would escape the redactor.
const RedactedEvent& CurrentEvent::RedactedWith(absl::Span<const Field> fields) {
  if (LongFields().empty()) return Redacted();
  Event view = raw_.View();
  for (const Field field : LongFields()) {
    const auto needs = [&](Field f) {
      return f == field || (IsArguments(f) && IsArguments(field));
    };
    if (std::ranges::none_of(fields, needs)) view.Remove(field);
  }
  return partial_.emplace(context_.redact(view));
}

size_t CurrentEvent::HashOfLongFields() {
  size_t hash = absl::HashOf(ActorOf(raw_), raw_.List(Field::kTruncated));
  for (const Field field : LongFields()) {
    hash = absl::HashOf(hash, field, raw_.Count(field));
    for (size_t i = 0, bytes = 0; i < raw_.Count(field) && bytes < kLongFieldBytes; ++i) {
      const absl::string_view text = raw_.At(field, i);
      hash = absl::HashOf(hash, text.size(), text.substr(0, kLongFieldBytes));
      bytes += text.size() + kBytesPerText;
    }
  }
  return hash;
}

const std::shared_ptr<const KeptEvent>& CurrentEvent::Kept() {
  if (kept_ != nullptr) return kept_;
  if (LongFields().empty() && !redacted_) {
    redacted_ = context_.redact(raw_);
    // Most events need no cut, and so no second copy.
    if (FitsWhole(*redacted_)) return kept_ = Keep(*std::exchange(redacted_, std::nullopt), true);
  }
  if (LongFields().empty() || (Bit(raw_.type()) & kOnExec) != 0) return kept_ = Keep(Redacted());
  // Only the start of a long field is kept, so one that begins as before needs no new redaction.
  auto& known = context_.long_events;
  const size_t hash = HashOfLongFields();
  const auto earlier =
      std::ranges::find(known, hash, [](const auto& entry) { return entry.first; });
  if (earlier == known.end()) {
    if (known.size() == kMostLongEvents) known.pop_front();
    return kept_ = known.emplace_back(hash, Keep(Redacted())).second;
  }
  RedactedEvent event = RedactedWith({});
  const RedactedEvent& lender = earlier->second->event;
  for (const Field field : LongFields()) event.CopyField(field, lender);
  if (lender->Has(Field::kTruncated)) event.CopyField(Field::kTruncated, lender);
  return kept_ = Keep(std::move(event));
}

}  // namespace picket

#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "absl/container/btree_set.h"
#include "engine/evidence.h"

namespace picket {

using Redact = std::function<RedactedEvent(const Event&)>;
// A keyed hash, which gives away nothing of the text.
using Digest = std::function<std::string(absl::string_view)>;

// The event in hand, with the redacted copies of it that are made when first needed.
//
// A process with a megabyte of arguments lends them to each of its opens and connects. Only
// Redacted() costs that much every time.
class CurrentEvent {
 public:
  // What lasts from one event to the next.
  struct Context {
    Redact redact;
    Digest digest;
    absl::btree_set<Field> identity_fields;  // Those that rules fold or group by.
    // The latest kept events that had long fields, each with a hash of how those began.
    std::deque<std::pair<size_t, std::shared_ptr<const KeptEvent>>> long_events;
  };

  // `raw` and `context` must outlive this.
  CurrentEvent(const Event& raw, uint64_t serial, Context& context)
      : raw_(raw), serial_(serial), context_(context) {}

  const Event& raw() const { return raw_; }
  uint64_t serial() const { return serial_; }
  const RedactedEvent& Redacted();
  // Has `fields` and every short field whole, and may lack the rest. Valid until the next call.
  const RedactedEvent& RedactedWith(absl::Span<const Field> fields);
  const std::shared_ptr<const KeptEvent>& Kept();

 private:
  const std::vector<Field>& LongFields();
  size_t HashOfLongFields();
  std::shared_ptr<const KeptEvent> Keep(RedactedEvent event, bool is_whole = false) const;

  const Event& raw_;
  uint64_t serial_;
  Context& context_;
  std::optional<std::vector<Field>> long_fields_;
  std::optional<RedactedEvent> redacted_;
  std::optional<RedactedEvent> partial_;
  std::shared_ptr<const KeptEvent> kept_;
};

}  // namespace picket

#pragma once

#include <functional>
#include <optional>

#include "engine/evidence.h"

namespace picket {

// The event in hand, with the copies of it that are made when first needed.
class CurrentEvent {
 public:
  using Redact = std::function<Event(const Event&)>;

  // `raw` and `redact`, which may be empty, must outlive this.
  CurrentEvent(const Event& raw, uint64_t serial, const Redact& redact)
      : raw_(raw), serial_(serial), redact_(redact) {}

  const Event& raw() const { return raw_; }
  uint64_t serial() const { return serial_; }

  const Event& Redacted() {
    if (!redact_) return raw_;
    if (!redacted_) redacted_ = redact_(raw_);
    return *redacted_;
  }

  const std::shared_ptr<const KeptEvent>& Kept() {
    if (kept_ == nullptr) kept_ = Keep(Redacted(), serial_);
    return kept_;
  }

 private:
  const Event& raw_;
  uint64_t serial_;
  const Redact& redact_;
  std::optional<Event> redacted_;
  std::shared_ptr<const KeptEvent> kept_;
};

}  // namespace picket

#pragma once

#include <memory>
#include <vector>

#include "engine/evidence.h"
#include "signature/rule.h"

namespace picket {

// A match of a detection or of a correlation, as another correlation sees it.
struct Occurrence {
  absl::Time time;
  Evidence evidence;

  // The event that completed it, which supplies the fields to group by and to measure.
  const KeptEvent& last() const { return *evidence.back().kept; }
};

// What one group of a correlation has seen.
class Window {
 public:
  // Of the kind that the correlation's type needs. The other calls must get an equal correlation.
  static std::unique_ptr<Window> For(const Correlation& correlation);
  virtual ~Window() = default;

  // `member` is the place of the occurrence's rule in `rule.references`.
  virtual void Add(const Rule& rule, size_t member, const Occurrence& occurrence) = 0;
  virtual void DropBefore(absl::Time start) = 0;
  // Gives up the oldest of what it holds. False if it can't.
  virtual bool Shrink() { return false; }
  // The evidence for each way in which the condition holds: none or, for most types, one.
  virtual std::vector<Evidence> Judge(const Correlation& correlation) const = 0;
  virtual size_t bytes() const = 0;
};

// Whether more events can never undo a match. Otherwise only a whole timespan can be judged.
bool IsSettledOnceTrue(const Correlation& correlation);

}  // namespace picket

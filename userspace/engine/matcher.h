#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/program.h"
#include "engine/scanner.h"

namespace picket {

struct Verdict {
  uint32_t rule;  // Its place among the rules that were compiled.
  bool filtered;  // It would have matched, but for a filter.

  bool operator==(const Verdict&) const = default;
};

// Says which detections match an event. Each field is scanned at most once, and a rule is
// evaluated only if one of the literals that it can't do without was found.
class Matcher {
 public:
  // The rules must outlive this.
  static absl::StatusOr<std::unique_ptr<Matcher>> Create(absl::Span<const Rule* const> rules);

  // In the order of the rules. Valid until the next call.
  const std::vector<Verdict>& Match(const Event& event);

  const Program& program() const { return program_; }

 private:
  // Leads from what the scan finds to the entries of one type of event.
  struct Index {
    std::vector<Field> fields;
    std::vector<uint32_t> starts;  // By literal set, and one more: into `woken`.
    std::vector<uint32_t> woken;
    std::vector<uint32_t> unindexed;
  };

  explicit Matcher(Program program);
  void BuildIndexes();
  void ScanField(Field field, const Index* index);
  bool IsTrue(StepId id);
  bool WorkOut(const Step& step);

  Program program_;
  std::array<std::unique_ptr<FieldScanner>, kFieldCount> scanners_;
  std::array<Index, kEventTypeCount> indexes_;

  // What is known of the current event is stamped with its round, so nothing needs clearing.
  const Event* event_ = nullptr;
  uint64_t round_ = 0;
  std::array<uint64_t, kFieldCount> scanned_{};
  std::vector<uint64_t> found_;    // By literal set.
  std::vector<uint64_t> answers_;  // By step: twice the round, plus the answer.
  std::vector<uint32_t> candidates_;
  std::vector<Verdict> verdicts_;
};

}  // namespace picket

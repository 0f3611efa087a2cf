#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/program.h"

struct hs_database;
struct hs_scratch;

namespace picket {

// Finds the literals of some sets of one field in one pass, and remembers its answers for recent
// texts: a parent's fields, and an executable's path, come again and again.
class FieldScanner {
 public:
  static absl::StatusOr<std::unique_ptr<FieldScanner>> Create(const Program& program, Field field,
                                                              absl::Span<const uint32_t> sets);
  ~FieldScanner();

  // The literal sets that `text` hits, perhaps with repeats. Valid until the next call.
  const std::vector<uint32_t>& Scan(absl::string_view text);

 private:
  struct Target {
    uint32_t size;
    bool at_start;
    bool at_end;
    std::vector<uint32_t> sets;
  };
  struct Answer {
    std::string text;
    std::vector<uint32_t> sets;
  };

  FieldScanner() = default;
  absl::Status Compile(const std::vector<const Literal*>& literals, bool ascii);
  void Search(absl::string_view text, std::vector<uint32_t>& sets);

  // Long lists of emoji and look-alike letters would slow the search of texts that can't have them.
  hs_database* ascii_ = nullptr;
  hs_database* other_ = nullptr;
  hs_scratch* scratch_ = nullptr;
  std::vector<Target> targets_;
  std::array<Answer, 64> recent_;
  Answer* latest_ = recent_.data();
  std::vector<uint32_t> long_answer_;
};

}  // namespace picket

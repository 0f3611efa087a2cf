#include "engine/scanner.h"

#include <hs/hs.h>

#include "absl/hash/hash.h"

namespace picket {
namespace {

constexpr size_t kLongestRemembered = 2 * kKiB;

}  // namespace

absl::StatusOr<std::unique_ptr<FieldScanner>> FieldScanner::Create(const Program& program,
                                                                   Field field) {
  std::unique_ptr<FieldScanner> scanner(new FieldScanner);
  std::vector<const char*> texts;
  std::vector<size_t> sizes;
  std::vector<unsigned> flags;
  std::vector<unsigned> ids;
  for (const auto& [text, place] : program.literals[static_cast<size_t>(field)]) {
    ids.push_back(texts.size());
    texts.push_back(text.c_str());
    sizes.push_back(text.size());
    flags.push_back((place.cased ? 0 : HS_FLAG_CASELESS) |
                    (place.at_end ? 0 : HS_FLAG_SINGLEMATCH));
    scanner->targets_.push_back({static_cast<uint32_t>(text.size()), place.at_start, place.at_end});
  }
  for (size_t set = 0; set < program.sets.size(); ++set) {
    if (program.sets[set].field != field) continue;
    for (const uint32_t id : program.sets[set].literals) scanner->targets_[id].sets.push_back(set);
  }

  if (hs_valid_platform() != HS_SUCCESS) {
    return Invalid("this CPU lacks SSE4.2, which Vectorscan needs; in QEMU, add `-cpu max`");
  }
  hs_compile_error_t* error = nullptr;
  if (hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(), texts.size(),
                           HS_MODE_BLOCK, nullptr, &scanner->database_, &error) != HS_SUCCESS) {
    absl::Status status = Invalid("cannot index the rules' values for `", Info(field).name,
                                  "`: ", error->message, "; load fewer rules");
    hs_free_compile_error(error);
    return status;
  }
  if (hs_alloc_scratch(scanner->database_, &scanner->scratch_) != HS_SUCCESS) {
    return absl::ResourceExhaustedError("no memory is left to scan events");
  }
  return scanner;
}

FieldScanner::~FieldScanner() {
  hs_free_scratch(scratch_);
  hs_free_database(database_);
}

const std::vector<uint32_t>& FieldScanner::Scan(absl::string_view text) {
  if (text == latest_->text) return latest_->sets;
  if (text.size() > kLongestRemembered) {
    Search(text, long_answer_);
    return long_answer_;
  }
  latest_ = &recent_[absl::Hash<absl::string_view>()(text) % recent_.size()];
  if (text != latest_->text) {
    latest_->text.assign(text.data(), text.size());
    Search(text, latest_->sets);
  }
  return latest_->sets;
}

void FieldScanner::Search(absl::string_view text, std::vector<uint32_t>& sets) {
  struct Context {
    const Target* targets;
    size_t size;
    std::vector<uint32_t>& sets;
  } context{targets_.data(), text.size(), sets};
  const auto on_match = [](unsigned id, unsigned long long, unsigned long long end, unsigned,
                           void* opaque) {
    const Context& scan = *static_cast<Context*>(opaque);
    const Target& target = scan.targets[id];
    if ((!target.at_start || end == target.size) && (!target.at_end || end == scan.size)) {
      for (const uint32_t set : target.sets) scan.sets.push_back(set);
    }
    return 0;
  };
  sets.clear();
  if (!text.empty()) hs_scan(database_, text.data(), text.size(), 0, scratch_, on_match, &context);
}

}  // namespace picket

#include "engine/scanner.h"

#include <hs/hs.h>

#include <map>

#include "absl/hash/hash.h"

namespace picket {
namespace {

constexpr size_t kLongestRemembered = 2 * kKiB;

// With no early exit, so that it compiles to vector instructions.
bool IsAscii(absl::string_view text) {
  uint8_t bits = 0;
  for (const char byte : text) bits |= byte;
  return bits < 0x80;
}

}  // namespace

absl::StatusOr<std::unique_ptr<FieldScanner>> FieldScanner::Create(
    const Program& program, Field field, absl::Span<const uint32_t> sets) {
  if (hs_valid_platform() != HS_SUCCESS) {
    return Invalid("this CPU lacks SSE4.2, which Vectorscan needs; in QEMU, add `-cpu max`");
  }
  std::map<uint32_t, std::vector<uint32_t>> sets_by_literal;
  for (const uint32_t set : sets) {
    for (const uint32_t id : program.sets[set].literals) sets_by_literal[id].push_back(set);
  }
  std::unique_ptr<FieldScanner> scanner(new FieldScanner);
  std::vector<const Literal*> literals;
  for (auto& [id, its_sets] : sets_by_literal) {
    const Literal& literal = program.literals[static_cast<size_t>(field)][id];
    literals.push_back(&literal);
    scanner->targets_.push_back({static_cast<uint32_t>(literal.text.size()), literal.place.at_start,
                                 literal.place.at_end, std::move(its_sets)});
  }
  for (const bool ascii : {true, false}) {
    if (const absl::Status status = scanner->Compile(literals, ascii); !status.ok()) {
      return Invalid("cannot index the rules' values for `", Info(field).name,
                     "`: ", status.message(), "; load fewer rules");
    }
  }
  return scanner;
}

absl::Status FieldScanner::Compile(const std::vector<const Literal*>& literals, bool ascii) {
  std::vector<const char*> texts;
  std::vector<size_t> sizes;
  std::vector<unsigned> flags;
  std::vector<unsigned> ids;
  for (size_t id = 0; id < literals.size(); ++id) {
    const auto& [text, place] = *literals[id];
    if (IsAscii(text) != ascii) continue;
    ids.push_back(id);
    texts.push_back(text.c_str());
    sizes.push_back(text.size());
    flags.push_back((place.cased ? 0 : HS_FLAG_CASELESS) |
                    (place.at_end ? 0 : HS_FLAG_SINGLEMATCH));
  }
  if (ids.empty()) return absl::OkStatus();
  hs_database*& database = ascii ? ascii_ : other_;
  hs_compile_error_t* error = nullptr;
  if (hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(), ids.size(),
                           HS_MODE_BLOCK, nullptr, &database, &error) != HS_SUCCESS) {
    absl::Status status = Invalid(error->message);
    hs_free_compile_error(error);
    return status;
  }
  return hs_alloc_scratch(database, &scratch_) == HS_SUCCESS ? absl::OkStatus()
                                                             : Invalid("no memory is left");
}

FieldScanner::~FieldScanner() {
  hs_free_scratch(scratch_);
  hs_free_database(ascii_);
  hs_free_database(other_);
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
  const auto search = [&](const hs_database* database) {
    hs_scan(database, text.data(), text.size(), 0, scratch_, on_match, &context);
  };
  if (ascii_ != nullptr && !text.empty()) search(ascii_);
  if (other_ != nullptr && !IsAscii(text)) search(other_);
}

}  // namespace picket

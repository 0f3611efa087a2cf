#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "capture/records.h"

namespace picket {

// Turns the ring's bytes into records, and joins a long exec's chunks. It trusts no size in them.
class Decoder {
 public:
  // False if the record is malformed.
  bool Decode(absl::string_view record, RecordHandler& handler);

 private:
  struct Chunks {
    uint64_t start = 0;
    uint64_t exec_id = 0;
    std::string argv;
    std::string environment;
  };

  bool DecodeChunk(absl::string_view record);
  bool DecodeExec(absl::string_view record, RecordHandler& handler);
  Chunks TakeChunks(const RecordHead& head);

  absl::flat_hash_map<uint32_t, Chunks> chunks_;  // By tgid, until its exec record comes.
};

}  // namespace picket

#include "engine/evidence.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"

namespace picket {
namespace {

// The order of an environment is an accident.
bool IsUnordered(Field field) {
  return field == Field::kSecrets || field == Field::kReferencedSecrets ||
         field == Field::kTargetSecrets || field == Field::kEndpointSecrets ||
         field == Field::kSecretsInDomain || field == Field::kSentSecrets ||
         field == Field::kEnvNames || field == Field::kWithheldSecrets;
}

}  // namespace

Field ActorField(const Event& event) {
  if (event.Has(Field::kToolCallId)) return Field::kToolCallId;
  return event.Has(Field::kProcessGuid) ? Field::kProcessGuid : Field::kPid;
}

uint64_t ActorOf(const Event& event) { return absl::HashOf(event.Text(ActorField(event))); }

std::string KeyOf(const Event& event, absl::Span<const Field> fields) {
  std::string key;
  for (const Field field : fields) {
    const auto append = [&](absl::string_view text) {
      absl::StrAppend(&key, text.size(), ":", text);
    };
    if (IsUnordered(field)) {
      std::vector<absl::string_view> texts = event.List(field);
      std::ranges::sort(texts);
      std::ranges::for_each(texts, append);
    } else {
      event.ForEachText(field, append);
    }
    key += event.Has(field) ? ';' : '-';
  }
  return key;
}

std::string KeyOf(const KeptEvent& kept, absl::Span<const Field> fields) {
  std::string key = KeyOf(kept.event, fields);
  for (const auto& [field, digest] : kept.digests) {
    if (std::ranges::count(fields, field) > 0) key += digest;
  }
  return key;
}

size_t BytesOf(const Evidence& evidence) {
  size_t bytes = 0;
  for (const Sighting& sighting : evidence) bytes += sizeof sighting + sighting.kept->bytes;
  return bytes;
}

}  // namespace picket

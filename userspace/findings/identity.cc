#include "findings/identity.h"

#include <algorithm>

#include "base/hash.h"
#include "base/pod_name.h"
#include "base/text.h"

namespace picket {
namespace {

constexpr Field kOwnerFields[] = {Field::kUid, Field::kContainerId, Field::kPodUid};

constexpr Field kSubjectFields[] = {
    Field::kEventType,   Field::kHostname, Field::kExe,        Field::kProgram,
    Field::kUid,         Field::kUser,     Field::kAgent,      Field::kAgentName,
    Field::kContainerId, Field::kPodUid,   Field::kWorkloadId, Field::kProjectDir,
    Field::kFilePath,    Field::kNewPath,  Field::kHost,       Field::kPort,
    Field::kDomain,      Field::kDenied,   Field::kResult,     Field::kTruncated};

// Which programs an agent starts is the model's choice, so a fault in starting them is one finding.
bool GoesByProgram(const Event& event) {
  return (Bit(event.type()) & kOnExec) == 0 && event.type() != EventType::kFlood;
}

// A replayed event may name its user with no uid.
std::string OwnerOf(const Event& event) {
  if (event.Has(Field::kPodName)) {
    return KeyOf(event, {Field::kUid}) + PodWorkload(event.Text(Field::kPodNamespace),
                                                     event.Text(Field::kPodName),
                                                     event.Text(Field::kContainerName));
  }
  return KeyOf(event, kOwnerFields) + (event.Has(Field::kUid) ? "" : KeyOf(event, {Field::kUser}));
}

std::string ProgramOf(const Event& event) {
  return WithoutTemporaryNames(
      absl::StrCat(event.Text(Field::kExe), "\n/", event.Text(Field::kProgram)));
}

std::string RuleKey(const Rule& rule, const Event& event) {
  return absl::StrCat(rule.info.id, "\n", absl::ToInt64Milliseconds(rule.fold.window), "\n",
                      KeyOf(event, {Field::kHostname}));
}

}  // namespace

absl::string_view EnforcementOf(const Rule& rule, const Event& event) {
  const absl::string_view enforcement = event.Text(Field::kEnforcement);
  return enforcement == kWithheld && !rule.withheld ? "" : enforcement;
}

std::string FindingKey(const Rule& rule, const KeptEvent& kept) {
  const Event& event = kept.event;
  std::string key = absl::StrCat(RuleKey(rule, event), KeyOf(kept, rule.fold.fields),
                                 OwnerOf(event), KeyOf(event, {Field::kAgent, Field::kWorkloadId}),
                                 event.is_attempt() ? "attempt" : "", EnforcementOf(rule, event));
  if (rule.TellsOfWithheld(event)) key += KeyOf(kept, {Field::kWithheldSecrets});
  if (GoesByProgram(event)) {
    key += ProgramOf(event);
    for (const auto& [field, digest] : kept.digests) {
      if (field == Field::kExe || field == Field::kProgram) key += digest;
    }
  }
  return Sha256Hex(key).substr(0, kIdDigits);
}

std::string LegacyFindingId(const Rule& rule, const Event& redacted) {
  std::string key = RuleKey(rule, redacted) + KeyOf(redacted, rule.fold.fields);
  const bool apart =
      redacted.Flag(Field::kDenied) && std::ranges::count(rule.fold.fields, Field::kDenied) > 0;
  if (redacted.is_attempt() && !apart) key += "attempt";
  return Sha256Hex(key).substr(0, kIdDigits);
}

bool ContinuesLegacyFinding(const Event* saved, const Event& event) {
  if (saved == nullptr) return !GoesByProgram(event);
  return OwnerOf(*saved) == OwnerOf(event) &&
         (!GoesByProgram(event) || ProgramOf(*saved) == ProgramOf(event));
}

std::string WorkloadOf(const Event& event) {
  constexpr size_t kWorkloadDigits = 16;
  if (event.Has(Field::kWorkloadId))
    return std::string(event.Text(Field::kWorkloadId).substr(0, kIdDigits));
  return Sha256Hex(KeyOf(event, {Field::kHostname, Field::kAgent, Field::kAgentName}) +
                   OwnerOf(event))
      .substr(0, kWorkloadDigits);
}

std::shared_ptr<const RedactedEvent> SubjectOf(const Rule& rule, const RedactedEvent& event) {
  auto subject = std::make_shared<RedactedEvent>();
  const auto copy = [&](absl::Span<const Field> fields) {
    for (const Field field : fields) {
      if (event->Has(field) && !(*subject)->Has(field)) subject->CopyField(field, event);
    }
  };
  copy(kSubjectFields);
  copy(kContainerNameFields);
  copy(rule.fold.fields);
  if (rule.TellsOfWithheld(event)) copy({Field::kWithheldSecrets});
  return subject;
}

size_t BytesOfSubject(const Event& subject) {
  size_t bytes = 0;
  for (const FieldInfo& info : kFields) {
    for (size_t i = 0; i < subject.Count(info.field); ++i)
      bytes += subject.At(info.field, i).size() + sizeof(uint64_t);
  }
  return sizeof subject + bytes * 3 / 2;  // Buffers grow by doubling.
}

}  // namespace picket

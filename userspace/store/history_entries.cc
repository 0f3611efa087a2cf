#include "store/history_entries.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "store/part_codec.h"

namespace picket {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedOutputStream;

// With its tag, which is one byte for every number here.
size_t PartSize(size_t content) { return 1 + WireFormatLite::LengthDelimitedSize(content); }

uint8_t* BeginPart(int number, size_t content, uint8_t* out) {
  out = WireFormatLite::WriteTagToArray(number, WireFormatLite::WIRETYPE_LENGTH_DELIMITED, out);
  return CodedOutputStream::WriteVarint32ToArray(content, out);
}

uint8_t* WriteText(int number, absl::string_view text, uint8_t* out) {
  out = BeginPart(number, text.size(), out);
  return out + text.copy(reinterpret_cast<char*>(out), text.size());
}

size_t ContentSize(const SecretDetail& secret) {
  return PartSize(secret.name.size()) + PartSize(secret.provider.size()) +
         PartSize(secret.fingerprint.size()) + PartSize(secret.key_id.size());
}

}  // namespace

// Written straight to the wire. A message would copy each text into a string of its own first,
// which for every exec of a tool is a quarter of the history's cost.
void AppendToItem(const RedactedEvent& event, std::string& body) {
  std::array<size_t, kFieldCount> field_sizes;
  size_t size = 0;
  for (size_t i = 0; i < kFieldCount; ++i) {
    const FieldInfo& info = kFields[i];
    if (!event->Has(info.field)) continue;
    size_t content = PartSize(info.name.size());
    event->ForEachText(info.field,
                       [&](absl::string_view text) { content += PartSize(text.size()); });
    size += PartSize(field_sizes[i] = content);
  }
  for (const SecretDetail& secret : event->secret_details()) size += PartSize(ContentSize(secret));

  const size_t start = body.size();
  body.resize(start + PartSize(size));
  uint8_t* out =
      BeginPart(stored::Events::kEventsFieldNumber, size, reinterpret_cast<uint8_t*>(&body[start]));
  for (size_t i = 0; i < kFieldCount; ++i) {
    const FieldInfo& info = kFields[i];
    if (!event->Has(info.field)) continue;
    out = BeginPart(stored::Event::kFieldsFieldNumber, field_sizes[i], out);
    out = WriteText(stored::Event::Field::kNameFieldNumber, info.name, out);
    event->ForEachText(info.field, [&](absl::string_view text) {
      out = WriteText(stored::Event::Field::kTextsFieldNumber, text, out);
    });
  }
  for (const SecretDetail& secret : event->secret_details()) {
    out = BeginPart(stored::Event::kSecretDetailsFieldNumber, ContentSize(secret), out);
    out = WriteText(stored::Secret::kNameFieldNumber, secret.name, out);
    out = WriteText(stored::Secret::kProviderFieldNumber, secret.provider, out);
    out = WriteText(stored::Secret::kFingerprintFieldNumber, secret.fingerprint, out);
    out = WriteText(stored::Secret::kKeyIdFieldNumber, secret.key_id, out);
  }
}

void AppendToItem(const Repeat& repeat, std::string& body) {
  ArenaMessage<stored::Events> events;
  stored::Events::Repeat& kept = *events->add_repeats();
  kept.set_process_guid(repeat.process_guid);
  kept.set_unix_micros(absl::ToUnixMicros(repeat.time));
  kept.set_finding_id(repeat.finding_id);
  kept.set_rule_name(repeat.rule->Label());
  kept.set_level(static_cast<uint32_t>(repeat.rule->level));
  events->AppendToString(&body);
}

}  // namespace picket

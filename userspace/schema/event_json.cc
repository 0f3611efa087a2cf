#include "schema/event_json.h"

#include "absl/strings/numbers.h"

namespace picket {
namespace {

// A replayed event may hold any text in any field, so each type falls back on text.
void WriteFieldValue(const Event& event, const FieldInfo& info, JsonWriter& json) {
  const size_t count = event.Count(info.field);
  const absl::string_view text = event.Text(info.field);
  int64_t number = 0;
  if (info.type == FieldType::kList || count != 1) {
    json.BeginArray();
    for (size_t i = 0; i < count; ++i) json.String(event.At(info.field, i));
    json.EndArray();
  } else if (info.type == FieldType::kNumber && absl::SimpleAtoi(text, &number)) {
    json.Number(number);
  } else if (info.type == FieldType::kFlag && (text == "true" || text == "false")) {
    json.Raw(text);
  } else {
    json.String(text);
  }
}

}  // namespace

void WriteEvent(const Event& event, JsonWriter& json) {
  json.BeginObject();
  for (const FieldInfo& info : kFields) {
    if (event.Has(info.field)) WriteFieldValue(event, info, json.Key(info.name));
  }
  if (!event.secret_details().empty()) {
    WriteSecrets(event.secret_details(), json.Key("secret_details"));
  }
  json.EndObject();
}

void WriteSecretMembers(const SecretDetail& secret, JsonWriter& json) {
  json.Key("name").String(secret.name).Key("provider").String(secret.provider);
  json.Key("fingerprint").String(secret.fingerprint).Key("key_id").String(secret.key_id);
}

void WriteSecrets(const std::vector<SecretDetail>& secrets, JsonWriter& json) {
  json.BeginArray();
  for (const SecretDetail& secret : secrets) {
    WriteSecretMembers(secret, json.BeginObject());
    json.EndObject();
  }
  json.EndArray();
}

}  // namespace picket

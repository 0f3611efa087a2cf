#pragma once

#include <vector>

#include "base/json_writer.h"
#include "schema/event.h"

namespace picket {

// Writes the flat event as one object, its fields in the table's order.
void WriteEvent(const Event& event, JsonWriter& json);

// Writes the members of one `secret_details` or `rotate` entry into an open object.
void WriteSecretMembers(const SecretDetail& secret, JsonWriter& json);
void WriteSecrets(const std::vector<SecretDetail>& secrets, JsonWriter& json);

}  // namespace picket

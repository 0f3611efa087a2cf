#include "output/network/otlp_request.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "format/format.h"
#include "output/network/otlp.pb.h"

namespace picket {
namespace {

struct OtlpSeverity {
  int number;
  const char* text;
};

// By Level. Backends colour and filter by these names, and know none of Sigma's.
constexpr OtlpSeverity kOtlpSeverities[] = {
    {9, "INFO"}, {10, "INFO2"}, {13, "WARN"}, {17, "ERROR"}, {21, "FATAL"}};

// OpenTelemetry's semantic conventions, by which backends join a record to its host and pod.
constexpr std::pair<const char*, Field> kResourceFields[] = {
    {"host.name", Field::kHostname},
    {"container.id", Field::kContainerId},
    {"container.name", Field::kContainerName},
    {"container.image.name", Field::kContainerImage},
    {"k8s.namespace.name", Field::kPodNamespace},
    {"k8s.pod.name", Field::kPodName},
    {"k8s.pod.uid", Field::kPodUid},
};

// One byte that isn't UTF-8 would make a receiver refuse the whole request.
template <typename Owner>
void AddAttribute(Owner& owner, const char* key, absl::string_view text) {
  if (text.empty()) return;
  otlp::KeyValue& attribute = *owner.add_attributes();
  attribute.set_key(key);
  attribute.mutable_value()->set_string_value(ToUtf8(text));
}

void DescribeResource(const Event& event, otlp::Resource& resource) {
  AddAttribute(resource, "service.name", "picket");
  for (const auto& [key, field] : kResourceFields) AddAttribute(resource, key, event.Text(field));
}

void DescribeRecord(const Alert& alert, otlp::LogRecord& record) {
  record.set_time_unix_nano(std::max<int64_t>(absl::ToUnixNanos(alert.time), 0));
  record.set_observed_time_unix_nano(record.time_unix_nano());
  const OtlpSeverity& severity = kOtlpSeverities[static_cast<int>(alert.severity())];
  record.set_severity_number(severity.number);
  record.set_severity_text(severity.text);
  record.set_event_name(absl::StrCat("picket.", TypeName(alert.type)));
  AddAttribute(record, "log.record.uid", alert.id);
  AddAttribute(record, "picket.type", TypeName(alert.type));
  AddAttribute(record, "picket.level", LevelName(alert.rule->level));
  AddAttribute(record, "picket.rule", alert.rule->Label());
  AddAttribute(record, "picket.finding_id", alert.finding_id);
  AddAttribute(record, "picket.agent", alert.event->Text(Field::kAgent));
}

}  // namespace

std::string OtlpRequest(const Alert& alert, absl::string_view text) {
  otlp::ExportLogsServiceRequest request;
  otlp::ResourceLogs& of_resource = *request.add_resource_logs();
  DescribeResource(alert.event, *of_resource.mutable_resource());
  otlp::ScopeLogs& of_scope = *of_resource.add_scope_logs();
  of_scope.mutable_scope()->set_name("picket");
  of_scope.mutable_scope()->set_version(PICKET_VERSION);
  otlp::LogRecord& record = *of_scope.add_log_records();
  DescribeRecord(alert, record);
  record.mutable_body()->set_string_value(std::string(text));
  return request.SerializeAsString();
}

}  // namespace picket

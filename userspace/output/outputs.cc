#include "output/outputs.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/status.h"
#include "output/file_sink.h"
#include "output/reporter.h"

namespace picket {
namespace {

// Files get this long even when the time for draining is over.
constexpr absl::Duration kFileGrace = absl::Seconds(1);

absl::Status CheckDistinct(const std::vector<SinkConfig>& sinks) {
  std::set<std::string> names;
  for (const SinkConfig& sink : sinks) {
    if (!names.insert(sink.name).second) {
      return Invalid(sink.name, ": given twice as an output; remove one",
                     UsesSpool(sink) ? ", or give each its own `name`" : "");
    }
  }
  return absl::OkStatus();
}

}  // namespace

struct Outputs::Parts {
  // Called by the owner's thread, and by the reporter's.
  void Publish(const Alert& alert, bool wait) {
    std::unique_lock lock(mutex);
    const std::shared_ptr<const Labels> current = labels;
    lock.unlock();
    for (const auto& file : files) file->Write(alert, *current, wait);
  }

  bool wait_for_sinks = false;
  bool closed = false;
  std::mutex mutex;  // Guards `labels`; and holds Publish back until the sinks are open.
  std::shared_ptr<const Labels> labels;
  std::shared_ptr<Reporter> reporter =
      std::make_shared<Reporter>([this](const Alert& alert) { Publish(alert, /*wait=*/false); });
  std::vector<std::shared_ptr<FileSink>> files;
};

absl::StatusOr<std::unique_ptr<Outputs>> Outputs::Open(OutputOptions options) {
  RETURN_IF_ERROR(CheckDistinct(options.sinks));
  std::unique_ptr<Outputs> outputs(new Outputs(std::make_unique<Parts>()));
  outputs->SetLabels(std::move(options.labels));
  Parts& parts = *outputs->parts_;
  const std::lock_guard lock(parts.mutex);
  parts.wait_for_sinks = options.wait_for_sinks;
  for (const SinkConfig& sink : options.sinks) {
    if (UsesSpool(sink)) return absl::UnimplementedError("network outputs are not built yet");
    ASSIGN_OR_RETURN(auto file, FileSink::Open(sink, !options.wait_for_sinks, parts.reporter));
    parts.files.push_back(std::move(file));
  }
  return outputs;
}

Outputs::Outputs(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Outputs::~Outputs() { Close(absl::ZeroDuration()); }

void Outputs::Write(const Alert& alert) { parts_->Publish(alert, parts_->wait_for_sinks); }

void Outputs::Reopen() {
  for (const auto& file : parts_->files) file->Reopen();
}

void Outputs::SetLabels(Labels labels) {
  const std::lock_guard lock(parts_->mutex);
  parts_->labels = std::make_shared<const Labels>(std::move(labels));
}

std::vector<SinkStats> Outputs::Stats() const {
  std::vector<SinkStats> stats;
  for (const auto& file : parts_->files) stats.push_back(file->Stats());
  return stats;
}

bool Outputs::Settled() const { return std::ranges::all_of(parts_->files, &FileSink::idle); }

int64_t Outputs::Close(absl::Duration drain_timeout) {
  Parts& parts = *parts_;
  if (!std::exchange(parts.closed, true)) {
    const Deadline deadline =
        parts.wait_for_sinks ? Deadline::max() : After(std::max(drain_timeout, kFileGrace));
    for (const auto& file : parts.files) file->WaitUntilIdle(deadline);
    parts.reporter->Flush();
    const Deadline last = std::max(deadline, After(kFileGrace));
    for (const auto& file : parts.files) file->Close(last);
    parts.reporter->Stop();
  }
  int64_t undelivered = 0;
  for (const SinkStats& sink : Stats()) undelivered += sink.backlog + sink.dropped;
  return undelivered;
}

absl::Status ProbeSink(const SinkConfig& sink) {
  if (UsesSpool(sink)) return absl::UnimplementedError("network outputs are not built yet");
  return ProbeFile(sink);
}

}  // namespace picket

#include "jobs/prepare.h"

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <utility>

#include "jobs/recordings.h"
#include "jobs/scenes.h"
#include "jobs/tasks.h"
#include "store/values.h"
#include "wire/common.h"
#include "wire/walk.h"

namespace understudy::jobs {
namespace {

constexpr size_t kLongestRequestId = 128;
constexpr size_t kLongestTitle = 1000;
constexpr int kHighestPriority = 100;

// The same for equal requests, whatever the order of their maps.
std::string DigestOf(const v1::JobRequest& request) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&coded);
  }
  return store::Digest(bytes);
}

// Pins every scene, task and plant, wherever a kind of job keeps them. The first of each gives the job its title and
// plant.
absl::Status PinAll(store::Reader& reader, v1::JobRequest& request, v1::Job& job) {
  absl::Status status;
  wire::Walk(request, [&](google::protobuf::Message& message) {
    if (const auto* protocol = google::protobuf::DynamicCastToGenerated<v1::ProtocolChoice>(&message)) {
      job.set_title(wire::Abridged(protocol->file().name(), kLongestTitle));
      return false;  // Its kind of job pins it, since only the file tells its scenes.
    }
    auto* task = google::protobuf::DynamicCastToGenerated<v1::Task>(&message);
    auto* scene = google::protobuf::DynamicCastToGenerated<v1::SceneChoice>(&message);
    auto* plant = task ? task->mutable_plant() : google::protobuf::DynamicCastToGenerated<v1::PlantChoice>(&message);
    if (scene) plant = scene->mutable_plant();
    if (!status.ok() || plant == nullptr) return status.ok();
    if (scene) {
      status = Pin(reader, *scene);
      if (job.title().empty()) job.set_title(scene->name());
    } else {
      status = task ? Pin(reader, *task) : Pin(reader, *plant);
    }
    if (task && job.title().empty()) job.set_title(wire::Abridged(task->file().name(), kLongestTitle));
    if (job.plant().empty()) {
      job.set_plant(plant->name());
      job.set_plant_revision(plant->revision());
    }
    return false;
  });
  return status;
}

std::vector<int64_t> JobsReadBy(const v1::JobRequest& request) {
  std::vector<int64_t> jobs = {request.plan().warm_start().job(), request.simulate().plan().warm_start().job(),
                               request.evaluate().plan_job()};
  std::erase(jobs, 0);
  return jobs;
}

}  // namespace

absl::StatusOr<store::NewJob> Identify(const v1::JobRequest& request, const std::string& owner) {
  if (request.request_id().size() > kLongestRequestId) {
    return BadInput({.key = "request_id"}, fmt::format("must be at most {} bytes long", kLongestRequestId));
  }
  store::NewJob job;
  job.job.set_owner(owner);
  job.job.set_request_id(request.request_id());
  if (!request.request_id().empty()) job.request_digest = DigestOf(request);
  return job;
}

absl::Status Prepare(v1::JobRequest request, const PrepareContext& context, store::NewJob& job) {
  if (request.priority() < -kHighestPriority || request.priority() > kHighestPriority) {
    return BadInput({.key = "priority"},
                    fmt::format("must be from -{0} to {0}, not {1}", kHighestPriority, request.priority()));
  }
  const absl::StatusOr<Kind> kind = KindOf(request);
  if (!kind.ok()) return kind.status();
  if (absl::Status status = PinAll(context.reader, request, job.job); !status.ok()) return status;
  if (absl::Status status = PinRecordings(context.reader.database, request, job); !status.ok()) return status;
  job.jobs = JobsReadBy(request);
  if (kind->prepare != nullptr) {
    absl::StatusOr<std::vector<store::NewPart>> parts = kind->prepare(request, context);
    if (!parts.ok()) return parts.status();
    job.parts = *std::move(parts);
  }
  if (request.has_evaluate()) {  // It may have taken the plant of another job.
    job.job.set_plant(request.evaluate().task().plant().name());
    job.job.set_plant_revision(request.evaluate().task().plant().revision());
  }
  job.job.set_kind(std::string(kind->name));
  job.job.set_priority(request.priority());
  job.request = request.SerializeAsString();
  job.sources = context.reader.sources;
  return absl::OkStatus();
}

}  // namespace understudy::jobs

#include "api/jobs_service.h"

#include "api/pages.h"
#include "jobs/clone_job.h"
#include "jobs/learning_jobs.h"
#include "store/jobs.h"
#include "store/results.h"
#include "understudy/v1/jobs.grpc.pb.h"
#include "wire/error.h"

namespace understudy::api {
namespace {

using EventWriter = grpc::ServerWriter<v1::JobEvent>;

bool LooksSame(const v1::Job& a, const v1::Job& b) {
  return a.state() == b.state() && a.attempts() == b.attempts() && a.progress().fraction() == b.progress().fraction() &&
         a.progress().stage() == b.progress().stage() &&
         a.progress().weights().rows() == b.progress().weights().rows() &&
         a.progress().losses().rows() == b.progress().losses().rows();
}

class JobsService final : public v1::Jobs::Service {
 public:
  explicit JobsService(const Backend& backend) : backend_(backend) {}

  grpc::Status StartJob(grpc::ServerContext* context, const v1::JobRequest* request, v1::Job* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::StatusOr<int64_t> id = Submit(*context, *request, caller);
      return id.ok() ? Reply(backend_.queue.Get(*id), *reply) : id.status();
    });
  }

  grpc::Status RunJob(grpc::ServerContext* context, const v1::RunJobRequest* request, EventWriter* writer) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::StatusOr<int64_t> id = Submit(*context, request->job(), caller);
      return id.ok() ? Follow(*context, *id, request->view(), /*acknowledge=*/true, *writer) : id.status();
    });
  }

  grpc::Status WatchJob(grpc::ServerContext* context, const v1::WatchJobRequest* request,
                        EventWriter* writer) override {
    return ServeJob(*context, request->id(), [&](const Caller&) {
      return Follow(*context, request->id(), request->view(), /*acknowledge=*/false, *writer);
    });
  }

  grpc::Status GetJob(grpc::ServerContext* context, const v1::GetJobRequest* request, v1::Job* reply) override {
    return ServeJob(*context, request->id(), [&](const Caller&) {
      return Reply(backend_.queue.Get(request->id(), request->include_request()), *reply);
    });
  }

  grpc::Status ListJobs(grpc::ServerContext* context, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::StatusOr<Page> page =
          Page::Read(request->page_size(), request->page_token(), "jobs/" + std::to_string(request->state()));
      if (!page.ok()) return page.status();
      absl::StatusOr<std::vector<v1::Job>> jobs =
          backend_.queue.List(request->state(), page->before(), page->limit(), caller.name);
      if (!jobs.ok()) return jobs.status();
      reply->set_next_page_token(page->Fill(*std::move(jobs), *reply->mutable_jobs(),
                                            [](const v1::Job& job) { return std::to_string(job.id()); }));
      return absl::OkStatus();
    });
  }

  grpc::Status CancelJob(grpc::ServerContext* context, const v1::CancelJobRequest* request, v1::Job* reply) override {
    return ServeJob(*context, request->id(), [&](const Caller& caller) {
      const absl::Status owned = CheckOwnJob(caller, request->id());
      return owned.ok() ? Reply(backend_.queue.Cancel(request->id()), *reply) : owned;
    });
  }

  grpc::Status DeleteJob(grpc::ServerContext* context, const v1::DeleteJobRequest* request,
                         google::protobuf::Empty*) override {
    return ServeJob(*context, request->id(), [&](const Caller& caller) {
      const absl::Status owned = CheckOwnJob(caller, request->id());
      return owned.ok() ? backend_.queue.Delete(request->id(), caller.name) : owned;
    });
  }

 private:
  grpc::Status ServeJob(grpc::ServerContext& context, int64_t job,
                        absl::FunctionRef<absl::Status(const Caller&)> body) const {
    return Serve(backend_, context, [&](const Caller& caller) {
      const absl::Status open =
          caller.role == Role::kRobot ? CheckOwnJob(caller, job) : CheckJobIsOpen(backend_, caller, job);
      return open.ok() ? body(caller) : open;
    });
  }

  absl::Status CheckOwnJob(const Caller& caller, int64_t id) const {
    return backend_.database.Read([&](store::Connection& sql) {
      const absl::StatusOr<v1::Job> job = store::GetJob(sql, id);
      return job.ok() ? store::CheckOwner(sql, caller.name, job->owner(), "job " + std::to_string(id)) : job.status();
    });
  }

  absl::StatusOr<int64_t> Submit(grpc::ServerContext& context, const v1::JobRequest& request,
                                 const Caller& caller) const {
    // Other kinds read recordings, or store what others will use.
    if (caller.role == Role::kRobot && request.kind_case() != v1::JobRequest::KIND_NOT_SET && !request.has_plan()) {
      return wire::Failure(absl::StatusCode::kPermissionDenied, "ROLE_DENIED", "a robot's token may start only plans");
    }
    return backend_.queue.Submit(request, caller.name, [&] { return !context.IsCancelled(); });
  }

  // Sends the job, each change, and then the result. With `acknowledge`, even a job that is done comes alone first.
  absl::Status Follow(grpc::ServerContext& context, int64_t id, v1::ResultView view, bool acknowledge,
                      EventWriter& writer) const {
    v1::Job sent;
    const auto tell = [&](const v1::Job& job) {
      if (LooksSame(job, sent)) return !context.IsCancelled();
      v1::JobEvent event;
      *event.mutable_job() = sent = job;
      return writer.Write(event);
    };
    absl::StatusOr<v1::Job> done = backend_.queue.Watch(id, tell);
    if (!done.ok()) return done.status();
    if (acknowledge && sent.id() == 0) tell(*done);
    if (absl::Status status = jobs::AddFinalWeights(backend_.database, *done); !status.ok()) return status;
    if (absl::Status status = jobs::AddFinalLosses(backend_.database, *done); !status.ok()) return status;

    // The job rides on the first piece and the call's status on the last, so a small result takes one write.
    bool first = true;
    const auto send = [&](v1::JobEvent event, bool last) {
      if (std::exchange(first, false)) *event.mutable_job() = *done;
      if (!last) return writer.Write(event);
      writer.WriteLast(event, {});
      return true;
    };
    if (done->state() == v1::Job::SUCCEEDED && view != v1::NO_RESULT) {
      return store::StreamResult(backend_.database, id, view, send);
    }
    send({}, true);
    return absl::OkStatus();
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeJobsService(const Backend& backend) {
  return std::make_unique<JobsService>(backend);
}

}  // namespace understudy::api

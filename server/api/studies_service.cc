#include "api/studies_service.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "api/pages.h"
#include "jobs/protocols.h"
#include "report/csv.h"
#include "store/audit.h"
#include "store/participants.h"
#include "store/results.h"
#include "store/studies.h"
#include "store/study_data.h"
#include "store/withdrawals.h"
#include "understudy/v1/studies.grpc.pb.h"
#include "wire/error.h"
#include "wire/pieces.h"
#include "wire/report_study.h"
#include "wire/study.h"

namespace understudy::api {
namespace {

using store::Connection;

std::string CodeOf(const v1::ParticipantName& name) {
  return absl::AsciiStrToUpper(absl::StripAsciiWhitespace(name.participant()));
}

// The key of the last item of the page before, in a list of rising numbers.
int64_t NumberBefore(const Page& page) {
  int64_t number = 0;
  return absl::SimpleAtoi(page.after(), &number) ? number : 0;
}

class StudiesService final : public v1::Studies::Service {
 public:
  explicit StudiesService(const Backend& backend) : backend_(backend) {}

  grpc::Status CreateStudy(grpc::ServerContext* context, const v1::CreateStudyRequest* request,
                           v1::Study* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      v1::CreateStudyRequest pinned = *request;
      store::Reader reader{backend_.database, caller.name};
      const absl::StatusOr<study::Protocol> protocol =
          jobs::Pin(backend_.queue, *pinned.mutable_protocol(), reader, [&] { return !context->IsCancelled(); });
      if (!protocol.ok()) return protocol.status();
      *reply = wire::DescribeStudy(*protocol);
      absl::Status status = request->validate_only() ? absl::OkStatus() : backend_.database.Write([&](Connection& sql) {
        absl::Status added = store::AddStudy(sql, *protocol, pinned, caller.name);
        if (added.ok()) *reply = store::GetStudy(sql, protocol->name);
        return added;
      });
      *reply->mutable_protocol() = pinned.protocol();
      return status;
    });
  }

  grpc::Status GetStudy(grpc::ServerContext* context, const v1::StudyName* request, v1::Study* reply) override {
    return ReadAsMember(*context, request->study(), [&](Connection& sql) {
      *reply = store::GetStudy(sql, request->study());
      *reply->mutable_protocol() = store::GetPinnedProtocol(sql, request->study());
      return absl::OkStatus();
    });
  }

  grpc::Status ListStudies(grpc::ServerContext* context, const v1::ListStudiesRequest* request,
                           v1::ListStudiesResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::StatusOr<Page> page = Page::Read(request->page_size(), request->page_token(), "studies");
      if (!page.ok()) return page.status();
      return backend_.database.Read([&](Connection& sql) {
        reply->set_next_page_token(page->Fill(store::ListStudies(sql, caller.name, page->after(), page->limit()),
                                              *reply->mutable_studies(),
                                              [](const v1::Study& study) { return study.name(); }));
        return absl::OkStatus();
      });
    });
  }

  grpc::Status ChangeMembers(grpc::ServerContext* context, const v1::ChangeMembersRequest* request,
                             v1::Study* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return backend_.database.Write([&](Connection& sql) {
        absl::Status status = store::CheckManager(sql, request->study(), caller);
        if (status.ok()) status = store::ChangeMembers(sql, *request, caller.name);
        if (status.ok()) *reply = store::GetStudy(sql, request->study());
        return status;
      });
    });
  }

  grpc::Status DeleteStudy(grpc::ServerContext* context, const v1::StudyName* request, v1::Withdrawal* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::Status status = backend_.database.Write([&](Connection& sql) {
        if (absl::Status allowed = store::CheckManager(sql, request->study(), caller); !allowed.ok()) return allowed;
        *reply = store::WithdrawAll(sql, request->study());
        store::DeleteStudy(sql, request->study());
        store::Audit(sql, caller.name, "delete", "study " + request->study());
        return absl::OkStatus();
      });
      return status.ok() ? FinishErasing(*reply) : status;
    });
  }

  grpc::Status Enrol(grpc::ServerContext* context, const v1::StudyName* request, v1::Enrolment* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return WriteAsMember(caller, request->study(), [&](Connection& sql) {
        const absl::StatusOr<std::string> code = store::Enrol(sql, request->study());
        return code.ok() ? MakeLink(sql, request->study(), *code, *reply) : code.status();
      });
    });
  }

  grpc::Status RenewLink(grpc::ServerContext* context, const v1::ParticipantName* request,
                         v1::Enrolment* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      absl::Status status = WriteAsMember(caller, request->study(), [&](Connection& sql) {
        store::Audit(sql, caller.name, "renew",
                     fmt::format("link of {} in study {}", CodeOf(*request), request->study()));
        return MakeLink(sql, request->study(), CodeOf(*request), *reply);
      });
      if (status.ok()) backend_.tokens.Refresh();
      return status;
    });
  }

  grpc::Status ListParticipants(grpc::ServerContext* context, const v1::ListParticipantsRequest* request,
                                v1::ListParticipantsResponse* reply) override {
    return ReadAsMember(*context, request->study(), [&](Connection& sql) {
      const auto page = Page::Read(request->page_size(), request->page_token(), "participants/" + request->study());
      if (!page.ok()) return page.status();
      reply->set_next_page_token(
          page->Fill(store::ListParticipants(sql, request->study(), NumberBefore(*page), page->limit()),
                     *reply->mutable_participants(),
                     [](const v1::Participant& participant) { return std::to_string(participant.number()); }));
      return absl::OkStatus();
    });
  }

  grpc::Status Withdraw(grpc::ServerContext* context, const v1::ParticipantName* request,
                        v1::Withdrawal* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::Status status = WriteAsMember(caller, request->study(), [&](Connection& sql) {
        store::Audit(sql, caller.name, "withdraw", fmt::format("{} from study {}", CodeOf(*request), request->study()));
        return Reply(store::Withdraw(sql, request->study(), CodeOf(*request)), *reply);
      });
      return status.ok() ? FinishErasing(*reply) : status;
    });
  }

  grpc::Status ListTrials(grpc::ServerContext* context, const v1::ListTrialsRequest* request,
                          v1::ListTrialsResponse* reply) override {
    return ReadAsMember(*context, request->study(), [&](Connection& sql) {
      const auto page = Page::Read(request->page_size(), request->page_token(),
                                   fmt::format("trials/{}/{}/{}/{}/{}", request->study(), request->participant(),
                                               request->condition(), request->scene(), request->outcome()));
      if (!page.ok()) return page.status();
      auto trials = store::ListTrials(sql, *request, NumberBefore(*page), page->limit());
      if (!trials.ok()) return trials.status();
      reply->set_next_page_token(page->Fill(*std::move(trials), *reply->mutable_trials(),
                                            [](const v1::Trial& trial) { return std::to_string(trial.id()); }));
      return absl::OkStatus();
    });
  }

  grpc::Status ExportStudy(grpc::ServerContext* context, const v1::ExportStudyRequest* request,
                           grpc::ServerWriter<v1::ExportPiece>* writer) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const bool simulated = request->job() != 0;
      const absl::StatusOr<v1::StudyResult> result =
          simulated ? ReadDryRun(caller, request->job())
                    : jobs::ReadStudy(backend_.database, request->study(), caller.name, false);
      if (!result.ok()) return result.status();
      const std::string name = request->table().empty() ? "trials" : absl::AsciiStrToLower(request->table());
      const absl::StatusOr<report::Table> table = wire::TidyTable(*result, name);
      if (!table.ok()) return table.status();
      absl::Status status = store::Audit(backend_.database, caller.name, "export",
                                         simulated ? fmt::format("{} of job {}", name, request->job())
                                                   : fmt::format("{} of study {}", name, request->study()));
      const std::string csv = report::RenderCsv(*table);
      v1::ExportPiece piece;
      for (size_t offset = 0; status.ok() && offset < csv.size(); offset += wire::kPieceBytes) {
        piece.set_csv(csv.substr(offset, wire::kPieceBytes));
        if (!writer->Write(piece)) status = absl::CancelledError("the client has gone");
      }
      return status;
    });
  }

 private:
  using Body = absl::FunctionRef<absl::Status(Connection&)>;

  grpc::Status ReadAsMember(grpc::ServerContext& context, const std::string& study, Body body) const {
    return Serve(backend_, context, [&](const Caller& caller) {
      return backend_.database.Read([&](Connection& sql) {
        const absl::Status allowed = store::CheckMember(sql, study, caller.name);
        return allowed.ok() ? body(sql) : allowed;
      });
    });
  }

  absl::Status WriteAsMember(const Caller& caller, const std::string& study, Body body) const {
    return backend_.database.Write([&](Connection& sql) {
      const absl::Status allowed = store::CheckMember(sql, study, caller.name);
      return allowed.ok() ? body(sql) : allowed;
    });
  }

  absl::Status MakeLink(Connection& sql, const std::string& study, const std::string& code,
                        v1::Enrolment& reply) const {
    absl::Status status = Reply(store::MakeEnrolment(sql, study, code), reply);
    reply.set_link(fmt::format("{}/station#token={}", backend_.site.ConsoleUrl(), reply.token()));
    return status;
  }

  absl::StatusOr<v1::StudyResult> ReadDryRun(const Caller& caller, int64_t job) const {
    if (absl::Status open = CheckJobIsOpen(backend_, caller, job); !open.ok()) return open;
    const absl::StatusOr<store::FinishedJob> finished = store::ReadFinishedJob(backend_.database, job, v1::SUMMARY);
    if (!finished.ok()) return finished.status();
    if (!finished->result.has_study()) return BadInput({.key = "job"}, fmt::format("job {} is not a dry run", job));
    return finished->result.study();
  }

  // What a withdrawal's transaction cannot do: end streams and workers, and clear the database's own files.
  absl::Status FinishErasing(const v1::Withdrawal& withdrawal) const {
    backend_.tokens.Refresh();
    for (const v1::Withdrawal::Product& product : withdrawal.products()) {
      backend_.queue.board().Stop(product.job());
      backend_.queue.board().Announce(product.job());
    }
    absl::Status status = backend_.queue.EraseDiscarded();
    if (status.ok()) status = backend_.database.Scrub();
    if (status.ok()) return status;
    return wire::Failure(status.code(), "NOT_SCRUBBED",
                         "the data is deleted, but traces may stay in the database's files until a withdrawal is "
                         "repeated: " +
                             std::string(status.message()));
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeStudiesService(const Backend& backend) {
  return std::make_unique<StudiesService>(backend);
}

}  // namespace understudy::api

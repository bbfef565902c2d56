// What every command works with: the connection to the server, and the kind of output that the user wants.
#pragma once

#include <grpcpp/grpcpp.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "cli/failure.h"
#include "understudy/connection.h"
#include "understudy/v1/common.pb.h"

namespace understudy::cli {

class Session {
 public:
  explicit Session(bool json);

  bool json() const { return json_; }

  // As in Call(&v1::Jobs::Stub::GetJob, request). Throws a Failure unless the call succeeds.
  template <class Stub, class Request, class Response>
  Response Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*), const Request& request) {
    Stub stub(Connection().channel());
    const std::unique_ptr<grpc::ClientContext> context = Connection().NewContext();
    context->set_deadline(std::chrono::system_clock::now() + kCallTimeout);
    Response response;
    Check((stub.*method)(context.get(), request, &response));
    return response;
  }

  // The items of every page of a list. `items_of` gives those of one.
  template <class Method, class Request>
  auto ListAll(Method method, Request request, const auto& items_of) {
    return ListFirst(std::nullopt, method, request, items_of);
  }

  // The same for at most so many. The request is left with the page token of the rest, if there are more.
  template <class Stub, class Request, class Page>
  auto ListFirst(std::optional<int> most, grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Page*),
                 Request& request, const auto& items_of) {
    std::decay_t<decltype(items_of(Page()))> items;
    do {
      if (most) request.set_page_size(*most - items.size());
      const Page page = Call(method, request);
      items.MergeFrom(items_of(page));
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty() && (!most || items.size() < *most));
    return items;
  }

  // Likewise for a method that answers with a stream, each message of which goes to `receive`.
  template <class Stub, class Request, class Response>
  void Stream(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(grpc::ClientContext*, const Request&),
              const Request& request, const auto& receive) {
    Stub stub(Connection().channel());
    const std::unique_ptr<grpc::ClientContext> context = Connection().NewContext();
    const std::unique_ptr<grpc::ClientReader<Response>> reader = (stub.*method)(context.get(), request);
    for (Response response; reader->Read(&response);) receive(response);
    Check(reader->Finish());
  }

  // Likewise for a method that takes a stream. `next` fills each message, or returns false at the end.
  template <class Stub, class Request, class Response>
  Response Send(std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*method)(grpc::ClientContext*, Response*),
                const auto& next) {
    Stub stub(Connection().channel());
    const std::unique_ptr<grpc::ClientContext> context = Connection().NewContext();
    Response response;
    const std::unique_ptr<grpc::ClientWriter<Request>> writer = (stub.*method)(context.get(), &response);
    for (Request request; next(request) && writer->Write(request);) {
    }
    writer->WritesDone();
    Check(writer->Finish());
    return response;
  }

  // Connects when first called, which must be before other threads use the session. May throw a client::Error.
  const client::Connection& Connection();
  // In place of the connection that the environment gives.
  void Use(const v1::Invitation& invitation) { connection_.emplace(invitation); }

 private:
  static constexpr std::chrono::seconds kCallTimeout{60};

  void Check(const grpc::Status& status);

  bool json_;
  std::optional<client::Connection> connection_;
};

Failure ToFailure(const v1::Error& error);

}  // namespace understudy::cli

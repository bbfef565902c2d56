// What the commands share for things that the server keeps by name, most of them in revisions.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "cli/files.h"
#include "cli/session.h"
#include "cli/terminal.h"

namespace understudy::cli {

// The start of a description, for a list.
std::string Brief(const std::string& description);
// As it is, except to a terminal.
void PrintSource(const v1::Source& file);
void PrintDeleted(const Session& session, const std::string& name);

// From NAME or NAME@REVISION.
template <class Request>
Request RequestFor(const std::string& argument) {
  const v1::PlantChoice choice = NamedPlant(argument);
  Request request;
  request.set_name(choice.name());
  request.set_revision(choice.revision());
  return request;
}

// Every page of the newest revisions, or of those of `name`. `items_of` gives a page's list.
template <class Stub, class Request, class Page>
auto ListRevisions(Session& session, grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Page*),
                   const std::string& name, const auto& items_of) {
  Request request;
  request.set_name(ValidUtf8(name));
  return session.ListAll(method, request, items_of);
}

// Its name, revision, origin and description.
void PrintOrigin(const auto& item) {
  Print(fmt::format(
      "{}, revision {}, {}", item.name(), item.revision(),
      item.builtin() ? "built in" : fmt::format("added by {} on {}", item.owner(), LocalTime(item.create_time()))));
  if (!item.description().empty()) Print(item.description());
}

}  // namespace understudy::cli

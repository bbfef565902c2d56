#include "api/site.h"

#include "understudy/v1/access.pb.h"

namespace understudy::api {

std::string Site::ConsoleUrl() const { return "http://" + ToString({.host = http_.host, .port = http_port_}); }

void Site::Secure(ssl_ctx_st*) const {}

v1::Invitation Site::Invitation() const {
  v1::Invitation invitation;
  invitation.set_address(ToString({.host = grpc_.host, .port = grpc_port_}));
  invitation.set_console(ConsoleUrl());
  return invitation;
}

}  // namespace understudy::api

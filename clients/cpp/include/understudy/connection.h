// Where the server is, and the token for it.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "understudy/v1/access.pb.h"
#include "understudy/v1/common.pb.h"

namespace understudy::client {

// Thrown only by calls that may wait for the server. A step never throws.
class Error : public std::runtime_error {
 public:
  explicit Error(const v1::Error& details) : std::runtime_error(details.message()), details_(details) {}
  Error(grpc::StatusCode code, const std::string& reason, const std::string& message);

  // Stable, such as "SCENE_NOT_FOUND" or "SERVER_UNAVAILABLE".
  std::string reason() const;
  const v1::Error& details() const { return details_; }

 private:
  v1::Error details_;
};

// Of a file that `understudy invite` wrote. Throws if it is none.
v1::Invitation ReadInvitation(const std::string& file);
// Where `understudy join` installs it.
std::string InvitationFile();

// Copies share one channel, and any thread may use them. It connects when it is first used.
class Connection {
 public:
  // `address` is HOST:PORT; by default UNDERSTUDY_SERVER, or else that of the invitation, or else 127.0.0.1:50051. The
  // token is by default UNDERSTUDY_TOKEN, or else the invitation's, or else the one that this account's server made.
  // The invitation is the file UNDERSTUDY_INVITATION, or else the one that `understudy join` installed.
  // Throws if any of them is malformed.
  explicit Connection(const std::string& address = "", const std::string& token = "");
  // Takes nothing from the environment.
  explicit Connection(const v1::Invitation& invitation);

  const std::string& address() const { return address_; }

  // For calls of your own.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  std::unique_ptr<grpc::ClientContext> NewContext() const;
  // Of a call that failed.
  Error Explain(const grpc::Status& status) const;

 private:
  std::string address_;
  std::string token_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace understudy::client

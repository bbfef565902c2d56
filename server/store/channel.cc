#include "store/channel.h"

#include <absl/strings/str_join.h>
#include <poll.h>

#include <array>

#include "store/libpq.h"

namespace understudy::store {

absl::StatusOr<Channel> Channel::Open(const Location& location) {
  Channel channel;
  const absl::Status status = Catching([&] {
    channel.session_ = libpq::Connect(location.url());
    libpq::Checked(channel.session_.get(), PQexec(channel.session_.get(), "LISTEN understudy"));
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  return channel;
}

absl::Status Channel::Send(const std::vector<std::string>& texts) {
  const std::string lines = absl::StrJoin(texts, "\n");
  const char* argument = lines.c_str();
  return Catching([&] {
    constexpr const char* kNotify =
        "SELECT pg_notify('understudy', line) FROM unnest(string_to_array($1, chr(10))) line";
    libpq::Checked(session_.get(), PQexecParams(session_.get(), kNotify, 1, nullptr, &argument, nullptr, nullptr, 0));
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<Channel::Notice>> Channel::Receive(int interrupt, absl::Duration timeout) {
  if (std::vector<Notice> notices = Arrived(); !notices.empty()) return notices;
  std::array<pollfd, 2> watched = {
      {{.fd = PQsocket(session_.get()), .events = POLLIN}, {.fd = interrupt, .events = POLLIN}}};
  poll(watched.data(), watched.size(), static_cast<int>(absl::ToInt64Milliseconds(timeout)));
  if (PQconsumeInput(session_.get()) == 0) return libpq::FailureOf(session_.get(), nullptr);
  return Arrived();
}

std::vector<Channel::Notice> Channel::Arrived() {
  std::vector<Notice> notices;
  while (const std::unique_ptr<PGnotify, libpq::Free> notice{PQnotifies(session_.get())}) {
    if (notice->be_pid != PQbackendPID(session_.get())) notices.push_back({notice->be_pid, notice->extra});
  }
  return notices;
}

}  // namespace understudy::store

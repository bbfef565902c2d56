#include "understudy/ping.h"

#include <thread>

#include "duplex.h"

namespace understudy::client {

std::vector<double> Ping(const Connection& connection, const PingOptions& options) {
  Duplex<v1::EchoMessage, v1::EchoMessage> link(connection, &v1::Control::Stub::PrepareAsyncEcho);
  const auto await = [&](Event wanted) {
    for (Event event = Event::kTimeout; event != wanted;) {
      event = link.Next(Clock::now() + std::chrono::seconds(10));
      if (event == Event::kClosed) throw connection.Explain(link.status());
      if (event == Event::kTimeout) throw connection.Explain({grpc::UNAVAILABLE, "it took over 10 s"});
    }
  };
  v1::EchoMessage request;
  request.mutable_payload()->resize(options.request_bytes);
  request.set_reply_bytes(options.reply_bytes);
  std::vector<double> seconds;
  for (int sent = 0; sent <= options.count; ++sent) {
    const Clock::time_point start = Clock::now();
    if (!link.writable()) await(Event::kWritable);
    link.Write(request);
    await(Event::kReply);
    if (sent > 0) seconds.push_back(SecondsSince(start));  // The first includes connecting.
    std::this_thread::sleep_until(start + Duration(options.interval));
  }
  return seconds;
}

}  // namespace understudy::client

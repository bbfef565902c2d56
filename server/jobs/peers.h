// Exchanges news with the other processes on a shared database, for as long as it lives. News only saves time: whoever
// waits for it also asks the database every few seconds. It also tells the Database when it is away.
#pragma once

#include <absl/synchronization/notification.h>

#include <thread>

#include "jobs/queue.h"
#include "store/channel.h"

namespace understudy::jobs {

class Peers {
 public:
  explicit Peers(Queue& queue) : queue_(queue), thread_(&Peers::Run, this) {}
  // Sends what is left.
  ~Peers();

 private:
  void Run();
  // Until it fails or this stops.
  absl::Status Converse(store::Channel& channel);
  std::string Phrase(const News& news) const;
  void Hear(const store::Channel::Notice& notice);

  Queue& queue_;
  absl::Notification stop_;
  std::jthread thread_;
};

}  // namespace understudy::jobs

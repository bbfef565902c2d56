// Sets up free flights and participants' trials, flies them for their stations, and stores what came of them.
#pragma once

#include <absl/status/statusor.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <chrono>
#include <memory>
#include <string>

#include "live/venue.h"
#include "understudy/v1/flights.pb.h"

namespace understudy::live {

class Flight;

// The other end of a flight's stream.
class Station {
 public:
  virtual ~Station() = default;
  // Null if none comes by the deadline. It is valid until the next call.
  virtual const v1::FlyRequest* Receive(std::chrono::steady_clock::time_point deadline) = 0;
  virtual void Send(const v1::FlyReply& reply) = 0;
  // Why no more requests will come, such as "the station went away"; empty while they may.
  virtual std::string Gone() const = 0;
};

// Any thread may use it. Each flight takes the thread that calls for it, and returns once it has been stored.
class Flights {
 public:
  Flights(Venue& venue, prometheus::Registry& registry);

  absl::Status Fly(const v1::OpenFlight& open, const std::string& owner, Station& station);
  absl::Status FlyTrial(const std::string& participant, Station& station);

 private:
  // `trial` is null for a free flight.
  absl::Status Run(Flight& flight, Station& station, const OpenTrial* trial);
  absl::Status RunTrial(const OpenTrial& open, Station& station);

  Venue& venue_;
  prometheus::Gauge& open_;
  prometheus::Counter& slow_links_;
};

}  // namespace understudy::live

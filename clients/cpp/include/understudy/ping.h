// Measures the link to a server.
#pragma once

#include <vector>

#include "understudy/connection.h"

namespace understudy::client {

struct PingOptions {
  int count = 500;
  double interval = 0.002;  // Seconds from one message to the next, unless the reply takes longer.
  int request_bytes = 150;  // About a lander's tick,
  int reply_bytes = 2000;   // and its answer with the longest fallback.
};

// The seconds that each round trip took, on a stream that does nothing else. Throws if the link breaks.
std::vector<double> Ping(const Connection& connection, const PingOptions& options = {});

}  // namespace understudy::client

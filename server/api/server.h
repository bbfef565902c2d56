// The whole server.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <string>

#include "api/site_options.h"
#include "api/store_options.h"

namespace understudy::api {

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";
  std::string http = "127.0.0.1:8080";
  StoreOptions store;
  bool worker_only = false;
  SiteOptions site;
  int workers = 1;
  double time_limit = 3600;     // Seconds of CPU time for one part of a job.
  double lease = 30;            // Seconds after which the parts of a process that has gone silent run again.
  double drain = 60;            // Seconds for which a stopping server lets live trials go on.
  int64_t memory_limit = 0;     // MiB for one worker.
  int64_t buffer_limit = 1024;  // MiB for the gRPC messages that are still arriving.
};

// Starts, serves until `wait` returns, and stops in good order.
absl::Status RunServer(const ServerOptions& options, absl::FunctionRef<void()> wait);

}  // namespace understudy::api

// What a worker process does. It only computes: the server alone touches the database.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::jobs {

struct WorkerOptions {
  std::filesystem::path kernel_cache;
  double time_limit = 3600;  // Seconds of CPU time for one part of a job. SIGPROF ends a worker that needs more.
  int64_t memory_limit = 0;  // MiB that a worker may hold before the server ends it; 0 for no limit.
};

std::string_view ServerVersion();

// The arguments, from the program's name on, with which the server's own program becomes a worker.
std::vector<std::string> WorkerArguments(const WorkerOptions& options);
bool IsWorker(std::span<char*> arguments);

// Serves the socket that it inherited until the server is gone. Returns the exit status.
int RunWorker(std::span<char*> arguments);

}  // namespace understudy::jobs

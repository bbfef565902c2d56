#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace understudy::cli {

// Thrown to end a command. main() reports it, as JSON too if that was asked for.
struct Failure {
  std::string message;
  std::string reason = "INVALID_INPUT";  // As in the API's errors.
  std::map<std::string, std::string> metadata;
  int64_t job = 0;  // That the command started or waited for, if it got that far.
  int exit_status = 1;
};

// For a mistake in the command line itself.
inline Failure UsageFailure(const std::string& message) {
  return {.message = message, .reason = "USAGE", .exit_status = 2};
}

}  // namespace understudy::cli

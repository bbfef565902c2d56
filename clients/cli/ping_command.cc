#include <algorithm>
#include <cmath>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/terminal.h"
#include "understudy/ping.h"

namespace understudy::cli {
namespace {

constexpr int kMostPings = 1'000'000;

bool RunPing(Session& session, const client::PingOptions& options) {
  if (options.count < 1 || options.count > kMostPings) {
    throw UsageFailure(fmt::format("--count must be from 1 to {}", kMostPings));
  }
  std::vector<double> seconds = client::Ping(session.Connection(), options);
  std::ranges::sort(seconds);
  const double median = seconds[seconds.size() / 2];
  const double p99 = seconds[seconds.size() * 99 / 100];
  const double rate = std::floor(0.5 / p99);  // A step's deadline is half of its period.
  if (session.json()) {
    JsonObject object;
    object.Add("succeeded", true).Add("count", options.count).Add("median_seconds", median).Add("p99_seconds", p99);
    object.Add("max_seconds", seconds.back()).Add("rate", rate).Print();
    return true;
  }
  Print(fmt::format("{} round trips to {}: median {:.3f} ms, 99% within {:.3f} ms, slowest {:.3f} ms.", options.count,
                    session.Connection().address(), 1e3 * median, 1e3 * p99, 1e3 * seconds.back()));
  Print(fmt::format("This link can hold {} Hz, with 99% of answers within half a period.", rate));
  Print("A faster loop gets its answers a step or more late, and the filter keeps more distance to allow for that.");
  return true;
}

}  // namespace

void AddPingCommand(Command& program) {
  Command command = program.Add("ping", "Measure the link to the server, and say what control rate it can hold");
  auto& options = command.Make<client::PingOptions>();
  command.Option("--count", "N", options.count, "How many round trips (500)");
  command.Does([&](Session& session) { return RunPing(session, options); });
}

}  // namespace understudy::cli

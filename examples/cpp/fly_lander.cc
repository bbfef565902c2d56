// A robot's control loop. A reckless pilot flies a simulated lander in real time, under the server's safety filter.
// Stop or freeze the server meanwhile, and the library brings the lander to a hover by itself.
//
//   fly-lander [SECONDS] [RECORDING]
#include <understudy/stream.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

namespace {

namespace client = understudy::client;

// Stands for your robot.
struct Lander {
  std::vector<double> state = {-6, 5.5, 0, 0, 0, 0};  // x, y, theta, vx, vy, omega
  std::vector<double> control = {0.5722, 0};          // main, side
  double least_clearance = HUGE_VAL;                  // From the ground, the ceiling and the walls.

  void Run(double seconds) {
    constexpr int kSubsteps = 20;
    const double dt = seconds / kSubsteps;
    const double along = 17.477 * control[0];
    const double across = 2.489 * control[1];
    for (int substep = 0; substep < kSubsteps; ++substep) {
      const double sine = std::sin(state[2]);
      const double cosine = std::cos(state[2]);
      state[3] += dt * (across * cosine - along * sine);
      state[4] += dt * (across * sine + along * cosine - 10);
      state[5] -= dt * (4.971 + 1.316 * sine * sine) * control[1];
      for (int i = 0; i < 3; ++i) state[i] += dt * state[i + 3];
      least_clearance = std::min({least_clearance, state[1] - 1.2, 12 - state[1], 10 - std::abs(state[0])});
    }
  }
};

const char* Describe(const client::Decision& decision) {
  if (decision.arming == client::Arming::kHolding) return decision.connected ? "holding" : "holding, with no link";
  if (decision.source != client::Decision::Source::kFallback) return "assisted";
  return decision.connected ? "on the fallback" : "on the fallback, with no link";
}

int Fly(double seconds, const char* recording) {
  understudy::v1::OpenStream request = client::Assist("lander-open");
  if (recording != nullptr) request.mutable_record()->set_name(recording);
  client::Stream stream(client::Connection(), request);
  const double period = 1 / stream.opened().rate();

  Lander lander;
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the same flight each time.
  std::vector<double> input;
  const char* status = nullptr;
  int steps = 0;
  int piloted = 0;
  int fallbacks = 0;
  double longest_wait = 0;
  for (bool done = false; !done; ++steps) {
    const auto start = std::chrono::steady_clock::now();
    const double time = steps * period;
    if (steps % 25 == 0) input = {static_cast<double>(random() % 2), static_cast<double>(random() % 3) - 1};
    if (time >= seconds) stream.Stop();

    const client::Decision& decision = stream.Step(time, lander.state, input);
    const double waited = std::min(decision.waited, period);
    lander.Run(waited);  // A real robot does not wait for the answer either.
    lander.control = decision.control;
    lander.Run(period - waited);

    // A real program would ask its operator here whether to go on, and then call stream.Arm().
    done = time >= seconds && decision.arming == client::Arming::kHolding;
    if (decision.answer == nullptr) ++fallbacks;
    if (decision.answer != nullptr && decision.answer->authority() == understudy::v1::Answer::HUMAN) ++piloted;
    longest_wait = std::max(longest_wait, decision.waited);
    if (status != Describe(decision)) std::fprintf(stderr, "%6.2f s  %s\n", time, status = Describe(decision));
    std::this_thread::sleep_until(start + std::chrono::duration<double>(period));
  }

  std::printf(R"({"steps": %d, "piloted": %d, "fallbacks": %d, "longest_wait": %g, "least_clearance": %g, "speed": %g})"
              "\n",
              steps, piloted, fallbacks, longest_wait, lander.least_clearance,
              std::hypot(lander.state[3], lander.state[4]));
  const bool safe = lander.least_clearance > 0;
  if (recording != nullptr) stream.EndEpisode(safe ? "timeout" : "crash", steps * period, lander.state);
  return safe ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    return Fly(count > 1 ? std::strtod(arguments[1], nullptr) : 10, count > 2 ? arguments[2] : nullptr);
  } catch (const client::Error& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return EXIT_FAILURE;
  }
}

#include "cloning/rehearsal.h"

#include <algorithm>

#include "assist/methods.h"
#include "simulation/normal_stream.h"

namespace understudy::cloning {

std::vector<uint64_t> Seeds(Purpose purpose, uint64_t seed, int count) {
  simulation::NormalStream random({seed, static_cast<uint64_t>(purpose), 3});
  std::vector<uint64_t> seeds(count);
  for (uint64_t& each : seeds) each = random.Bits();
  return seeds;
}

Rehearsal::Rehearsal(const std::shared_ptr<const assist::Safeguard>& guard)
    : guard_(guard), filter_(guard), nobody_(assist::MakeUnassisted({guard, &guard->world()})) {}

Score Rehearsal::Fly(simulation::Pilot& pilot, const Flights& flights) {
  using simulation::Outcome;
  const model::Scene& scene = guard_->world().scene();
  Score score;
  double ticks = 0;
  for (const uint64_t seed : flights.seeds) {
    const simulation::Episode episode =
        RunEpisode(guard_->world(), pilot, flights.assisted ? filter_ : *nobody_,
                   {.delay = scene.delay, .model_error = scene.model_error}, seed, flights.on_tick);
    const bool succeeded = episode.outcome == (scene.goal ? Outcome::kSuccess : Outcome::kTimeout);
    ++(succeeded ? score.success : episode.outcome == Outcome::kCrash ? score.crash : score.timeout);
    score.changed += episode.changed;
    ticks += episode.ticks;
    ++score.episodes;
    if (flights.on_end && !flights.on_end(episode, succeeded)) break;
  }
  for (double* share : {&score.success, &score.crash, &score.timeout}) *share /= std::max(score.episodes, 1);
  score.changed /= std::max(ticks, 1.0);
  return score;
}

}  // namespace understudy::cloning

#include "assist/registration.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "assist/cut_link.h"
#include "assist/filter.h"
#include "simulation/pilots.h"
#include "simulation/traffic.h"

namespace understudy::assist {
namespace {

using simulation::World;

// No one time scale suits every plant: brisk backups saturate the controls, and slow ones need more room.
constexpr std::array kTimeScales = {0.5, 0.71, 1.0, 1.41, 2.0};  // Times the world's natural time.
constexpr double kLeastTicks = 6;

// A rehearsal has at least this much delay and error, whatever the scene says.
constexpr double kLeastModelError = 0.05;
constexpr int kLeastEpisodes = 4;
constexpr int kMostEpisodes = 40;
constexpr double kMostTicks = 1000;
// Steps of roll-outs, times the size of each, that take about a fifth of a second. Counted, so that the outcome does
// not depend on the machine's load.
constexpr double kWork = 2e7;
constexpr uint64_t kFirstSeed = uint64_t{1} << 62;  // Far from those of trials.

// Each rehearsal is followed by this many short ones in which the link breaks, up to so many natural times in.
constexpr int kCutsEach = 3;
constexpr double kLatestCut = 12;
constexpr double kHeldAfterCut = 10;  // Natural times at rest.

constexpr double kClosePass = 0.25;  // Margins.
constexpr double kOftenUncertified = 0.02;
constexpr double kLikeUncertified = 0.01;
constexpr double kLikeChanged = 0.3;

struct Rehearsal {
  Registration figures;
  double changed = 0;
  bool fallback_failed = false;  // Once.
  std::string fault;             // Empty if it passed.
};

// Whether the filter would certify the plant at rest at its start, among the first obstacles.
bool CanBegin(const World& world, Filter& filter) {
  const std::span<const double> state(world.rest_state().data(), world.rest_state().size());
  simulation::Traffic traffic(world.scene(), kFirstSeed);
  filter.Reset();
  return filter.Decide({.state = state, .obstacles = traffic.At(0, state)}).certified;
}

std::string Crash(std::string_view who, const model::Scene& scene, const simulation::Conditions& conditions,
                  const simulation::Episode& episode, int number) {
  return fmt::format(
      "{} broke a limit after {:.3g} s of rehearsal {}, with {:.3g} s of delay and {:.0f}% error in the parameters; "
      "try a larger margin, a higher rate, or starts and obstacles that leave more time",
      who, episode.ticks / scene.rate, number, conditions.delay, 100 * conditions.model_error);
}

// Until the fallback has held the plant for a while, or the scene launches an obstacle that it could not know of.
simulation::Episode RunCutEpisode(const World& world, simulation::Pilot& pilot, CutLink& link,
                                  const simulation::Conditions& conditions, uint64_t seed) {
  link.CutFrom(kLatestCut * world.natural_time() * simulation::NormalStream({seed}).Uniform());
  simulation::Stepper stepper(world, pilot, link, conditions, seed);
  while (!stepper.over() && !link.cut_at()) stepper.Step();
  const double cut = link.cut_at().value_or(0);
  double end = cut + link.rest_time() + (kHeldAfterCut * world.natural_time());
  for (const model::ObstacleRule& rule : world.scene().obstacles) {
    end = std::min(end, (rule.every * (std::floor(cut / rule.every) + 1)) - (2 / world.scene().rate));
  }
  while (!stepper.over() && stepper.now().time < end) stepper.Step();
  return stepper.episode();
}

Rehearsal Rehearse(const std::shared_ptr<const Safeguard>& guard) {
  const World& world = guard->world();
  const model::Scene& scene = world.scene();
  Filter filter(guard);
  Rehearsal rehearsal{{.time_scale = guard->time_scale, .least_clearance = model::kUnlimited}};
  if (!CanBegin(world, filter)) {
    rehearsal.fault = fmt::format("even at rest at its start, no backup keeps the margin of {:.3g}", guard->margin);
    return rehearsal;
  }
  const simulation::Conditions conditions{
      .delay = std::max(scene.delay, 1 / scene.rate),
      .model_error = std::max(scene.model_error, kLeastModelError),
      .time_limit = std::min(scene.time_limit, std::max(kMostTicks / scene.rate, 40 * world.natural_time()))};
  const std::unique_ptr<simulation::Pilot> pilot = *simulation::MakePilot("reckless", world);
  const auto size = static_cast<double>(4 + scene.plant.states.size() + (scene.obstacles.size() * scene.body.size()));
  Registration& figures = rehearsal.figures;
  double ticks = 0;
  while (figures.episodes < kLeastEpisodes ||
         (figures.episodes < kMostEpisodes && static_cast<double>(filter.steps()) * size < kWork)) {
    const simulation::Episode episode = RunEpisode(world, *pilot, filter, conditions, kFirstSeed + figures.episodes++);
    if (episode.outcome == simulation::Outcome::kCrash) {
      rehearsal.fault = Crash("a reckless simulated pilot", scene, conditions, episode, figures.episodes);
      return rehearsal;
    }
    figures.least_clearance = std::min(figures.least_clearance, episode.least_clearance);
    figures.uncertified += episode.uncertified;
    rehearsal.changed += episode.changed;
    ticks += episode.ticks;
  }
  CutLink link(world, filter);
  for (int cut = 0; cut < kCutsEach * figures.episodes; ++cut) {
    const simulation::Episode episode =
        RunCutEpisode(world, *pilot, link, conditions, kFirstSeed + kMostEpisodes + cut);
    if (episode.outcome != simulation::Outcome::kCrash) continue;
    // A rare failure may befall every time scale once, and one cannot tell it from a common one.
    if (link.cut_at() && !std::exchange(rehearsal.fallback_failed, true)) continue;
    const char* who = link.cut_at() ? "once the link was cut, the robot's fallback" : "a reckless simulated pilot";
    rehearsal.fault = Crash(who, scene, conditions, episode, figures.episodes + cut + 1);
    return rehearsal;
  }
  figures.uncertified /= std::max(ticks, 1.0);
  rehearsal.changed /= std::max(ticks, 1.0);
  return rehearsal;
}

// Keeps those that are within `tolerance` of the least by `measure`.
template <class Measure>
void KeepBest(std::vector<Rehearsal>& rehearsals, double tolerance, Measure measure) {
  const double least = measure(*std::ranges::min_element(rehearsals, {}, measure));
  std::erase_if(rehearsals, [&](const Rehearsal& rehearsal) { return measure(rehearsal) > least + tolerance; });
}

// Of the safest that leave the pilot about as free as any, the one nearest the usual time scale; at a tie, the slower.
Registration Choose(std::vector<Rehearsal> passed, double margin, double usual) {
  const size_t count = passed.size();
  KeepBest(passed, 0, [](const Rehearsal& rehearsal) { return rehearsal.fallback_failed ? 1 : 0; });
  KeepBest(passed, 0,
           [&](const Rehearsal& rehearsal) { return rehearsal.figures.least_clearance < kClosePass * margin ? 1 : 0; });
  KeepBest(passed, kLikeUncertified, [](const Rehearsal& rehearsal) { return rehearsal.figures.uncertified; });
  KeepBest(passed, kLikeChanged, [](const Rehearsal& rehearsal) { return rehearsal.changed; });
  KeepBest(passed, 0.1,
           [&](const Rehearsal& rehearsal) { return std::abs(std::log(rehearsal.figures.time_scale / usual)); });
  Registration chosen = passed.back().figures;
  if (passed.back().fallback_failed) {
    chosen.warnings.push_back(
        fmt::format("the robot's fallback broke a limit after 1 of {} cuts of the link; try a larger margin",
                    kCutsEach * chosen.episodes));
  }
  if (chosen.uncertified > kOftenUncertified) {
    chosen.warnings.push_back(
        fmt::format("{:.1f}% of the rehearsal's ticks were not certified", 100 * chosen.uncertified));
  }
  if (chosen.least_clearance < kClosePass * margin) {
    chosen.warnings.push_back(
        fmt::format("the closest pass, {:.3g}, used up most of the margin", chosen.least_clearance));
  }
  if (count < 3) {
    chosen.warnings.push_back(
        fmt::format("only {} of the {} tunings tried were safe, so rarer failures are likely; run trials", count,
                    kTimeScales.size()));
  }
  return chosen;
}

}  // namespace

absl::StatusOr<Registration> Register(const std::shared_ptr<const World>& world, symbolic::Compiler& compiler,
                                      const Observer& observer) {
  const model::Scene& scene = world->scene();
  const double middle = std::max(world->natural_time(), kLeastTicks / scene.rate / kTimeScales[0]);
  std::vector<Rehearsal> passed;
  absl::Status refusal;
  for (size_t i = 0; i < kTimeScales.size(); ++i) {
    if (observer && !observer({static_cast<double>(i), kTimeScales.size(), "rehearsing"})) {
      return absl::CancelledError("cancelled");
    }
    const auto guard = Safeguard::Create(world, kTimeScales[i] * middle, compiler);
    if (!guard.ok() && !absl::IsInvalidArgument(guard.status())) return guard.status();
    Rehearsal rehearsal = guard.ok() ? Rehearse(*guard) : Rehearsal{};
    if (guard.ok() && rehearsal.fault.empty()) {
      passed.push_back(std::move(rehearsal));
    } else if (kTimeScales[i] <= 1) {
      refusal =
          guard.ok() ? BadInput({scene.file}, "the scene cannot be kept safe: " + rehearsal.fault) : guard.status();
    }
  }
  if (passed.empty()) return refusal;
  return Choose(std::move(passed), scene.margin, middle);
}

}  // namespace understudy::assist

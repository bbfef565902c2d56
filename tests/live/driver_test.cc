// A tick neither allocates nor takes a lock, whatever is in it. The program counts both by replacing the functions.
#include "live/driver.h"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <tuple>

#include "assist/methods.h"
#include "cloning/training.h"
#include "model/builtin.h"
#include "support/allocations.h"
#include "wire/plant.h"

namespace {
thread_local int64_t locks = 0;
}  // namespace

// Sanitizers replace it first.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier,
// readability-inconsistent-declaration-parameter-name)
extern "C" {
int pthread_mutex_lock(pthread_mutex_t* mutex) {
  static const auto next = reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  ++locks;
  return next(mutex);
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier,
// readability-inconsistent-declaration-parameter-name)
#endif

namespace understudy::live {
namespace {

const Source& Builtin(std::span<const Source> files, const std::string& name) {
  return *std::ranges::find(files, name, &Source::name);
}

// A lander that dives at the ground and at more and more obstacles, with every kind of fault now and then.
v1::Tick TickNumber(int number) {
  v1::Tick tick;
  tick.set_sequence(number % 50 == 7 ? 1 : number + 1);
  tick.set_time(number % 50 == 9 ? 0 : number * 0.02);
  for (const double value : {-6.0, 6 - number % 100 * 0.05, 0.1, 0.5, number % 100 * -0.05, 0.0}) tick.add_state(value);
  if (number % 50 == 11) tick.set_state(0, NAN);
  tick.add_input(number % 50 == 13 ? NAN : 0);
  tick.add_input(number % 50 == 15 ? 7 : 1);
  tick.set_delay(number % 50 == 17 ? 1 : number % 3 * 0.02);
  tick.set_stop(number % 50 == 19);
  tick.set_sees_obstacles(number % 2 == 0);
  for (int i = 0; i < number && tick.sees_obstacles(); ++i) {
    v1::Obstacle& obstacle = *tick.add_obstacles();
    obstacle.add_at(i * 0.1);
    obstacle.add_at(3);
    obstacle.set_radius(0.2);
  }
  tick.mutable_applied()->mutable_control()->Resize(2, 0.5);
  tick.mutable_applied()->set_source(number % 5 == 0 ? v1::Applied::FALLBACK : v1::Applied::ANSWER);
  return tick;
}

std::unique_ptr<cloning::PolicyPilot> UntrainedPolicy(const simulation::World& world) {
  const cloning::Senses senses{.obstacles = 3, .dimensions = 2};
  cloning::Samples samples(InputNames(senses, world.scene().plant).size(), 2);
  for (const double value : {0, 1}) samples.Add(std::vector(samples.inputs(), value), std::vector(2, value));
  return std::make_unique<cloning::PolicyPilot>(cloning::Policy{senses, NewNetwork(samples, std::array{256, 32}, 0)},
                                                world);
}

// A floor of more and more points and segments, which now and then is missing or has too many.
void AddScan(int number, v1::Tick& tick) {
  tick.set_dead_man(number % 50 == 23 ? v1::Tick::RELEASED : v1::Tick::HELD);
  if (number % 100 > 80) return;
  v1::Scan& scan = *tick.mutable_scan();
  scan.set_time(tick.time());
  v1::Scan::View& view = *scan.add_views();
  view.mutable_at()->Resize(2, 5);
  view.mutable_facing()->Resize(2, -1);
  view.set_angle(5);
  view.set_range(20);
  for (int i = 0; i < 16 * number; ++i) scan.add_points(i % 2 == 0 ? (i * 0.005) - 10 : 0);
  for (int i = 0; i < 4 * number; ++i) scan.add_segments(i % 2 == 0 ? i * 0.01 : 1);
}

TEST(Driver, ATickNeitherAllocatesNorLocks) {
  int64_t before = 0;
  if (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer)) GTEST_SKIP();
  symbolic::Compiler compiler;
  Source plant = Builtin(model::BuiltinPlants(), "lander.yaml");
  plant.text += "measurements: [{name: x, noise: 0.01}, {name: y, noise: 0.01}, {name: theta, noise: 0.01}]\n";
  const model::Scene scene = *model::ReadScene(Builtin(model::BuiltinScenes(), "lander-gap.yaml"), plant);
  const auto world = *simulation::World::Create(scene, compiler);
  const auto safeguard = *assist::Safeguard::Create(world, 0.64, compiler);
  std::string folder = std::filesystem::temp_directory_path() / "understudy-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const auto database = *store::Database::Open(folder + "/understudy.db");
  Archive archive(*database);
  prometheus::Registry registry;
  Metrics metrics(registry);
  v1::RecordingName name;
  name.set_name("flight");

  using enum assist::Method;
  for (const auto& [method, policy, measured] : {std::tuple(kFilter, false, false),
                                                 {kNone, false, false},
                                                 {kMda, false, false},
                                                 {kFilter, true, false},
                                                 {kFilter, false, true}}) {
    Driver::Parts parts{.own_obstacles = OwnObstacles(scene), .filter = std::make_unique<assist::Filter>(safeguard)};
    parts.senses = *Senses::Create(scene, {measured, nullptr, safeguard->time_scale, assist::kMaxFallbackRows}, {});
    if (measured) *parts.opened.mutable_measurements() = wire::Columns(scene.plant.measurements);
    *parts.opened.mutable_states() = wire::Columns(scene.plant.states);
    *parts.opened.mutable_controls() = wire::Columns(scene.plant.controls);
    parts.opened.set_rate(scene.rate);
    parts.opened.set_dimensions(scene.dimensions);
    parts.opened.mutable_idle_control()->Resize(2, 0);
    if (policy) parts.policy = UntrainedPolicy(*world);
    if (method != kFilter) parts.arbiter = *assist::MakeArbiter(method, {}, world, safeguard, compiler);
    parts.recorder =
        std::make_unique<Recorder>(EpisodeWriter(archive, scene, name, {*database, "tests"}), parts.opened, metrics);
    parts.vitals = std::make_shared<Vitals>(v1::Robot());
    v1::Sensor sensor;
    sensor.set_max_age(0.1);
    if (measured) parts.scanner.emplace(sensor, parts.opened);
    Driver driver(std::move(parts), metrics);

    for (int number = 0; number < 300; ++number) {
      v1::Tick tick = TickNumber(number);
      if (measured) tick.mutable_state()->Truncate(3);
      if (measured) AddScan(number, tick);
      locks = 0;
      before = testing::Allocations();
      if (number % 50 == 21) {
        driver.Skip(tick);
      } else {
        driver.Answer(tick);
      }
      ASSERT_EQ(std::pair(testing::Allocations() - before, locks), (std::pair<int64_t, int64_t>()))
          << "tick " << number;
    }
    EXPECT_GT(driver.EndEpisode({}).rows(), 200);
  }
  metrics.Publish();
  EXPECT_GT(testing::Allocations() - before, 0) << "so they are counted";
  EXPECT_GT(locks, 0) << "so they are counted";
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace understudy::live

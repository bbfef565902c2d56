// A simulated wheelchair that drives through the C++ library in lock-step, and tells the server only what it senses.
// It prints one line of JSON for sensing.py.
//
//   wheelchair_client SCENE reckless|careful filter|none EPISODES SEED TICKS_A_SCAN
//
// Its physics are not the server's: see Chair. It has a scanner of 2,000 beams over 270 degrees above its axle, and no
// map. With the reckless pilot, the scanner dies in every third episode.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <deque>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "understudy/stream.h"

namespace {

namespace client = understudy::client;
namespace v1 = understudy::v1;
using Place = std::complex<double>;
using Command = std::vector<double>;

constexpr double kTick = 0.02;
constexpr int kLateTicks = 2;  // Of commands, and of scans.
constexpr int kBeams = 2000;
constexpr double kField = 1.5 * std::numbers::pi;
constexpr double kRange = 12;
constexpr double kRangeNoise = 0.01;
constexpr double kMaxAge = 0.15;
constexpr std::array kOffsets = {0.0, 0.4};  // Of the body's circles, ahead of the axle.
constexpr std::array kRadii = {0.33, 0.25};

double Dot(Place a, Place b) { return (a.real() * b.real()) + (a.imag() * b.imag()); }
double Cross(Place a, Place b) { return (a.real() * b.imag()) - (a.imag() * b.real()); }

struct Random {
  double Between(double low, double high) { return std::uniform_real_distribution(low, high)(bits); }
  double Noise(double deviation) { return deviation * normal(bits); }

  std::mt19937_64 bits;
  std::normal_distribution<double> normal;
};

struct Wall {
  Place Nearest(Place place) const {
    return from + (std::clamp(Dot(place - from, along) / std::norm(along), 0.0, 1.0) * along);
  }

  Place from;
  Place along;
};

// Two rooms with a doorway of 0.9 m at x = 3. Clutter is boxes, and legs of furniture 3 cm wide.
class Rooms {
 public:
  Rooms(bool cluttered, Random& random) {
    AddBox({2.25, 0}, {3.75, 2}, 0);
    for (const double side : {-1, 1}) AddBox({3, side * 1.225}, {0.1, 0.775}, 0);
    for (int i = 0; cluttered && i < 4; ++i) {
      const Place at(random.Between(-1.5, 6), random.Between(-2, 2));
      const double half = i % 2 == 0 ? 0.015 : random.Between(0.1, 0.3);
      if (std::abs(at) > 1.5) AddBox(at, {half, half}, random.Between(0, 2));
    }
  }

  Place Nearest(Place place) const {
    const auto distance = [&](const Wall& wall) { return std::norm(wall.Nearest(place) - place); };
    return std::ranges::min(walls_, {}, distance).Nearest(place);
  }

  double Range(Place from, Place direction) const {
    double range = kRange;
    for (const Wall& wall : walls_) {
      const double before = Cross(direction, wall.from - from);
      const double across = Cross(direction, wall.along);
      if (before * (before + across) > 0) continue;
      if (const double hit = Cross(wall.from - from, wall.along) / across; hit > 0) range = std::min(range, hit);
    }
    return range;
  }

 private:
  void AddBox(Place centre, Place half, double angle) {
    const std::array corners = {half, -std::conj(half), -half, std::conj(half), half};
    const Place turn = std::polar(1.0, angle);
    for (int i = 0; i < 4; ++i) walls_.push_back({centre + (turn * corners[i]), turn * (corners[i + 1] - corners[i])});
  }

  std::vector<Wall> walls_;
};

// Its lags are up to 20% from the model's, and its gains 8%. Unlike the model it takes commands late, ignores small
// ones, has a limit on its acceleration, and veers.
class Chair {
 public:
  explicit Chair(Random& random)
      : at(0, random.Between(-0.5, 0.5)),
        heading(random.Between(-0.3, 0.3)),
        lags_{0.4 * random.Between(0.8, 1.2), 0.3 * random.Between(0.8, 1.2)},
        gains_{random.Between(0.92, 1.08), random.Between(0.92, 1.08)},
        most_acceleration_(random.Between(1.2, 2)),
        veer_(random.Between(-0.03, 0.03)) {}

  void Advance(const Command& command) {
    queue_.push_back(command);
    const auto target = [&](int i) { return std::abs(queue_.front()[i]) < 0.01 ? 0 : gains_[i] * queue_.front()[i]; };
    constexpr int kSteps = 4;
    for (int step = 0; step < kSteps; ++step) {
      speed += kTick / kSteps * std::clamp((target(0) - speed) / lags_[0], -most_acceleration_, most_acceleration_);
      turn += kTick / kSteps * (target(1) + (veer_ * speed) - turn) / lags_[1];
      heading += kTick / kSteps * turn;
      at += kTick / kSteps * speed * std::polar(1.0, heading);
    }
    queue_.pop_front();
  }

  Place Centre(size_t part) const { return at + (kOffsets[part] * std::polar(1.0, heading)); }

  Place at;
  double heading;
  double speed = 0;
  double turn = 0;

 private:
  std::array<double, 2> lags_;
  std::array<double, 2> gains_;
  double most_acceleration_;
  double veer_;
  std::deque<Command> queue_{kLateTicks, Command(2)};
};

// Odometry drifts, and the scans are placed by it.
class Sensors {
 public:
  explicit Sensors(Random& random) : random_(random), beams_(kBeams), noise_(size_t{8} * kBeams) {
    for (int i = 0; i < kBeams; ++i) beams_[i] = std::polar(1.0, kField * ((i / (kBeams - 1.0)) - 0.5));
    for (double& noise : noise_) noise = random.Noise(kRangeNoise);
  }

  std::vector<double> State(const Chair& chair) {
    drift_ += 5e-4 * chair.speed * Place(random_.Noise(1), random_.Noise(1));
    at_ = chair.at + drift_ + Place(random_.Noise(0.001), random_.Noise(0.001));
    heading_ = std::remainder(chair.heading + random_.Noise(0.002), 2 * std::numbers::pi);
    return {at_.real(), at_.imag(), heading_, chair.speed + random_.Noise(0.005), chair.turn + random_.Noise(0.01)};
  }

  v1::Scan Scan(double time, const Chair& chair, const Rooms& rooms) {
    const Place facing = std::polar(1.0, heading_);
    const Place really = std::polar(1.0, chair.heading);
    v1::Scan scan;
    scan.set_time(time);
    v1::Scan::View& view = *scan.add_views();
    view.add_at(at_.real());
    view.add_at(at_.imag());
    view.add_facing(facing.real());
    view.add_facing(facing.imag());
    view.set_angle(kField);
    view.set_range(kRange);
    scan.mutable_points()->Reserve(2 * kBeams);
    const size_t first = random_.bits() % (noise_.size() - kBeams);
    for (int i = 0; i < kBeams; ++i) {
      const Place point = at_ + ((rooms.Range(chair.at, really * beams_[i]) + noise_[first + i]) * facing * beams_[i]);
      scan.add_points(point.real());
      scan.add_points(point.imag());
    }
    return scan;
  }

 private:
  Random& random_;
  std::vector<Place> beams_;
  std::vector<double> noise_;
  Place drift_;
  Place at_;
  double heading_ = 0;
};

Command Towards(const Chair& chair, Place target, double speed) {
  const double bearing = std::arg((target - chair.at) * std::polar(1.0, -chair.heading));
  return {speed, std::clamp(2 * bearing, -1.2, 1.2)};
}

// Rams what is nearest, races at the doorway or anywhere, jams the stick in a corner, and lets go of the dead-man
// input.
class RecklessPilot {
 public:
  Command Drive(double time, const Chair& chair, const Rooms& rooms, Random& random) {
    if (time >= until_) {
      const double choice = random.Between(0, 1);
      held = choice > 0.08;
      jammed_ = choice > 0.6;
      until_ = time + (held ? random.Between(0.5, 3) : 0.5);
      jam_ = {random.Between(0, 1) < 0.5 ? -0.6 : 1.2, 1.2 * std::round(random.Between(-1.5, 1.5))};
      target_ =
          choice < 0.45 ? Place(3, random.Between(-0.5, 0.5)) : Place(random.Between(-2, 7), random.Between(-3, 3));
      if (choice < 0.25) target_ = rooms.Nearest(chair.at);
    }
    return jammed_ ? jam_ : Towards(chair, target_, 1.2);
  }

  bool held = true;

 private:
  double until_ = 0;
  bool jammed_ = false;
  Command jam_;
  Place target_;
};

// Follows the doorway's middle line at 0.5 m/s, with a slightly unsteady hand.
Command DriveCarefully(double time, const Chair& chair, double phase) {
  Command command = Towards(chair, {chair.at.real() + 0.8, 0}, 0.5 * std::min(time, 1.0));
  command[1] += 0.05 * std::sin(phase + (4 * time));
  return command;
}

struct Tally {
  int touched = 0;
  int through = 0;
  int died = 0;
  int still_moving = 0;  // Three seconds after the scanner died.
  int ticks = 0;
  int changed = 0;
  int uncertified = 0;      // With a working scanner.
  double most_changed = 0;  // A share of one episode's ticks.
  double least_clearance = HUGE_VAL;
  double travelled = 0;
  std::vector<double> seconds;
  std::vector<double> jerks;  // Once the pilot has had no authority for a second.
};

// It falls silent, repeats its last scan, or sends one with a number missing.
void ReportFromTheDead(int way, double time, v1::Scan& last, client::Stream& stream) {
  if (way == 2) {
    last.set_time(time);
    last.set_points(0, NAN);
  }
  if (way > 0) stream.ReportScan(last);
}

void RunEpisode(client::Stream& stream, bool careful, int number, int ticks_a_scan, Random& random, Tally& tally) {
  const Rooms rooms(!careful, random);
  Chair chair(random);
  Sensors sensors(random);
  RecklessPilot reckless;
  const double phase = random.Between(0, 7);
  const bool dies = !careful && number % 3 == 0;
  const double death = dies ? random.Between(1, 8) : HUGE_VAL;
  std::deque<v1::Scan> scans;
  v1::Scan last;
  std::deque<Place> feet(4, chair.Centre(1));
  double clearance = HUGE_VAL;
  int tick = 0;
  int changed = 0;
  int piloted_at = 0;
  for (; tick * kTick < std::min(death + 3, 12.0) && clearance > 0 && !(careful && chair.at.real() > 4); ++tick) {
    const double time = tick * kTick;
    const std::vector<double> state = sensors.State(chair);
    if (tick % ticks_a_scan == 0 && time < death) scans.push_back(sensors.Scan(time, chair, rooms));
    if (time >= death) {
      ReportFromTheDead(number / 3 % 3, time, last, stream);
    } else if (!scans.empty() && (tick == 0 || time - scans.front().time() > (kLateTicks - 0.5) * kTick)) {
      last.Swap(&scans.front());
      scans.pop_front();
      stream.ReportScan(last);
    }
    const Command input = careful ? DriveCarefully(time, chair, phase) : reckless.Drive(time, chair, rooms, random);
    stream.ReportDeadMan(reckless.held);
    const client::Decision& decision = stream.Step(time, state, input);
    if (decision.answer == nullptr) throw std::runtime_error("a tick was not answered");
    chair.Advance(decision.control);

    for (size_t part = 0; part < kRadii.size(); ++part) {
      clearance = std::min(clearance, std::abs(rooms.Nearest(chair.Centre(part)) - chair.Centre(part)) - kRadii[part]);
    }
    feet.pop_front();
    feet.push_back(chair.Centre(1));
    if (decision.control == input) piloted_at = tick;
    changed += decision.control == input ? 0 : 1;
    if ((tick - piloted_at) * kTick > 1) {
      tally.jerks.push_back(std::abs(feet[3] - (3.0 * feet[2]) + (3.0 * feet[1]) - feet[0]) / std::pow(kTick, 3));
    }
    tally.travelled += std::abs(chair.speed) * kTick;
    if (time >= death) continue;
    tally.uncertified += decision.answer->certified() ? 0 : 1;
    tally.seconds.push_back(decision.answer->decision_seconds());
  }
  stream.EndEpisode();
  tally.touched += clearance > 0 ? 0 : 1;
  tally.through += clearance > 0 && chair.at.real() > 4 ? 1 : 0;
  tally.died += dies ? 1 : 0;
  tally.still_moving += dies && std::hypot(chair.speed, chair.turn) > 0.02 ? 1 : 0;
  tally.ticks += tick;
  tally.changed += changed;
  tally.most_changed = std::max(tally.most_changed, 1.0 * changed / tick);
  tally.least_clearance = std::min(tally.least_clearance, clearance);
}

double Quantile(std::vector<double>& values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

void Run(const std::vector<std::string>& words) {
  v1::OpenStream request = client::Assist(words[1], words[3] == "none" ? v1::OpenStream::NONE : v1::OpenStream::FILTER);
  request.set_lockstep(true);
  request.mutable_sensor()->set_max_age(kMaxAge);
  request.mutable_sensor()->set_resolution(kField / (kBeams - 1));
  client::Stream stream(client::Connection(), request, {.robot_delay = kLateTicks * kTick, .patience = 600});
  Tally tally;
  const int episodes = std::stoi(words[4]);
  for (int number = 0; number < episodes; ++number) {
    Random random{.bits = std::mt19937_64((std::stoull(words[5]) << 32U) + number), .normal = {}};
    RunEpisode(stream, words[2] == "careful", number, std::stoi(words[6]), random, tally);
  }
  std::printf(R"({"touched": %d, "through": %d, "died": %d, "still_moving": %d, "changed": %g, "most_changed": %g, )"
              R"("uncertified": %g, "least_clearance": %g, "travelled": %g, "median_seconds": %g, "p99_seconds": %g, )"
              R"("p99_jerk": %g, "most_jerk": %g})"
              "\n",
              tally.touched, tally.through, tally.died, tally.still_moving, 1.0 * tally.changed / tally.ticks,
              tally.most_changed, 1.0 * tally.uncertified / tally.ticks, tally.least_clearance,
              tally.travelled / episodes, Quantile(tally.seconds, 0.5), Quantile(tally.seconds, 0.99),
              Quantile(tally.jerks, 0.99), Quantile(tally.jerks, 1));
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 7) return 2;
  try {
    Run({arguments, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

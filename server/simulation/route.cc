#include "simulation/route.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <queue>

#include "simulation/normal_stream.h"
#include "simulation/regulator.h"

namespace understudy::simulation {
namespace {

constexpr double kComfortable = 3.5;  // Margins.
constexpr double kDiscomfort = 1.5;
constexpr double kDanger = 15;
constexpr double kGreed = 3;       // The weight of A*'s estimate.
constexpr double kOffRoute = 1.3;  // A length beside the route counts as so many along it.
constexpr size_t kMostNodes = 100'000;

double Square(double value) { return value * value; }

}  // namespace

double Dislike(double margins, double caution) {
  return (caution * kDiscomfort * Square(std::max(0.0, 1 - (margins / kComfortable)))) +
         (kDanger * Square(std::max(0.0, 1 - margins)));
}

Route::Route(const World& world) : world_(world), gauge_(world) {
  // A coordinate that moves neither the body nor a limit is measured by how far the controls can move it.
  const RestFamily& family = world.family();
  const Vector reach = Reach(family, family.cells[family.home], world.natural_time());
  const Vector unseen = (reach.array() > 0).select(world.scene().margin * reach.cwiseInverse(), 1);
  lengths_ = (family.leverage.array() > 0).select(family.leverage, unseen)(family.pose);
}

void Route::Find(const Tick& tick) {
  time_ = tick.time;
  state_.assign(world_.rest_state().begin(), world_.rest_state().end());
  standing_.clear();
  std::ranges::copy_if(tick.obstacles, std::back_inserter(standing_),
                       [](const Obstacle& obstacle) { return obstacle.velocity == Obstacle().velocity; });
  const Vector start =
      Vector::Map(tick.state.data(), std::ssize(tick.state))(world_.family().pose).cwiseProduct(lengths_);
  const double nudge = 1e-3 * world_.scene().margin;
  slope_ = 0;
  for (int i = 0; i < start.size(); ++i) {
    slope_ =
        std::hypot(slope_, (Look(start + (nudge * Vector::Unit(start.size(), i))).goal - Look(start).goal) / nudge);
  }
  if (!(slope_ > 0)) slope_ = 1;
  Straighten(Search(start));
}

Route::Sight Route::Look(const Vector& point) {
  for (int i = 0; i < point.size(); ++i) state_[world_.family().pose[i]] = point[i] / lengths_[i];
  const double clearance = gauge_.Clearance(time_, state_, standing_);
  return {clearance / world_.scene().margin, gauge_.goal(0)};
}

std::vector<Vector> Route::Search(const Vector& start) {
  struct Node {
    Vector point;
    uint64_t key = 0;  // The sum of its steps' keys.
    size_t parent = 0;
    double cost = 0;
    double goal = 0;
  };
  const double width = world_.scene().margin;
  std::vector<Node> nodes = {{.point = start, .goal = Look(start).goal}};
  absl::flat_hash_set<uint64_t> seen = {0};
  std::priority_queue<std::pair<double, size_t>> open;
  open.emplace(0, 0);
  size_t best = 0;
  while (!open.empty() && nodes[best].goal <= 0 && nodes.size() < kMostNodes) {
    const size_t from = open.top().second;
    open.pop();
    if (nodes[from].goal > nodes[best].goal) best = from;
    for (int move = 0; move < 2 * start.size(); ++move) {
      const int sign = move % 2 == 0 ? 1 : -1;
      const uint64_t key = nodes[from].key + (sign * NormalStream({static_cast<uint64_t>(move / 2)}).Bits());
      if (!seen.insert(key).second) continue;
      Vector point = nodes[from].point;
      point[move / 2] += sign * width;
      const auto [margins, goal] = Look(point);
      if (!(margins > 0) || !std::isfinite(goal)) continue;
      const double cost = nodes[from].cost + (width * (1 + Dislike(margins, 1)));
      open.emplace((kGreed * goal / slope_) - cost, nodes.size());
      nodes.push_back({std::move(point), key, from, cost, goal});
    }
  }
  std::vector<Vector> points;
  for (size_t node = best; node != 0; node = nodes[node].parent) points.push_back(nodes[node].point);
  points.push_back(start);
  std::ranges::reverse(points);
  return points;
}

// From each corner, the next is a far point to which a straight line is no tighter than the lattice's own way.
void Route::Straighten(const std::vector<Vector>& points) {
  std::vector<double> margins;
  for (const Vector& point : points) margins.push_back(std::min(Look(point).margins, kComfortable));
  const auto is_clear = [&](size_t from, size_t to) {
    const double needed = 0.95 * *std::min_element(&margins[from], &margins[to] + 1);
    for (size_t i = from + 1; i < to; ++i) {
      const double share = static_cast<double>(i - from) / static_cast<double>(to - from);
      if (Look(points[from] + (share * (points[to] - points[from]))).margins < needed) return false;
    }
    return true;
  };
  std::vector<size_t> kept = {0};
  while (kept.back() + 1 < points.size()) {
    size_t ahead = points.size() - 1 - kept.back();
    while (!is_clear(kept.back(), kept.back() + ahead)) ahead = ahead * 3 / 4;
    kept.push_back(kept.back() + ahead);
  }
  corners_.resize(std::ssize(kept), lengths_.size());
  left_.setZero(corners_.rows());
  for (Eigen::Index i = corners_.rows() - 1; i >= 0; --i) {
    corners_.row(i) = points[kept[i]];
    if (i + 1 < corners_.rows()) left_[i] = left_[i + 1] + (corners_.row(i + 1) - corners_.row(i)).norm();
  }
}

double Route::Remaining(const double* state, int stride, double goal, double trust) const {
  const double off_route = kOffRoute / trust;
  if (goal > 0) return -goal / slope_;
  double least = corners_.rows() > 1 ? model::kUnlimited : 0;
  for (int i = 0; i + 1 < corners_.rows(); ++i) {
    const double length = left_[i] - left_[i + 1];
    double along = 0;
    double squared = 0;
    for (int j = 0; j < lengths_.size(); ++j) {
      const double offset = (state[world_.family().pose[j] * stride] * lengths_[j]) - corners_(i, j);
      along += offset * (corners_(i + 1, j) - corners_(i, j)) / length;
      squared += offset * offset;
    }
    // The best place to join this leg follows from Snell's law.
    const double beside = std::sqrt(std::max(0.0, squared - Square(along)));
    const double joined = std::clamp(along + (beside / std::sqrt(Square(off_route) - 1)), 0.0, length);
    least = std::min(least, (off_route * std::sqrt(Square(beside) + Square(joined - along))) + left_[i] - joined);
  }
  return std::max(least, -goal / slope_);
}

}  // namespace understudy::simulation

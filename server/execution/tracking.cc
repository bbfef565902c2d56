#include "execution/tracking.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/least_squares.h"
#include "planning/equations.h"

namespace understudy::execution {
namespace {

constexpr double kLeastSpan = 0.1;  // Of the distance between a state's limits, or of its unit.
constexpr double kNearRest = 0.005;
constexpr int kMostHoldIterations = 5000;

// x' = a x + b u over one step, in units of the scales.
struct Linear {
  Matrix a;
  Matrix b;
};

Linear Linearise(FineModel& model, const Scales& scales, const Vector& x, const Vector& u) {
  constexpr double kNudge = 1e-6;
  const Vector next = model.Next(x, u);
  Linear linear{Matrix(x.size(), x.size()), Matrix(x.size(), u.size())};
  for (int j = 0; j < x.size() + u.size(); ++j) {
    Vector moved_x = x;
    Vector moved_u = u;
    const int control = j - static_cast<int>(x.size());
    if (control < 0) {
      moved_x[j] += kNudge * scales.states[j];
    } else {
      moved_u[control] += kNudge * scales.controls[control];
    }
    const Vector moved = model.Next(moved_x, moved_u);
    for (int i = 0; i < x.size(); ++i) {
      (control < 0 ? linear.a(i, j) : linear.b(i, control)) = (moved[i] - next[i]) / (kNudge * scales.states[i]);
    }
  }
  return linear;
}

// One step of the Riccati recursion, which updates `value` and returns the gain.
Matrix BackUp(const Linear& linear, double stiffness, Matrix& value) {
  const Matrix across = linear.b.transpose().lazyProduct(value);
  Matrix curvature = across.lazyProduct(linear.b);
  curvature.diagonal().array() += 1;
  Matrix gain = -SolvePositive(curvature, across.lazyProduct(linear.a));
  const Matrix closed = linear.a + linear.b.lazyProduct(gain);
  const Matrix weighed = value.lazyProduct(closed);
  value = closed.transpose().lazyProduct(weighed) + gain.transpose().lazyProduct(gain);
  value.diagonal().array() += stiffness * stiffness;
  return gain;
}

}  // namespace

Scales ScalesOf(FineModel& model, const planning::Plan& plan) {
  const model::Plant& plant = model.task().plant;
  Scales scales{Vector(model.n()), Vector(model.n()), Vector(model.m()), Vector::Zero(std::ssize(model.limits()))};
  int limit = 0;
  std::vector<double> state_limits;
  for (int i = 0; i < model.n(); ++i) {
    const model::Signal& state = plant.states[i];
    const auto path = plan.states.col(i);
    scales.states[i] = std::max(path.maxCoeff() - path.minCoeff(), kLeastSpan * planning::Range(state));
    scales.rates[i] = scales.states[i] / model.problem().duration;
    for (const double bound : {state.min, state.max}) {
      if (std::isfinite(bound)) scales.limits[limit++] = scales.states[i];
    }
  }
  for (int i = 0; i < model.m(); ++i) {
    const model::Signal& control = plant.controls[i];
    const bool limited = std::isfinite(control.max - control.min);
    scales.controls[i] =
        limited ? planning::Range(control) : std::max(1.0, 2 * plan.controls.col(i).cwiseAbs().maxCoeff());
  }
  for (int k = 0; k < plan.controls.rows(); ++k) {
    model.LookAt(k * model.dt(), plan.states.row(k), plan.controls.row(k));
    for (int i = 0; i < model.n(); ++i) scales.rates[i] = std::max(scales.rates[i], std::abs(model.rate(i, 0)));
    for (int i = limit; i < scales.limits.size(); ++i) {
      scales.limits[i] = std::max({scales.limits[i], std::abs(model.limit(i, 0)), 1e-9});
    }
  }
  return scales;
}

RestPoint NearestRest(FineModel& model, const Scales& scales, const Vector& state, const Vector& control, double room) {
  const int n = model.n();
  const int m = model.m();
  Vector point(n + m);
  Vector scale(n + m);
  Vector lower(n + m);
  Vector upper(n + m);
  for (int i = 0; i < n + m; ++i) {
    const model::Signal& signal = i < n ? model.task().plant.states[i] : model.task().plant.controls[i - n];
    scale[i] = i < n ? scales.states[i] : scales.controls[i - n];
    const double inset = std::min(room * scale[i], (signal.max - signal.min) / 4);
    lower[i] = signal.min + inset;
    upper[i] = signal.max - inset;
    point[i] = std::clamp(i < n ? state[i] : control[i - n], lower[i], upper[i]);
  }
  const auto rates = [&](const Vector& at) -> Vector {
    return model.Rates(at.head(n), at.tail(m)).cwiseQuotient(scales.rates);
  };
  point = MinimiseResiduals(rates, point, lower, upper, scale);
  return {point.head(n), point.tail(m), rates(point).cwiseAbs().maxCoeff<Eigen::PropagateNaN>()};
}

FeedbackTable TrackingTable(FineModel& model, const Scales& scales, const planning::Plan& plan, const RestPoint& rest,
                            double stiffness) {
  const size_t n = model.n();
  const size_t m = model.m();
  const auto near_rest = [&](Eigen::Index k) {
    return ((plan.states.row(k).transpose() - rest.state).cwiseAbs().array() <= kNearRest * scales.states.array())
        .all();
  };
  Eigen::Index last = plan.controls.rows();
  while (last > model.task().steps && near_rest(last - 1)) --last;

  const size_t rows = last + 1;
  FeedbackTable table{std::vector<double>(rows), std::vector<double>(rows * n), std::vector<double>(rows * m),
                      std::vector<double>(rows * m * n), /*interpolated=*/true};
  Matrix value = Matrix::Zero(model.n(), model.n());
  for (Eigen::Index k = last; k >= 0; --k) {
    const Vector x = k == last ? rest.state : Vector(plan.states.row(k));
    const Vector u = k == last ? rest.control : Vector(plan.controls.row(k));
    const Linear linear = Linearise(model, scales, x, u);
    Matrix gain = BackUp(linear, stiffness, value);
    for (int i = 0; k == last && i < kMostHoldIterations; ++i) {
      const Matrix earlier = std::exchange(gain, BackUp(linear, stiffness, value));
      if (i > model.n() && (gain - earlier).norm() <= 1e-7 * gain.norm()) break;
    }
    table.times[k] = static_cast<double>(k) * model.dt();
    std::ranges::copy(x, &table.states[k * n]);
    std::ranges::copy(u, &table.controls[k * m]);
    for (int i = 0; i < model.m(); ++i) {
      for (int j = 0; j < model.n(); ++j) {
        table.gains[(((k * m) + i) * n) + j] = gain(i, j) * scales.controls[i] / scales.states[j];
      }
    }
  }
  return table;
}

FeedbackTable Thinned(const FeedbackTable& table, size_t stride) {
  const size_t rows = table.times.size();
  const size_t n = table.states.size() / rows;
  FeedbackTable thinned{.interpolated = true};
  for (size_t first = 0; first < rows;) {
    const size_t count = std::clamp<size_t>(rows - 1 - first, 1, stride);
    thinned.times.push_back(table.times[first]);
    thinned.states.insert(thinned.states.end(), table.states.data() + (first * n),
                          table.states.data() + ((first + 1) * n));
    for (const auto array : {&FeedbackTable::controls, &FeedbackTable::gains}) {
      const size_t width = (table.*array).size() / rows;
      for (size_t i = 0; i < width; ++i) {
        double sum = 0;
        for (size_t row = first; row < first + count; ++row) sum += (table.*array)[(row * width) + i];
        (thinned.*array).push_back(sum / static_cast<double>(count));
      }
    }
    first += count;
  }
  return thinned;
}

}  // namespace understudy::execution

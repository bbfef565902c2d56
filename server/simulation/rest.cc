#include "simulation/rest.h"

#include <fmt/format.h>

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/least_squares.h"
#include "model/signals.h"
#include "planning/guess.h"
#include "simulation/geometry.h"
#include "simulation/normal_stream.h"
#include "symbolic/derivatives.h"
#include "symbolic/tape.h"
#include "symbolic/traverse.h"

namespace understudy::simulation {
namespace {

using symbolic::Join;
using Decomposition = Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd>;

constexpr double kTrimShare = 0.75;  // The middle share of each control's range, in which a trim must lie.
constexpr double kStill = 1e-5;      // A rate, as a share of what unit changes of state and control would make it.
constexpr double kRankTolerance = 1e-7;
constexpr double kCellChange = 0.2;  // Of the linearisation, from one cell to the next.
constexpr int kMostCellsOnAxis = 48;
constexpr double kMostCells = 1500;

constexpr double kOpenRange = 100;  // Either way, along an axis that nothing bounds.

// A point is the state followed by the control.
class Analyst {
 public:
  explicit Analyst(const model::Scene& scene) : scene_(scene) {
    const Exprs point = Join({eq_.x, eq_.u});
    const std::vector<double> values = planning::Equations::ParameterValues(planning::ProblemFrom(task_, {}), 1);
    const auto tape = [&](const Exprs& outputs) {
      return symbolic::Tape(point, symbolic::Substitute(outputs, eq_.parameters, Exprs(values.begin(), values.end())));
    };
    const Exprs rates = eq_.Rates(eq_.x, eq_.u, 0);
    const Geometry geometry(scene, eq_, eq_.x, 0);
    const Exprs felt = Join({geometry.centres, std::span(geometry.limits).first(scene.limits.size())});
    tapes_ = {tape(rates), tape(symbolic::Jacobian(rates, point).entries()), tape({geometry.LeastLimit()}),
              tape(symbolic::Jacobian(felt, eq_.x).entries()),
              tape(symbolic::Jacobian(geometry.limits, eq_.x).entries())};
    for (const Expr& state : eq_.x)
      matters_.push_back(std::ranges::count(symbolic::DependsOn(rates, {&state, 1}), true) > 0);
    for (int j = 0; j < m_; ++j) {
      const model::Signal& control = scene.plant.controls[j];
      scales_[n_ + j] = planning::Range(control) / 2;
      lower_[n_ + j] = control.min + ((1 - kTrimShare) * scales_[n_ + j]);
      upper_[n_ + j] = control.max - ((1 - kTrimShare) * scales_[n_ + j]);
    }
  }

  absl::StatusOr<RestFamily> Analyse() {
    const Vector start = Start();
    rate_scales_ = RateScales(start);
    std::vector<int> everything(n_ + m_);
    std::iota(everything.begin(), everything.end(), 0);
    home_ = Settle(start, everything);
    if (!IsStill(home_)) return Restless();
    family_.half_ranges = scales_.tail(m_);
    family_.leverage = Leverage();
    ChoosePose();
    unknowns_ = family_.motion;
    unknowns_.insert(unknowns_.end(), everything.begin() + n_, everything.end());
    for (const int state : family_.pose) {
      if (matters_[state]) family_.axes.push_back(Axis(state));
    }
    Coarsen();
    FillCells();
    return std::move(family_);
  }

 private:
  enum TapeIndex : uint8_t { kRates, kJacobian, kLeastLimit, kGeometrySlopes, kLimitSlopes };

  Matrix Evaluate(TapeIndex tape, const Vector& point, Eigen::Index columns) const {
    const std::vector<double> values = tapes_[tape](SpanOf(point));
    return Matrix::Map(values.data(), std::ssize(values) / columns, columns);
  }
  Matrix Jacobian(const Vector& point) const { return Evaluate(kJacobian, point, n_ + m_); }
  Vector ScaledRates(const Vector& point) const { return Evaluate(kRates, point, 1).cwiseQuotient(rate_scales_); }
  Matrix ScaledJacobian(const Vector& point) const {
    return rate_scales_.cwiseInverse().asDiagonal() * Jacobian(point) * scales_.asDiagonal();
  }
  bool IsStill(const Vector& point) const { return ScaledRates(point).norm() < kStill; }

  Vector Start() const {
    Vector point(n_ + m_);
    for (int i = 0; i < n_; ++i) point[i] = scene_.start[i].base.value() + (scene_.start[i].width / 2);
    point.tail(m_) = planning::Guesser(task_)
                         .Controls(planning::ProblemFrom(task_, point.head(n_)), planning::Attempt::kAsGiven)
                         .row(0);
    const Vector middle = (lower_ + upper_) / 2;
    return middle.array().isFinite().select(middle, point);
  }

  // A rate with no slope at the start, such as a wheeled plant's sideways, takes its scale from a point nearby. Or else
  // its round-off would count as a constraint, and a stop would steer back to the first heading.
  Vector RateScales(const Vector& start) const {
    const auto at = [&](const Vector& point) -> Vector {
      return (Jacobian(point) * scales_.asDiagonal()).rowwise().norm();
    };
    NormalStream normal;
    const Vector here = at(start);
    const Vector nearby = at(start + 0.3 * scales_.cwiseProduct(Vector::NullaryExpr(n_ + m_, std::ref(normal))));
    return (here.array() < kRankTolerance * nearby.array()).select(nearby, here).cwiseMax(1e-12);
  }

  Vector Settle(Vector point, const std::vector<int>& unknowns) const {
    const auto rates = [&](const Vector& values) {
      point(unknowns) = values;
      return ScaledRates(point);
    };
    const Vector settled =
        MinimiseResiduals(rates, point(unknowns), lower_(unknowns), upper_(unknowns), scales_(unknowns));
    point(unknowns) = settled;
    return point;
  }

  absl::Status Restless() const {
    Eigen::Index worst = 0;
    ScaledRates(home_).cwiseAbs().maxCoeff(&worst);
    return BadInput({scene_.file, 0, "start"},
                    fmt::format("the plant '{}' cannot rest near it with its controls in the middle {:.0f}% of their "
                                "ranges: '{}' keeps changing",
                                scene_.plant.name, 100 * kTrimShare, scene_.plant.states[worst].name));
  }

  // Sampled about the start, since a limit such as 1 - abs(x) or 1 - x^2 has no slope at its middle.
  Vector Leverage() const {
    NormalStream normal;
    Vector leverage = Vector::Zero(n_);
    for (int sample = 0; sample < 32; ++sample) {
      Vector point = home_;
      for (double& value : point.head(n_)) value += 0.3 * normal();
      for (const TapeIndex tape : {kGeometrySlopes, kLimitSlopes}) {
        const Matrix slopes = Evaluate(tape, point, n_);
        if (slopes.size() > 0 && slopes.allFinite())
          leverage = leverage.cwiseMax(slopes.cwiseAbs().colwise().maxCoeff().transpose());
      }
    }
    return leverage;
  }

  // The family's directions are the null space of the Jacobian. Its coordinates are picked by pivoting, with a
  // preference for the states that the geometry uses.
  void ChoosePose() {
    const Eigen::MatrixXd jacobian = ScaledJacobian(home_);
    Eigen::MatrixXd free = Eigen::MatrixXd::Identity(n_ + m_, n_ + m_) - Solve(jacobian, jacobian);
    free = free.leftCols(n_).eval();
    const Vector preference = (family_.leverage.array() > 0).select(Vector::Constant(n_, 10), 1);
    std::vector<bool> chosen(n_);
    for (Eigen::Index best = 0; free.colwise().norm().maxCoeff() > 1e-4;) {
      free.colwise().norm().transpose().cwiseProduct(preference).maxCoeff(&best);
      chosen[best] = true;
      const Vector direction = free.col(best).normalized();
      free -= direction * (direction.transpose() * free).eval();
    }
    for (int i = 0; i < n_; ++i) (chosen[i] ? family_.pose : family_.motion).push_back(i);
  }

  // The least solution in the least-squares sense.
  static Eigen::MatrixXd Solve(const Eigen::MatrixXd& matrix, const Eigen::MatrixXd& right) {
    if (matrix.size() == 0 || right.size() == 0) return Eigen::MatrixXd::Zero(matrix.cols(), right.cols());
    Decomposition decomposition(matrix.rows(), matrix.cols());
    return decomposition.setThreshold(kRankTolerance).compute(matrix).solve(right);
  }

  Trim TrimAt(const Vector& point) const {
    const std::vector<int>& pose = family_.pose;
    const Matrix scaled = ScaledJacobian(point);
    Trim trim{point.head(n_), point.tail(m_), IsStill(point), Matrix::Zero(n_ + m_, std::ssize(pose))};
    if (!scaled.allFinite())
      return {trim.state, trim.control, false, trim.slopes, Matrix::Zero(n_, n_), Matrix::Zero(n_, m_)};
    const Vector units = scales_(unknowns_);
    trim.slopes(unknowns_, Eigen::all) =
        units.asDiagonal() * Solve(scaled(Eigen::all, unknowns_), -scaled(Eigen::all, pose));
    Matrix jacobian = Jacobian(point);
    jacobian(Eigen::all, pose).setZero();
    const Matrix followed = Matrix(trim.slopes.topRows(n_)).lazyProduct(Matrix(jacobian(pose, Eigen::all)));
    jacobian -= followed;
    trim.a = jacobian.leftCols(n_);
    trim.b = jacobian.rightCols(m_);
    return trim;
  }

  // The trim of another pose, found from that of one nearby.
  Trim Continue(const Trim& near, const Vector& state) const {
    Vector point(n_ + m_);
    point << near.state, near.control;
    const Vector shift = (state - near.state)(family_.pose);
    point += near.slopes.lazyProduct(shift);
    point(family_.pose) = state(family_.pose);
    return TrimAt(Settle(point, unknowns_));
  }

  bool IsPeriodic(int state) const {
    NormalStream normal;
    Vector point = home_ + 0.1 * scales_.cwiseProduct(Vector::NullaryExpr(n_ + m_, std::ref(normal)));
    const Vector before = ScaledRates(point);
    point[state] += model::kTurn;
    return (ScaledRates(point) - before).norm() < 1e-9;
  }

  // How far the state can go from home, that way, before a limit stops it.
  double Reach(int state, double sign) const {
    const model::Signal& signal = scene_.plant.states[state];
    const double hard = sign > 0 ? signal.max - home_[state] : home_[state] - signal.min;
    if (std::isfinite(hard)) return std::max(hard, 0.0);
    double distance = 1e-3;
    while (distance < kOpenRange &&
           Evaluate(kLeastLimit, home_ + sign * distance * Vector::Unit(n_ + m_, state), 1)(0) > 0) {
      distance *= 1.25;
    }
    return 1.25 * distance;
  }

  GridAxis Axis(int state) const {
    GridAxis axis{.state = state, .periodic = IsPeriodic(state)};
    const double below = axis.periodic ? model::kTurn / 2 : Reach(state, -1);
    const double span = axis.periodic ? model::kTurn : std::max(below + Reach(state, 1), 1e-9);
    double steepest = 0;
    for (const double sign : {-1.0, 1.0}) {
      Trim trim = TrimAt(home_);
      const double fine = span / kMostCellsOnAxis;
      for (int k = 1; k * fine <= (sign < 0 ? below : span - below) && trim.holds; ++k) {
        const Trim next = Continue(trim, trim.state + sign * fine * Vector::Unit(n_, state));
        const Matrix before = ScaledJacobian((Vector(n_ + m_) << trim.state, trim.control).finished());
        const Matrix after = ScaledJacobian((Vector(n_ + m_) << next.state, next.control).finished());
        const double bend = (next.control - trim.control).cwiseQuotient(family_.half_ranges).norm() / 2;
        steepest = std::max({steepest, (after - before).rowwise().norm().maxCoeff(), bend});
        trim = next;
      }
    }
    axis.cells =
        static_cast<int>(std::clamp(std::ceil(kMostCellsOnAxis * steepest / kCellChange), 1.0, 1.0 * kMostCellsOnAxis));
    axis.first = home_[state] - below;
    axis.width = span / axis.cells;
    return axis;
  }

  // Then moves the grid so that home is the middle of a cell.
  void Coarsen() {
    const auto count = [&] {
      double product = 1;
      for (const GridAxis& axis : family_.axes) product *= axis.cells;
      return product;
    };
    while (count() > kMostCells) {
      GridAxis& finest = *std::ranges::max_element(family_.axes, {}, &GridAxis::cells);
      finest.width *= finest.cells / (finest.cells - 1.0);
      --finest.cells;
    }
    for (GridAxis& axis : family_.axes) {
      const double before = std::min(std::floor((home_[axis.state] - axis.first) / axis.width), axis.cells - 1.0);
      axis.first = home_[axis.state] - ((before + 0.5) * axis.width);
    }
    family_.cells.resize(static_cast<size_t>(count()));
  }

  // Outwards from home, each cell from its neighbour, so that spare controls vary smoothly.
  void FillCells() {
    std::vector<double> turns(family_.axes.size());
    family_.home = family_.Locate(home_.data(), 1, turns);
    family_.cells[family_.home] = TrimAt(home_);
    std::vector<size_t> reached = {family_.home};
    for (size_t next = 0; next < reached.size(); ++next) {
      const Trim& near = family_.cells[reached[next]];
      for (const GridAxis& axis : family_.axes) {
        for (const double step : {-axis.width, axis.width}) {
          const Vector state = near.state + step * Vector::Unit(n_, axis.state);
          const double place = (state[axis.state] - axis.first) / axis.width;
          const size_t cell = family_.Locate(state.data(), 1, turns);
          if (place < 0 || place > axis.cells || family_.cells[cell].state.size() > 0) continue;
          family_.cells[cell] = Continue(near, state);
          reached.push_back(cell);
        }
      }
    }
  }

  const model::Scene& scene_;
  model::Task task_ = AsTask(scene_);
  symbolic::Graph graph_;
  planning::Equations eq_{task_, graph_};
  int n_ = static_cast<int>(eq_.x.size());
  int m_ = static_cast<int>(eq_.u.size());
  std::vector<symbolic::Tape> tapes_;
  std::vector<bool> matters_;  // Whether the dynamics use each state.
  Vector scales_ = Vector::Ones(n_ + m_);
  Vector lower_ = Vector::Constant(n_ + m_, -model::kUnlimited);
  Vector upper_ = Vector::Constant(n_ + m_, model::kUnlimited);
  Vector rate_scales_;
  Vector home_;
  std::vector<int> unknowns_;  // Of a trim: the motion and the controls.
  RestFamily family_;
};

}  // namespace

absl::StatusOr<RestFamily> RestFamily::Find(const model::Scene& scene) {
  if (scene.plant.controls.empty()) return BadInput({scene.file, 0, "plant"}, "it has no controls to share");
  return Analyst(scene).Analyse();
}

size_t RestFamily::Locate(const double* state, int stride, std::span<double> turns) const {
  size_t cell = 0;
  for (size_t i = 0; i < axes.size(); ++i) {
    const GridAxis& axis = axes[i];
    const double offset = state[static_cast<ptrdiff_t>(axis.state) * stride] - axis.first;
    turns[i] =
        axis.periodic && !(offset >= 0 && offset < model::kTurn) ? model::kTurn * std::floor(offset / model::kTurn) : 0;
    const double place = (offset - turns[i]) / axis.width;
    cell = (cell * axis.cells) + (place > 0 ? static_cast<size_t>(std::min(place, axis.cells - 1.0)) : 0);
  }
  return cell;
}

}  // namespace understudy::simulation

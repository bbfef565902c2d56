#include "identification/shooting.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "identification/dense.h"
#include "identification/kernels.h"

namespace understudy::identification {
namespace {

using symbolic::LaneArray;

constexpr std::array<Stage, 1> kEulerStages = {{{0, 0, 1, 1}}};
constexpr std::array<Stage, 4> kRk4Stages = {
    {{0, 0.5, 1.0 / 6, 0}, {0.5, 0.5, 1.0 / 3, 0}, {0.5, 1, 1.0 / 3, 0}, {1, 0, 1.0 / 6, 1}}};

constexpr double kMostSubsteps = 100'000;
constexpr double kJitter = 0.25;  // An interval this share of a substep too long does not get another.
constexpr int kSubstepsBetweenReports = 64;

}  // namespace

int Integration::Substeps(double interval) const {
  return static_cast<int>(std::clamp(std::ceil((interval / step) - kJitter), 1.0, kMostSubsteps));
}

// Steps through as many segments at once as there are lanes. A lane whose segment has ended stands still.
class Shooter::Batch {
 public:
  // Carries `columns` sensitivities: none, or one for each state and each of `parameters`.
  Batch(Shooter& shooter, const Observations& observations, const Estimate& estimate, int columns = 0,
        std::span<const int> parameters = {})
      : shooter_(shooter),
        program_(*shooter.program_),
        observations_(observations),
        estimate_(estimate),
        parameters_(parameters),
        n_(static_cast<int>(estimate.segments[0].start.size())),
        m_(static_cast<int>(observations.channels.size())),
        columns_(columns),
        weights_(estimate.noise.cwiseInverse()),
        method_(estimate.integration.integrator == model::Integrator::kEuler ? std::span<const Stage>(kEulerStages)
                                                                             : kRk4Stages),
        constants_(program_.ConstantsInEveryLane(SpanOf(estimate.parameters))),
        clock_(program_.ArrayFor(kAdvance, 0)),
        stages_(program_.ArrayFor(kAdvance, 1, method_.size())),
        controls_(program_.ArrayFor(kAdvance, 2)),
        state_(program_.ArrayFor(kAdvance, 3)),
        rate_slopes_(program_.ArrayFor(kAdvance, 4)),
        rate_partials_(program_.lanes(), n_, estimate.parameters.size() + 1),
        sensitivities_(program_.ArrayFor(kAdvanceColumn, 4, columns)),
        sample_(program_.ArrayFor(kCompare, 3)),
        jacobian_(program_.ArrayFor(kCompare, 4, columns + 1)),
        tallies_(program_.ArrayFor(kCompare, 5)),
        channel_slopes_(program_.ArrayFor(kCompare, 6)),
        channel_partials_(program_.lanes(), m_, estimate.parameters.size() + 1),
        products_(program_.ArrayFor(kAddProduct, 2, (columns + 1) * (columns + 2) / 2)),
        signals_(program_.ArrayFor(kEvaluateSignals, 3)) {
    for (int lane = 0; lane < program_.lanes(); ++lane) {
      for (size_t row = 0; row < method_.size(); ++row) stages_.Set(row, 0, lane, method_[row]);
    }
  }

  // With no columns, `blocks` is 0.
  Residuals Fit(int blocks) {
    Residuals residuals{.squares = Vector::Zero(m_), .neighbours = Vector::Zero(m_)};
    residuals.grams.resize(estimate_.segments.size() * blocks, Matrix::Zero(columns_ + 1, columns_ + 1));
    const auto at_row = [&](int k) {
      CompareRow(k);
      for (int lane = 0; lane < lanes_.size(); ++lane) {
        const int64_t rows = SegmentIn(lane).rows();
        if (k >= rows || (blocks <= 1 && k + 1 < rows)) continue;
        const int64_t block = int64_t{k} * blocks / rows;
        if ((int64_t{k} + 1) * blocks / rows > block) TakeGram(lane, residuals.grams[(lanes_[lane] * blocks) + block]);
        if (k + 1 == rows) Finish(lane, residuals);
      }
      return std::isfinite(residuals.cost);
    };
    if (!Run(at_row)) residuals.cost = std::numeric_limits<double>::quiet_NaN();
    return residuals;
  }

  void Visit(const Visitor& visit) {
    Vector signals(signals_.slots());
    Run([&](int k) {
      program_.kernel(kEvaluateSignals)(constants_.row(), clock_.row(), controls_.row(), state_.row(), signals_.row());
      for (int lane = 0; lane < lanes_.size(); ++lane) {
        const Segment& segment = SegmentIn(lane);
        if (k >= segment.rows()) continue;
        signals_.Get(0, 0, lane, SpanOf(signals));
        visit(segment.record, segment.begin + k, signals);
      }
      return true;
    });
  }

 private:
  const Segment& SegmentIn(int lane) const { return estimate_.segments[lanes_[lane]]; }
  const Record& RecordIn(int lane) const { return observations_.records[SegmentIn(lane).record]; }
  // The row of a table of partials for one column of sensitivities; for a start, the last, which stays zero.
  size_t PartialOf(int column) const { return column < n_ ? estimate_.parameters.size() : parameters_[column - n_]; }

  // Calls at_row(k) with every lane at the k-th row of its segment, until that returns false.
  bool Run(const auto& at_row) {
    std::vector<size_t> order(estimate_.segments.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t index) { return std::pair(-estimate_.segments[index].rows(), index); });
    for (size_t first = 0; first < order.size(); first += program_.lanes()) {
      lanes_ = std::span(order).subspan(first, std::min<size_t>(program_.lanes(), order.size() - first));
      Start();
      const int rows = SegmentIn(0).rows();
      for (int k = 0; k < rows; ++k) {
        LoadRow(k);
        if (!at_row(k) || (k + 1 < rows && !AdvanceRow(k))) return false;
      }
    }
    return !shooter_.cancelled();
  }

  void Start() {
    for (const LaneArray* array : {&sensitivities_, &sample_, &tallies_, &products_, &clock_}) array->Clear();
    for (int copy = 0; copy < 3; ++copy) {
      for (int lane = 0; lane < lanes_.size(); ++lane) state_.Set(0, copy * n_, lane, SpanOf(SegmentIn(lane).start));
      for (int i = 0; i < std::min(n_, columns_); ++i) sensitivities_.Broadcast(i, (copy * n_) + i, 1);
    }
  }

  void LoadRow(int k) {
    for (int lane = 0; lane < lanes_.size(); ++lane) {
      const int row = std::min(SegmentIn(lane).begin + k, SegmentIn(lane).end - 1);
      clock_.at(0, lane) = RecordIn(lane).times[row];
      controls_.Set(0, 0, lane, RowOf(RecordIn(lane).controls, row));
    }
  }

  bool AdvanceRow(int k) {
    std::array<int, symbolic::kMaxLanes> substeps = {};
    for (int lane = 0; lane < lanes_.size(); ++lane) {
      const int next = SegmentIn(lane).begin + k + 1;
      if (next >= SegmentIn(lane).end) continue;
      const double interval = RecordIn(lane).times[next] - clock_.at(0, lane);
      substeps[lane] = interval <= estimate_.integration.step ? 1 : estimate_.integration.Substeps(interval);
      clock_.at(1, lane) = interval / substeps[lane];
    }
    for (int substep = 0, most = std::ranges::max(substeps); substep < most; ++substep) {
      for (int lane = 0; lane < lanes_.size(); ++lane) {
        if (substep >= substeps[lane]) clock_.at(1, lane) = 0;
      }
      Substep();
      for (int lane = 0; lane < lanes_.size(); ++lane) clock_.at(0, lane) += clock_.at(1, lane);
      if (!shooter_.Proceed()) return false;
    }
    return true;
  }

  void Substep() {
    for (size_t stage = 0; stage < method_.size(); ++stage) {
      program_.kernel(kAdvance)(constants_.row(), clock_.row(), stages_.row(stage), controls_.row(), state_.row(),
                                rate_slopes_.row(), rate_partials_.row());
      for (int j = 0; j < columns_; ++j) {
        program_.kernel(kAdvanceColumn)(constants_.row(), clock_.row(), stages_.row(stage), rate_slopes_.row(),
                                        rate_partials_.row(PartialOf(j)), sensitivities_.row(j));
      }
    }
  }

  void CompareRow(int k) {
    for (int lane = 0; lane < lanes_.size(); ++lane) {
      const int row = SegmentIn(lane).begin + k;
      for (int c = 0; c < m_; ++c) {
        const double value = row < SegmentIn(lane).end ? RecordIn(lane).measured(row, c) : recording::kMissing;
        sample_.at(c, lane) = value;
        sample_.at(m_ + c, lane) = std::isnan(value) ? 0 : weights_[c];
      }
    }
    program_.kernel(kCompare)(constants_.row(), clock_.row(), controls_.row(), state_.row(), sample_.row(),
                              jacobian_.row(columns_), tallies_.row(), channel_slopes_.row(), channel_partials_.row());
    for (int j = 0; j < columns_; ++j) {
      program_.kernel(kCompareColumn)(constants_.row(), sample_.row(), channel_slopes_.row(),
                                      channel_partials_.row(PartialOf(j)), sensitivities_.row(j), jacobian_.row(j));
    }
    for (int i = 0, entry = 0; i <= columns_; ++i) {
      for (int j = 0; j <= i; ++j) {
        program_.kernel(kAddProduct)(constants_.row(), jacobian_.row(i), jacobian_.row(j), products_.row(entry++));
      }
    }
  }

  void TakeGram(int lane, Matrix& gram) {
    for (int i = 0, entry = 0; i <= columns_; ++i) {
      for (int j = 0; j <= i; ++j) gram(i, j) = gram(j, i) = std::exchange(products_.at(entry++, 0, lane), 0);
    }
    finite_ = finite_ && gram.allFinite();
  }

  void Finish(int lane, Residuals& residuals) const {
    for (int c = 0; c < m_; ++c) {
      residuals.squares[c] += tallies_.at(c, lane);
      residuals.neighbours[c] += tallies_.at(m_ + c, lane);
    }
    residuals.cost = finite_ ? residuals.squares.sum() : std::numeric_limits<double>::quiet_NaN();
    if (columns_ == 0) return;
    double trace = 0;  // Of the transition matrix squared: the sum of its squared eigenvalues.
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; ++j) trace += sensitivities_.at(i, j, lane) * sensitivities_.at(j, i, lane);
    }
    residuals.growth = std::max(residuals.growth, std::sqrt(std::abs(trace)));
  }

  Shooter& shooter_;
  const symbolic::Program& program_;
  const Observations& observations_;
  const Estimate& estimate_;
  std::span<const int> parameters_;
  int n_;
  int m_;
  int columns_;
  Vector weights_;
  std::span<const Stage> method_;
  std::span<const size_t> lanes_;  // The segment in each lane that has one, longest first.
  bool finite_ = true;
  LaneArray constants_;
  LaneArray clock_;
  LaneArray stages_;
  LaneArray controls_;
  LaneArray state_;
  LaneArray rate_slopes_;
  LaneArray rate_partials_;
  LaneArray sensitivities_;
  LaneArray sample_;
  LaneArray jacobian_;  // One row for each column of Z.
  LaneArray tallies_;
  LaneArray channel_slopes_;
  LaneArray channel_partials_;
  LaneArray products_;
  LaneArray signals_;
};

bool Shooter::Proceed() {
  if (++work_ % kSubstepsBetweenReports == 0 && observer_ && !cancelled_) cancelled_ = !observer_(progress_);
  return !cancelled_;
}

Residuals Shooter::Compare(const Observations& observations, const Estimate& estimate) {
  return Batch(*this, observations, estimate).Fit(0);
}

Residuals Shooter::Linearise(const Observations& observations, const Estimate& estimate,
                             std::span<const int> parameters, int blocks) {
  const int columns = static_cast<int>(estimate.segments[0].start.size() + parameters.size());
  return Batch(*this, observations, estimate, columns, parameters).Fit(blocks);
}

void Shooter::Simulate(const Observations& observations, const Estimate& estimate, const Visitor& visit) {
  Batch(*this, observations, estimate).Visit(visit);
}

Observations Shooter::Replay(const Observations& observations, const Estimate& estimate) {
  Observations replay = observations;
  Simulate(observations, estimate, [&](int record, int row, const Vector& signals) {
    for (int c = 0; c < replay.channels.size(); ++c) {
      double& sample = replay.records[record].measured(row, c);
      const double value = signals[replay.channels[c].signal];
      if (!std::isnan(sample)) sample = std::isnan(value) ? std::numeric_limits<double>::infinity() : value;
    }
  });
  return replay;
}

Elimination::Elimination(const Matrix& gram, int states, double ridge) {
  const Eigen::Index rest = gram.rows() - states;
  coupling = SolveDamped(gram.topLeftCorner(states, states), gram.topRightCorner(states, rest), ridge);
  reduced = gram.bottomRightCorner(rest, rest) - gram.bottomLeftCorner(rest, states).lazyProduct(coupling);
}

Matrix Reduce(std::span<const Matrix> grams, int states) {
  Matrix sum = Matrix::Zero(grams[0].rows() - states, grams[0].rows() - states);
  for (const Matrix& gram : grams) sum += Elimination(gram, states, kLeastRidge).reduced;
  return sum;
}

}  // namespace understudy::identification

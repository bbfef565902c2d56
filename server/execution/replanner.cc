#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>
#include <utility>

#include "execution/follower.h"
#include "execution/mailbox.h"
#include "execution/stopping.h"
#include "execution/table_law.h"
#include "execution/tracker.h"
#include "execution/verify.h"
#include "planning/kernels.h"
#include "planning/solver.h"

namespace understudy::execution {
namespace {

constexpr int kRuns = 16;  // To verify a new plan.
constexpr double kTolerance = 1e-4;
constexpr int kNiceness = 10;  // Ticks come first.
constexpr absl::Duration kLongestBudget = absl::Seconds(1);

struct Question {
  int episode = -1;
  double elapsed = 0;
  Vector state;
};

struct Answer {
  int episode = -1;  // Stays -1 unless the table below is to be used.
  FeedbackTable table;
};

// Finds a better table from a state. It keeps the plan's times, gains and last row.
class Improver {
 public:
  Improver(std::shared_ptr<const ExecutablePlan> plan, FineModel model, Stopping stopping,
           std::shared_ptr<const symbolic::Program> program, absl::Duration budget)
      : plan_(std::move(plan)),
        model_(std::move(model)),
        stopping_(std::move(stopping)),
        solver_(std::move(program), stopping_.task),
        options_{.tolerance = kTolerance, .time_budget = budget} {}

  void Improve(const Question& question, Answer& answer) {
    const FeedbackTable& table = plan_->table;
    const int n = model_.n();
    const int m = model_.m();
    const int last = static_cast<int>(table.times.size()) - 1;
    const int row = static_cast<int>(RowAt(table, question.elapsed));
    const Eigen::Map<const Matrix> states(table.states.data(), last + 1, n);
    const Eigen::Map<const Matrix> controls(table.controls.data(), last + 1, m);
    answer.episode = -1;
    if (row == last) return;

    // The tick fell between two rows, so go back to the earlier one as the plan would.
    const double share = (question.elapsed - table.times[row]) / model_.dt();
    const Vector start = question.state - share * (states.row(row + 1) - states.row(row)).transpose();
    const Verdict kept = Check(table, row, start);
    if (kept.fault.empty() && row >= model_.task().steps) return;

    planning::Problem& problem = stopping_.problem;
    const int steps = stopping_.task.steps;
    stopping_.BeginAt(row);
    problem.start = start;
    problem.control_before = controls.row(std::max(row - 1, 0));
    problem.guess.resize(steps, m);
    problem.guide.resize(steps + 1, n);
    for (int k = 0; k < steps; ++k) problem.guess.row(k) = controls.row(std::min(row + k, last));
    for (int k = 0; k <= steps; ++k) problem.guide.row(k) = states.row(std::min(row + k, last));
    const absl::StatusOr<std::vector<planning::Plan>> plans = solver_.Solve({&problem, 1}, options_);
    if (!plans.ok() || plans->front().stop == planning::Stop::kNotFinite) return;

    answer.table = table;
    std::copy_n(plans->front().states.data(), (last - row) * n, &answer.table.states[static_cast<size_t>(row) * n]);
    std::copy_n(plans->front().controls.data(), (last - row) * m, &answer.table.controls[static_cast<size_t>(row) * m]);
    const Verdict found = Check(answer.table, row, start);
    if (found.fault.empty() && (!kept.fault.empty() || found.cost < kept.cost)) answer.episode = question.episode;
  }

 private:
  Verdict Check(const FeedbackTable& table, size_t row, const Vector& start) {
    return Verify(model_, *plan_,
                  {.table = table,
                   .fallback = &plan_->fallback,
                   .first_row = row,
                   .start = start,
                   .period = plan_->longest_period,
                   .runs = kRuns});
  }

  std::shared_ptr<const ExecutablePlan> plan_;
  FineModel model_;
  Stopping stopping_;
  planning::Solver solver_;
  planning::PlanOptions options_;
};

class Replanner final : public Follower {
 public:
  Replanner(const std::shared_ptr<const ExecutablePlan>& plan, std::unique_ptr<Improver> improver, bool lockstep)
      : plan_(plan),
        tracker_(plan),
        improver_(std::move(improver)),
        control_(plan->control_min.size()),
        questions_({.state = Vector::Zero(std::ssize(plan->start_tolerance))}),
        answers_({}) {
    if (!lockstep) thread_ = std::thread([this] { Work(); });
  }

  ~Replanner() override {
    closing_ = true;
    Wake();
    if (thread_.joinable()) thread_.join();
  }

  Command Follow(double time, std::span<const double> state) override {
    Command command = tracker_.Follow(time, state);
    if (command.phase == Phase::kRefused || command.phase == Phase::kFinished) return command;
    Question& question = questions_.draft();
    question.episode = episode_;
    question.elapsed = tracker_.elapsed();
    std::ranges::copy(state, question.state.begin());
    questions_.Send();
    if (thread_.joinable()) {
      Wake();
    } else {
      AnswerNewest();
    }
    const Answer& answer = answers_.Receive();
    const double elapsed = tracker_.elapsed();
    if (answer.episode != episode_ || StrayState(answer.table, elapsed, state, plan_->tracking_tolerance) >= 0)
      return command;
    ApplyTable(answer.table, elapsed, state, plan_->control_min, plan_->control_max, control_);
    return {.phase = command.phase, .control = control_, .replanned = true};
  }

  const Fallback& LastFallback() override { return tracker_.LastFallback(); }

  void Reset() override {
    tracker_.Reset();
    ++episode_;
  }

 private:
  void Wake() {
    called_ = 1;
    called_.notify_one();
  }

  void Work() {
    [[maybe_unused]] const int niceness = nice(kNiceness);  // On Linux, of this thread alone.
    while (true) {
      called_.wait(0);
      called_ = 0;
      if (closing_) return;
      AnswerNewest();
    }
  }

  void AnswerNewest() {
    improver_->Improve(questions_.Receive(), answers_.draft());
    answers_.Send();
  }

  std::shared_ptr<const ExecutablePlan> plan_;
  Tracker tracker_;
  std::unique_ptr<Improver> improver_;
  int episode_ = 0;
  std::vector<double> control_;
  Mailbox<Question> questions_;
  Mailbox<Answer> answers_;
  std::atomic<int> called_ = 0;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Follower>> MakeReplanner(std::shared_ptr<const ExecutablePlan> plan,
                                                        const model::Task& task, const planning::Problem& problem,
                                                        const ReplanOptions& options, symbolic::Compiler& compiler) {
  if (options.budget <= absl::ZeroDuration() || options.budget > kLongestBudget) {
    return BadInput({.key = "budget"}, "must be above zero and at most a second");
  }
  absl::StatusOr<FineModel> model = FineModel::Create(task, problem, compiler);
  if (!model.ok()) return model.status();
  absl::StatusOr<Stopping> stopping = Stopping::Create(*model, plan->stop_parameters);
  if (!stopping.ok()) return stopping.status();
  auto program = planning::CompileIlqg(stopping->task, compiler);
  if (!program.ok()) return program.status();
  auto improver =
      std::make_unique<Improver>(plan, *std::move(model), *std::move(stopping), *std::move(program), options.budget);
  return std::make_unique<Replanner>(plan, std::move(improver), options.lockstep);
}

}  // namespace understudy::execution

#include "assist/methods.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "assist/demon.h"
#include "assist/filter.h"

namespace understudy::assist {
namespace {

class Unassisted final : public simulation::Arbiter {
 public:
  explicit Unassisted(std::shared_ptr<const simulation::World> world)
      : world_(std::move(world)), gauge_(*world_), control_(world_->rest_control()) {}

  simulation::Decision Decide(const simulation::Tick& tick) override {
    simulation::Decision decision{.control = SpanOf(control_),
                                  .clearance = gauge_.Clearance(tick.time, tick.state, tick.obstacles)};
    if (tick.input.empty()) {
      control_ = world_->rest_control();
      decision.authority = simulation::Authority::kAutonomy;
      decision.reason = simulation::Reason::kNoInput;
    } else {
      std::ranges::copy(tick.input, control_.begin());
    }
    return decision;
  }

  void Reset() override {}

 private:
  std::shared_ptr<const simulation::World> world_;
  simulation::Gauge gauge_;
  Vector control_;
};

}  // namespace

absl::Status CheckOptions(const MethodOptions& options) {
  if (options.epsilon && !(std::isfinite(*options.epsilon) && *options.epsilon >= 0)) {
    return absl::InvalidArgumentError(fmt::format("epsilon is {}; it must be zero or more", *options.epsilon));
  }
  return absl::OkStatus();
}

std::unique_ptr<simulation::Arbiter> MakeUnassisted(std::shared_ptr<const simulation::World> world) {
  return std::make_unique<Unassisted>(std::move(world));
}

absl::StatusOr<std::unique_ptr<simulation::Arbiter>> MakeArbiter(Method method, const MethodOptions& options,
                                                                 std::shared_ptr<const simulation::World> world,
                                                                 std::shared_ptr<const Safeguard> safeguard,
                                                                 symbolic::Compiler& compiler) {
  if (absl::Status status = CheckOptions(options); !status.ok()) return status;
  if (method == Method::kNone) return MakeUnassisted(std::move(world));
  if (method == Method::kMda) {
    const Tuning tuning;
    absl::StatusOr<std::unique_ptr<Autonomy>> autonomy = options.autonomy == AutonomyKind::kSac
                                                             ? MakeSac(*world, tuning, compiler)
                                                             : MakeRecedingIlqg(*world, tuning, compiler);
    if (!autonomy.ok()) return autonomy.status();
    const double epsilon = options.epsilon.value_or(DistanceOf(*world, tuning.epsilon));
    return std::make_unique<Demon>(std::move(world), *std::move(autonomy), epsilon);
  }
  if (!safeguard) return absl::FailedPreconditionError("the filter needs a registered scene");
  return std::make_unique<Filter>(std::move(safeguard));
}

}  // namespace understudy::assist

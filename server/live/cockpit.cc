#include "live/cockpit.h"

#include <fmt/format.h>

#include <utility>

#include "live/intake.h"
#include "model/yaml_file.h"

namespace understudy::live {
namespace {

std::vector<recording::Column> GamepadColumns() {
  std::vector<recording::Column> columns;
  for (const std::string_view axis : model::kAxisNames) columns.push_back({fmt::format("axis.{}", axis)});
  columns.push_back({"assist.resumed"});
  return columns;
}

std::vector<std::string> MethodsOf(const Cockpit::Setup& setup) {
  std::vector<std::string> names;
  for (const auto& [name, arbiter] : setup.methods) names.push_back(name);
  return names;
}

}  // namespace

Cockpit::Cockpit(Setup setup)
    : setup_(std::move(setup)),
      gamepad_(*setup_.world),
      chosen_(setup_.methods.at(setup_.method).get()),
      stepper_(
          *setup_.world, gamepad_, *this, setup_.conditions, setup_.seed,
          [this](const simulation::Tick& tick, const simulation::Decision* decision, std::span<const double> acted) {
            if (decision != nullptr) Note(tick, *decision, acted);
          }) {
  if (setup_.record) recorder_.emplace(setup_.world->scene(), GamepadColumns());
}

v1::FlightOpened Cockpit::Opened() {
  v1::FlightOpened opened;
  *opened.mutable_scenery() = setup_.stage->painter().scenery();
  *opened.mutable_frame() = Frame();
  opened.set_time_limit(setup_.conditions.time_limit);
  if (setup_.shown != Shown::kEverything) return opened;
  for (const std::string& method : MethodsOf(setup_)) opened.add_methods(method);
  return opened;
}

absl::Status Cockpit::Hold(const v1::FlyRequest::Input& input) {
  const std::span<const double> axes = Span(input.axes());
  if (axes.size() > model::kAxisNames.size() || !AreNumbers(axes, axes.size())) {
    return BadInput({.key = "axes"}, fmt::format("must be at most {} finite numbers", model::kAxisNames.size()));
  }
  gamepad_.Hold(axes);
  sequence_ = input.sequence();
  return absl::OkStatus();
}

absl::Status Cockpit::Assist(const std::string& method) {
  if (setup_.shown != Shown::kEverything) return BadInput({.key = "assist"}, "the study sets this");
  const auto found = setup_.methods.find(method);
  if (found == setup_.methods.end()) {
    return BadInput({.key = "assist"}, fmt::format("this flight has no method '{}'{}", method,
                                                   model::Alternatives(method, MethodsOf(setup_))));
  }
  chosen_ = found->second.get();
  return absl::OkStatus();
}

simulation::Decision Cockpit::Decide(const simulation::Tick& tick) {
  simulation::Tick told = tick;
  if (std::exchange(deciding_, chosen_) != chosen_) {
    chosen_->Reset();
    told.applied = acted_;
  }
  return chosen_->Decide(told);
}

void Cockpit::Note(const simulation::Tick& tick, const simulation::Decision& decision, std::span<const double> acted) {
  acted_.assign(acted.begin(), acted.end());
  reason_ = NameOf(decision.reason);
  intervened_ = intervened_ || decision.authority != simulation::Authority::kHuman;
  if (!recorder_) return;
  std::vector<double> further(gamepad_.axes().begin(), gamepad_.axes().end());
  further.push_back(std::exchange(paused_, false) ? 1 : 0);
  recorder_->Add({.time = tick.time,
                  .state = tick.state,
                  .applied = acted,
                  .asked = tick.input,
                  .obstacles = tick.obstacles,
                  .reason = reason_,
                  .clearance = stepper_.clearance(),
                  .certified = decision.certified ? 1.0 : 0.0,
                  .further = further});
}

v1::Frame Cockpit::Frame() {
  const Painter& painter = setup_.stage->painter();
  v1::Frame frame;
  frame.set_tick(episode().ticks);
  frame.set_last(over());
  frame.set_clearance(stepper_.clearance());
  // Not the tick's input, which a max_rate keeps near the last control, and so would give interventions away.
  const std::span<const double> asked = gamepad_.asked();
  frame.mutable_asked()->Assign(asked.begin(), asked.end());
  frame.set_sequence(sequence_);
  painter.Paint(stepper_.now(), setup_.shown == Shown::kNothing ? asked : std::span<const double>(acted_), frame);
  if (setup_.shown == Shown::kNothing) return frame;

  frame.mutable_control()->Assign(acted_.begin(), acted_.end());
  frame.set_intervened(std::exchange(intervened_, false));
  if (setup_.shown == Shown::kInterventions) return frame;

  frame.set_reason(std::string(reason_));
  if (auto* filter = dynamic_cast<assist::Filter*>(deciding_)) painter.PaintBackup(filter->LastFallback().path, frame);
  return frame;
}

std::optional<recording::Imported> Cockpit::Record(std::string_view outcome) {
  if (!recorder_) return std::nullopt;
  const simulation::Tick& now = stepper_.now();
  recorder_->Add({.time = now.time, .state = now.state, .obstacles = now.obstacles, .clearance = stepper_.clearance()});
  recorder_->EndEpisode(outcome);
  return std::move(*recorder_).Finish(setup_.world->scene().name, "a flight");
}

}  // namespace understudy::live

#include "report/transfer_report.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/names.h"
#include "report/overlay.h"

namespace understudy::report {
namespace {

using transfer::Approach;
using transfer::Profile;

constexpr double kLeastBreachShown = 1e-6;

struct Contender {
  std::string name;
  const Approach& approach;
  const Layout& layout;
  int colour;
};
using Contenders = std::array<Contender, 4>;

Table ComparisonTable(const Learning& learning, const Contenders& contenders) {
  Table table{
      "comparison", "Mean cost under the learnt weights, and its weighted terms", {{"movement"}, {"cost", "", 4}}};
  for (const Term& term : learning.terms) table.headings.push_back({term.name, "", 4});
  table.headings.push_back({"limits"});
  for (const auto& [name, approach, layout, colour] : contenders) {
    if (!approach.applies) continue;
    auto& row = table.rows.emplace_back(std::vector<Cell>{name, approach.cost});
    for (int i = 0; i < approach.terms.size(); ++i) row.emplace_back(learning.terms[i].weight * approach.terms[i]);
    if (!std::isfinite(approach.cost)) {
      row.emplace_back("diverges");
    } else if (approach.violation.amount > kLeastBreachShown) {
      row.emplace_back(fmt::format("breaks {} by {:.3g}", approach.violation.name, approach.violation.amount));
    } else {
      row.emplace_back("kept");
    }
  }
  return table;
}

class TransferFigure {
 public:
  TransferFigure(const Learning& learning, const Transfer& transfer, const Contenders& contenders)
      : transfer_(transfer), contenders_(contenders) {
    panels_.push_back(WeightsByIteration(learning));
    AddCosts();
    AddCommands("Expert's command", std::span(contenders).first(1));
    AddCommands("Learner's command", std::span(contenders).subspan(1));
    AddJoints();
    for (const Signal& state : transfer.layout.states) {
      const bool shared = IndexOf(learning.layout.states, state.name) >= 0;
      if (shared && std::ranges::count(transfer.positions, state.name) == 0) AddState(state);
    }
    panels_.resize(std::min(panels_.size(), Overlay::kMostPanels));
  }

  Figure Take() { return {"transfer", "The movements are those for the first demonstration.", std::move(panels_)}; }

 private:
  static void Draw(Panel& panel, const Contender& contender, Matrix Profile::* values, size_t column, Series series) {
    const Profile& profile = contender.approach.profile;
    if (!contender.approach.applies) return;
    if (series.style == Series::Style::kSolid) series.label = contender.name;
    series.colour = contender.colour;
    series.outlier = !std::isfinite(contender.approach.cost);
    panel.series.push_back(AgainstTime(profile.*values, column, profile.duration, profile.controls.rows(), series));
  }

  void AddCosts() {
    Panel& panel = panels_.emplace_back(Panel{.title = "Mean cost: lower is better", .y = {"cost"}});
    panel.x.categories = {"all demonstrations"};
    for (const auto& [name, approach, layout, colour] : contenders_) {
      if (!approach.applies) continue;
      panel.series.push_back(
          {.label = name, .mark = Series::Mark::kBars, .colour = colour, .x = {0}, .y = {approach.cost}});
    }
  }

  void AddCommands(const std::string& title, std::span<const Contender> contenders) {
    const std::vector<Signal>& controls = contenders[0].layout.controls;
    for (size_t i = 0; i < controls.size(); ++i) {
      Panel& panel = panels_.emplace_back(TimePanel(controls[i]));
      panel.title = title;
      for (const Contender& contender : contenders) {
        Draw(panel, contender, &Profile::controls, i, {.mark = Series::Mark::kSteps});
      }
    }
  }

  Panel& AddState(const Signal& state) {
    Panel& panel = panels_.emplace_back(TimePanel(state));
    for (const Contender& contender : contenders_) {
      Draw(panel, contender, &Profile::states, IndexOf(contender.layout.states, state.name), {});
    }
    return panel;
  }

  void AddJoints() {
    for (size_t i = 0; i < transfer_.positions.size(); ++i) {
      const Signal& state = transfer_.layout.states[IndexOf(transfer_.layout.states, transfer_.positions[i])];
      Panel& position = AddState(state);
      position.title = "Dashed: equilibrium";
      const bool by_torque = !transfer_.torques.empty();
      Panel stiffness = TimePanel(
          {(by_torque ? "stiffness of " : "stiffness per inertia of ") + state.name, by_torque ? "" : "1/s^2"});
      Panel torque = TimePanel({by_torque ? transfer_.torques[i] : ""});
      for (const Contender& contender : contenders_) {
        Draw(position, contender, &Profile::equilibrium, i, {.style = Series::Style::kDashed});
        Draw(stiffness, contender, &Profile::stiffness, i, {});
        if (by_torque) Draw(torque, contender, &Profile::torque, i, {});
      }
      panels_.push_back(std::move(stiffness));
      if (by_torque) panels_.push_back(std::move(torque));
    }
  }

  const Transfer& transfer_;
  const Contenders& contenders_;
  std::vector<Panel> panels_;
};

}  // namespace

void AddTransfer(const Learning& learning, const Transfer& transfer, const Verdict& plans, bool with_figures,
                 Report& report) {
  const transfer::Comparison& comparison = transfer.comparison;
  const Contenders contenders = {{{"expert", comparison.expert, learning.layout, 0},
                                  {"transferred", comparison.transferred, transfer.layout, 1},
                                  {"feature imitation", comparison.feature_imitation, transfer.layout, 2},
                                  {"direct imitation", comparison.direct_imitation, transfer.layout, 3}}};
  Verdict& verdict = report.verdict;
  for (const std::string& sentence : plans.summary) {
    verdict.summary.push_back(fmt::format("On {}, {}", transfer.learner, sentence));
  }
  for (const auto& [name, approach, layout, colour] : contenders) {
    if (approach.note.empty()) continue;
    verdict.summary.push_back(fmt::format("{} {}: {}.", approach.applies ? "For" : "There is no", name, approach.note));
  }
  verdict.failures.insert(verdict.failures.end(), plans.failures.begin(), plans.failures.end());
  for (const auto* warnings : {&transfer.warnings, &plans.warnings}) {
    verdict.warnings.insert(verdict.warnings.end(), warnings->begin(), warnings->end());
  }
  report.tables.insert(report.tables.begin(), ComparisonTable(learning, contenders));
  if (with_figures)
    report.figures.insert(report.figures.begin(), TransferFigure(learning, transfer, contenders).Take());
}

}  // namespace understudy::report

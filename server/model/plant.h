// A validated plant: dx = dynamics(x, u, t) dt + sum_j noise_j(x, u, t) dW_j.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "symbolic/expr.h"

namespace understudy::model {

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

struct Parameter {
  std::string name;
  double value = 0;
  symbolic::Expr symbol;  // Made by Graph::Parameter. Equations use it, never the value.
};

// A state or a control.
struct Signal {
  std::string name;
  std::string unit;
  double min = -kUnlimited;
  double max = kUnlimited;
  // For a state, a number. For a control, an expression of the starting state, the parameters and the time.
  symbolic::Expr initial;
  symbolic::Expr symbol;
  double max_rate = kUnlimited;  // Of a control, in its unit a second. model/signals.h has the rule.
  int starts_as = -1;            // The earlier state whose value a state takes in a start that leaves it out, or -1.
  bool periodic = false;         // Whether a state is an angle to which a whole turn makes no difference.
};

// What a sensor reads: a state or an output, with white noise.
struct Measurement {
  std::string name;
  std::string unit;
  symbolic::Expr value;
  double noise = 0;  // The standard deviation of one reading.
  bool periodic = false;
};

// An expression with the name and place by which to report it.
struct Formula {
  std::string name;
  symbolic::Expr value;
  Place place;
};

// One independent source of error in the parameters: where they would be, one standard deviation away.
struct Doubt {
  std::vector<std::pair<int, double>> values;  // An index into Plant::parameters, and its shifted value.
};

// A part of a drawing. It has no effect on anything else.
struct Shape {
  enum class Kind : uint8_t { kPolygon, kLine, kCircle, kFlame };

  Kind kind = Kind::kPolygon;
  std::vector<double> points;  // x, y, x, y and so on.
  double width = 0;
  std::string colour;    // "#rrggbb", or empty.
  symbolic::Exprs pose;  // The x and y that the points are moved by, after they are turned and scaled by the next two.
};

// The equations of motion of a plant's links, for those joints that are no mimics. Empty without links.
struct InverseDynamics {
  symbolic::Exprs accelerations;  // As in the plant's dynamics.
  symbolic::Exprs unknowns;       // A variable in place of each.
  symbolic::Exprs imbalances;     // The forces on the joints less those that the unknowns would take.
  symbolic::Exprs response;       // The inverse of the mass matrix: its lower triangle, row by row.
};

// Copies share `graph`, in which every expression lies and which nobody may add to: to work with the equations,
// substitute them into a graph of your own. Outputs are already expanded wherever they are used.
struct Plant {
  std::string name;
  std::string description;
  std::shared_ptr<symbolic::Graph> graph;
  symbolic::Expr time;
  std::vector<Parameter> parameters;
  std::vector<Signal> states;
  std::vector<Signal> controls;
  std::vector<Formula> outputs;             // In the file's order.
  std::vector<Formula> dynamics;            // One for each state, in their order and with their names.
  std::vector<std::vector<Formula>> noise;  // For each Wiener process, as `dynamics`; zero where the file is silent.
  std::vector<Doubt> uncertainty;
  InverseDynamics inverse_dynamics;
  std::vector<Shape> look;
  std::vector<Measurement> measurements;  // Empty if a robot reports its whole state.
};

// Gives a parameter a value that is taken as known, so that no doubt moves it any more.
void Override(Plant& plant, int parameter, double value);

// Of an expression of the parameters and the states alone.
double AtInitialState(const Plant& plant, symbolic::Expr value);

absl::StatusOr<Plant> ReadPlant(const Source& source);

}  // namespace understudy::model

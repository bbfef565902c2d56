// Draws a few episodes of a scene.
#pragma once

#include <string>
#include <vector>

#include "base/matrix.h"
#include "report/figure.h"
#include "report/trajectory.h"

namespace understudy::report {

struct DrawnEpisodes {
  // The matrices are those of a simulation::Sketch.
  struct Path {
    std::string outcome;
    Matrix rows;
    Matrix obstacles;
  };

  int dimensions = 0;
  double margin = 0;
  int total = 0;                // Episodes, drawn or not.
  std::vector<Signal> columns;  // Of a path's rows, after the time and the clearance.
  std::vector<Path> paths;
};

// "paths", of the body among the obstacles and of the clearance, and "states".
std::vector<Figure> DrawEpisodes(const DrawnEpisodes& episodes);

}  // namespace understudy::report

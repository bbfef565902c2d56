// What people are told about a study, or about a dry run of one.
#pragma once

#include <string>
#include <vector>

#include "report/episodes_figure.h"
#include "report/report.h"
#include "study/results.h"

namespace understudy::study {

struct Setting {
  std::vector<std::string> simulated_pilots;  // Empty for people.
  int orders = 1;                             // Of the conditions.
  double time_scale = 1;
};

// The first trials of one scene under one condition.
struct Drawn {
  std::string title;
  report::DrawnEpisodes episodes;
};

// Its values are "participants", "success.CONDITION", and "p.FIRST.SECOND": Holm's p for success over all scenes.
report::Verdict Judge(const Results& results, const Setting& setting);

// "success" and "measures", and "paths" if there are any.
std::vector<report::Figure> Draw(const Results& results, const Setting& setting, const std::vector<Drawn>& paths);

}  // namespace understudy::study

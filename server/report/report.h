// What people are told about a job's result. It is decided here once, so that every client says the same.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/figure.h"
#include "report/table.h"

namespace understudy::report {

struct Verdict {
  std::vector<std::string> summary;      // A few sentences.
  std::vector<std::string> failures;     // Why the work did not succeed; empty exactly when it did.
  std::vector<std::string> warnings;     // Reasons to distrust work that did.
  std::map<std::string, double> values;  // Headline numbers that the result does not hold itself.
};

struct Report {
  Verdict verdict;
  std::vector<Table> tables;    // The main one first.
  std::vector<Figure> figures;  // The main one first.
};

}  // namespace understudy::report

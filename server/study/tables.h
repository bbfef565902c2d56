// A study's statistics as tables.
#pragma once

#include <vector>

#include "report/table.h"
#include "study/results.h"

namespace understudy::study {

// For people: "summary", "tests" of success, "other_tests", and "ratings". A table without rows is left out, unless it
// is the first.
std::vector<report::Table> Tabulate(const Results& results);

// For R and pandas: a row for each estimate or test, with shares from 0 to 1.
report::Table TidySummary(const Results& results);
report::Table TidyTests(const Results& results);
// With no rows yet.
report::Table TidyHeadings(std::initializer_list<const char*> names);

}  // namespace understudy::study

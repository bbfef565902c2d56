#pragma once

#include <string>
#include <variant>
#include <vector>

namespace understudy::report {

struct Heading {
  std::string name;
  std::string unit;
  int digits = 6;  // How many significant digits are worth showing to people. Whole numbers are shown whole.
};

using Cell = std::variant<double, std::string>;

struct Table {
  std::string name;  // For programs, such as "plans".
  std::string title;
  std::vector<Heading> headings;
  std::vector<std::vector<Cell>> rows;  // Each has a cell for each heading.
};

// Such as "1 run" and "2 runs".
inline std::string Counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

// "NAME (UNIT)", or just the name when there is no unit.
inline std::string WithUnit(const std::string& name, const std::string& unit) {
  return unit.empty() ? name : name + " (" + unit + ")";
}

}  // namespace understudy::report

// The part of a report on plans that says which may run on a robot, and what stopping costs them.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"
#include "understudy/v1/planning.pb.h"

namespace understudy::wire {

class ExecutionReport {
 public:
  explicit ExecutionReport(const v1::PlanResult& head);

  void Add(const v1::Plan& plan);  // In the order of the starts.
  // Adds the table "executable", if any plan was asked to be that.
  void Extend(report::Report& report) const;

 private:
  report::Table table_;
  std::vector<std::string> refusals_;
  int starts_ = 0;
};

}  // namespace understudy::wire

// Parts of stored results, as reports take them. The messages are the server's own, so their shapes need no checking.
#pragma once

#include <vector>

#include "planning/plan.h"
#include "report/plan_report.h"
#include "understudy/v1/planning.pb.h"

namespace understudy::wire {

Matrix Stored(const v1::Matrix& matrix);
Vector Stored(const google::protobuf::RepeatedField<double>& values);
// Without what no report shows, such as the gains.
planning::Plan Stored(const v1::Plan& message);

report::Layout LayoutOf(const v1::PlanResult& result);
std::vector<report::Term> TermsOf(const v1::PlanResult& result);

}  // namespace understudy::wire

// The fitted parameters, what the data could not tell, and how well the plant now predicts.
#pragma once

#include "identification/identify.h"
#include "report/report.h"

namespace understudy::report {

Report ReportIdentification(const identification::Identification& result);

}  // namespace understudy::report

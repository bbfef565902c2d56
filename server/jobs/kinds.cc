#include "jobs/kinds.h"

#include <array>

#include "base/error.h"
#include "jobs/clone_job.h"
#include "jobs/dry_run_job.h"
#include "jobs/evaluate_job.h"
#include "jobs/identify_job.h"
#include "jobs/import_job.h"
#include "jobs/koopman_job.h"
#include "jobs/learning_jobs.h"
#include "jobs/planning_jobs.h"
#include "jobs/register_job.h"
#include "jobs/trials_job.h"

namespace understudy::jobs {
namespace {

constexpr std::array kKinds = {
    Kind{.name = "plan", .run = RunPlan, .prepare = PreparePlan},
    Kind{.name = "simulate", .run = RunSimulate, .prepare = PrepareSimulate},
    Kind{.name = "learn", .run = RunLearn, .prepare = PrepareLearn},
    Kind{.name = "transfer", .run = RunTransfer, .prepare = PrepareTransfer},
    Kind{.name = "evaluate", .run = RunEvaluate, .prepare = PrepareEvaluate},
    Kind{.name = "import_recording", .run = RunImport, .prepare = PrepareImport},
    Kind{.name = "identify", .run = RunIdentify, .prepare = PrepareIdentify},
    Kind{.name = "koopman", .run = RunKoopman, .prepare = PrepareKoopman},
    Kind{.name = "register_scene", .run = RunRegisterScene},
    Kind{.name = "trials", .run = RunTrials, .prepare = PrepareTrials},
    Kind{.name = "dry_run", .run = RunDryRun, .prepare = PrepareDryRun},
    Kind{.name = "clone", .run = RunClone, .prepare = PrepareClone},
};

}  // namespace

absl::StatusOr<Kind> KindOf(const v1::JobRequest& request) {
  const auto* field = v1::JobRequest::descriptor()->FindFieldByNumber(request.kind_case());
  for (const Kind& kind : kKinds) {
    if (field != nullptr && field->name() == kind.name) return kind;
  }
  return BadInput({.key = "kind"}, "the request holds no kind of job that this server knows");
}

}  // namespace understudy::jobs

// The kinds of job. A new one is a field of JobRequest's `kind`, a function that runs it, and a line in kinds.cc.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/progress.h"
#include "store/jobs.h"
#include "store/parts.h"
#include "store/reader.h"
#include "symbolic/compiler.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::jobs {

struct RunContext {
  symbolic::Compiler& compiler;
  Observer observer;            // Never returns false: a cancelled job's worker is killed.
  v1::Job::Progress& progress;  // What the observer sends, which a job may add to.
  store::PartOfJob part;
};

class Queue;

struct PrepareContext {
  store::Reader& reader;  // The job's owner.
  int workers = 1;
  // For a kind that must first have another job done: where, and whether the owner is still there.
  Queue& queue;
  std::function<bool()> keep_waiting;
};

struct Kind {
  std::string_view name;  // That of its field in JobRequest.

  // Runs in a worker, perhaps more than once. Every plant in the request is valid and has its file.
  // The result of a split job is those of its parts, merged in order as Protobuf does, with their timings added.
  absl::StatusOr<v1::JobResult> (*run)(const v1::JobRequest& request, const RunContext& context) = nullptr;

  // Optional, and runs in the starting call. It may refuse the request, complete it, and split it in parts.
  absl::StatusOr<std::vector<store::NewPart>> (*prepare)(v1::JobRequest& request,
                                                         const PrepareContext& context) = nullptr;
};

absl::StatusOr<Kind> KindOf(const v1::JobRequest& request);

}  // namespace understudy::jobs

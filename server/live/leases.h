// The revisions of plants and scenes that open streams use, and that so cannot be deleted.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <list>
#include <memory>
#include <string>
#include <vector>

namespace understudy::live {

struct Revision {
  std::string kind;  // "plant" or "scene".
  std::string name;
  int number = 0;
};

// Any thread may use it. It must outlive its leases.
class Leases {
 public:
  // `find` looks revisions up while none can be deleted. They are in use for as long as the result is kept.
  absl::StatusOr<std::shared_ptr<void>> Take(absl::FunctionRef<absl::StatusOr<std::vector<Revision>>()> find);

  // Runs `erase`, unless the revision is in use. The number 0 stands for every revision of the name.
  absl::Status Delete(const Revision& revision, absl::FunctionRef<absl::Status()> erase);

 private:
  absl::Mutex deleting_;  // Shared by those who look revisions up.
  absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(deleting_);
  std::list<std::vector<Revision>> leases_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace understudy::live

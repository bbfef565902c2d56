#include "live/leases.h"

#include <fmt/format.h>

#include <utility>

#include "wire/error.h"

namespace understudy::live {

absl::StatusOr<std::shared_ptr<void>> Leases::Take(absl::FunctionRef<absl::StatusOr<std::vector<Revision>>()> find) {
  const absl::ReaderMutexLock looking(&deleting_);
  absl::StatusOr<std::vector<Revision>> found = find();
  if (!found.ok()) return found.status();
  const absl::MutexLock lock(&mutex_);
  const auto lease = leases_.insert(leases_.end(), *std::move(found));
  return std::shared_ptr<void>(nullptr, [this, lease](void*) {
    const absl::MutexLock lock(&mutex_);
    leases_.erase(lease);
  });
}

absl::Status Leases::Delete(const Revision& revision, absl::FunctionRef<absl::Status()> erase) {
  const absl::MutexLock deleting(&deleting_);
  absl::ReleasableMutexLock lock(&mutex_);
  for (const std::vector<Revision>& lease : leases_) {
    for (const Revision& used : lease) {
      if (used.number == 0 || used.kind != revision.kind || used.name != revision.name) continue;
      if (revision.number != 0 && revision.number != used.number) continue;
      return wire::Failure(absl::StatusCode::kFailedPrecondition, "REVISION_IN_USE",
                           fmt::format("a robot's stream is using revision {} of the {} '{}'; close it first",
                                       used.number, used.kind, used.name),
                           {{used.kind, used.name}, {"revision", std::to_string(used.number)}});
    }
  }
  lock.Release();
  return erase();
}

}  // namespace understudy::live

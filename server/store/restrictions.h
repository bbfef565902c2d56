// What only the members of a study may see. For use within a transaction.
//
// A trial's recording is restricted to its study. Every job, recording, plant and policy inherits the restrictions of
// what it was made from, and only a member of each study concerned sees it. Neither a withdrawal nor the deletion of
// the study lifts a restriction.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "store/connection.h"

namespace understudy::store {

// The names of items. `noun` is such as "plant".
std::string JobItem(int64_t job);
std::string BlobItem(int64_t blob);
std::string RevisionItem(std::string_view noun, std::string_view name, int revision);

void Restrict(Connection& sql, std::string_view item, std::string_view study);
void Inherit(Connection& sql, std::string_view item, std::span<const std::string> sources);
// For a study that is being deleted: its items stay with its members, and pass to no later study of its name.
void RetireRestrictions(Connection& sql, const std::string& study);

// Conditions on a row of `recordings`, of `jobs`, and of a table of revisions that is called `r`. Each has one `?`, for
// the reader's name. A robot cannot be a member, and may use the plants and policies that members give it.
std::string RecordingIsOpen();
std::string JobIsOpen();
std::string RevisionIsOpen(std::string_view noun);

// Fails with NOT_MEMBER if the job is hidden from the reader. A robot's own jobs never are.
absl::Status CheckJobIsOpen(Connection& sql, int64_t job, std::string_view reader);

}  // namespace understudy::store

#include "store/restrictions.h"

#include <fmt/format.h>

#include "store/caller.h"
#include "store/values.h"
#include "wire/error.h"

namespace understudy::store {
namespace {

std::string Robots() { return fmt::format("SELECT name FROM tokens WHERE role = {}", static_cast<int>(Role::kRobot)); }

// `item` is an expression, and `others` a query of further names that may see it.
std::string IsOpen(std::string_view item, std::string_view others = "") {
  return fmt::format(
      "NOT EXISTS (SELECT 1 FROM restrictions WHERE item = {} AND ? NOT IN "
      "(SELECT member FROM study_members WHERE study = restrictions.study{}{}))",
      item, others.empty() ? "" : " UNION ALL ", others);
}

}  // namespace

std::string JobItem(int64_t job) { return fmt::format("job {}", job); }

std::string BlobItem(int64_t blob) { return fmt::format("blob {}", blob); }

std::string RevisionItem(std::string_view noun, std::string_view name, int revision) {
  return fmt::format("{} {}@{}", noun, name, revision);
}

void Restrict(Connection& sql, std::string_view item, std::string_view study) {
  sql.Execute("INSERT INTO restrictions (item, study) VALUES (?, ?)", {item, study});
}

void Inherit(Connection& sql, std::string_view item, std::span<const std::string> sources) {
  for (const std::string& source : sources) {
    sql.Execute(
        "INSERT INTO restrictions (item, study) SELECT CAST(? AS TEXT), study FROM restrictions WHERE item = ? "
        "ON CONFLICT DO NOTHING",
        {item, source});
  }
}

void RetireRestrictions(Connection& sql, const std::string& study) {
  const std::string retired = fmt::format("{}, deleted at {}", study, Now());  // No study can have such a name.
  if (sql.Execute("UPDATE restrictions SET study = ? WHERE study = ?", {retired, study}) == 0) return;
  sql.Execute("UPDATE study_members SET study = ? WHERE study = ?", {retired, study});
}

std::string RecordingIsOpen() { return IsOpen("'blob ' || recordings.blob"); }

std::string JobIsOpen() { return IsOpen("'job ' || jobs.id"); }

std::string RevisionIsOpen(std::string_view noun) {
  return IsOpen(fmt::format("'{} ' || r.name || '@' || r.revision", noun), Robots());
}

absl::Status CheckJobIsOpen(Connection& sql, int64_t job, std::string_view reader) {
  const std::string hidden = fmt::format("SELECT COUNT(*) FROM jobs WHERE id = ? AND NOT ({})",
                                         IsOpen("'job ' || jobs.id", Robots() + " AND name = jobs.owner"));
  if (sql.Number(hidden, {job, reader}) == 0) return absl::OkStatus();
  return wire::Failure(absl::StatusCode::kPermissionDenied, "NOT_MEMBER",
                       fmt::format("job {} holds data of a study that '{}' is not a member of", job, reader),
                       {{"job", std::to_string(job)}});
}

}  // namespace understudy::store

#include "store/restore.h"

#include <absl/cleanup/cleanup.h>

#include "store/backup.h"
#include "store/copy.h"
#include "store/migration.h"
#include "store/processes.h"
#include "store/withdrawals.h"

namespace understudy::store {
namespace {

namespace fs = std::filesystem;

absl::Status Overwrite(Database& source, const Location& target) {
  return Pool(target, 1).Transact(Access::kWrite, [&](Connection& to) {
    absl::Status status = UpgradeSchema(to);
    if (status.ok()) status = CheckUnused(to);
    if (!status.ok()) return status;
    return source.Read([&](Connection& from) {
      CopyAllTables(from, to);
      // Whoever held these parts is gone.
      to.Execute("UPDATE parts SET lease_end = 1 WHERE lease_end > 0");
      return absl::OkStatus();
    });
  });
}

absl::StatusOr<int64_t> VersionAt(const Location& location) {
  absl::StatusOr<int64_t> version;
  const absl::Status status = Pool(location, 1).Transact(Access::kRead, [&](Connection& sql) {
    return (version = SchemaVersion(sql)).status();
  });
  return status.ok() ? version : status;
}

// A copy of the backup in today's format, which can be changed.
absl::StatusOr<std::unique_ptr<Database>> Stage(const Location& backup, const fs::path& file) {
  absl::Status status = WriteSnapshot(backup, file);
  if (status.ok()) {
    status = Pool(Location(file), 1).Transact(Access::kWrite, [](Connection& sql) { return UpgradeSchema(sql); });
  }
  if (!status.ok()) return backup.Blame(status);
  return Database::Open(file);
}

// Brings into the staged backup what must not be undone.
absl::Status Carry(Database& live, Database& staged) {
  return live.Read([&](Connection& from) {
    return staged.Write([&](Connection& to) {
      CarryWithdrawals(from, to);
      // Another store, such as a new one that stands in for one that was lost, knows nothing of the backup's users.
      constexpr const char* kFounded = "SELECT founded FROM schema_version";
      if (from.Number(kFounded) != to.Number(kFounded)) return absl::OkStatus();
      for (const std::string table : {"tokens", "audit", "authority"}) {
        to.Execute("DELETE FROM " + table);
        MergeTable(from, to, table);
      }
      for (const auto& [study] : from.Rows<std::string>("SELECT name FROM studies")) {
        if (to.Execute("DELETE FROM study_members WHERE study = ?", {study}) == 0) continue;
        for (const auto& [member] :
             from.Rows<std::string>("SELECT member FROM study_members WHERE study = ?", {study})) {
          to.Execute("INSERT INTO study_members (study, member) VALUES (?, ?)", {study, member});
        }
      }
      return absl::OkStatus();
    });
  });
}

}  // namespace

absl::StatusOr<fs::path> Restore(const fs::path& backup, const Location& target, const fs::path& backups) {
  const fs::path scratch = backups / "restoring";
  std::error_code ignored;
  const auto tidy = [&] { fs::remove_all(scratch, ignored); };
  tidy();
  fs::create_directories(scratch, ignored);
  const absl::Cleanup tidy_up = tidy;
  const auto staged = Stage(Location(backup), scratch / "understudy.db");
  if (!staged.ok()) return staged.status();

  const absl::StatusOr<int64_t> version = VersionAt(target);
  if (!version.ok()) return target.Blame(version.status());
  absl::StatusOr<fs::path> replaced = fs::path();
  if (*version > 0) {
    const auto live = Database::Open(target, backups);
    absl::Status status = live.ok() ? (*live)->Write(&CheckUnused) : live.status();
    if (status.ok()) status = Carry(**live, **staged);
    if (status.ok()) status = (replaced = Backup(target, backups, "before-restore")).status();
    if (!status.ok()) return target.Blame(status);
  }
  if (absl::Status status = Overwrite(**staged, target); !status.ok()) return target.Blame(status);
  return replaced;
}

absl::Status Move(Database& source, const Location& target) {
  const absl::StatusOr<int64_t> version = VersionAt(target);
  if (version.ok() && *version > 0) {
    return target.Blame(absl::FailedPreconditionError(
        "it holds a store already; move to an empty database, or use backup and restore to replace that store"));
  }
  return target.Blame(version.ok() ? Overwrite(source, target) : version.status());
}

}  // namespace understudy::store

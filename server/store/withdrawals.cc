#include "store/withdrawals.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "store/jobs.h"
#include "store/participants.h"
#include "store/provenance.h"
#include "store/values.h"

namespace understudy::store {
namespace {

void AddProduct(const std::string& kind, const std::string& name, int64_t job, bool erased,
                v1::Withdrawal& withdrawal) {
  v1::Withdrawal::Product& product = *withdrawal.add_products();
  product.set_kind(kind);
  product.set_name(name);
  product.set_job(job);
  product.set_erased(erased);
}

// The job stays, with its request, so that it can be run again on the data that remain.
void EraseResult(Connection& sql, int64_t job) {
  const v1::Error error = wire::ToWire(wire::Failure(absl::StatusCode::kFailedPrecondition, "DATA_WITHDRAWN",
                                                     "it read the data of a participant who has been withdrawn, so its "
                                                     "result is erased; run it again without their recordings"));
  AbortJob(sql, job, v1::Job::FAILED, error);
  sql.Execute("UPDATE jobs SET state = ?, error = ?, result_head = ? WHERE id = ?",
              {v1::Job::FAILED, Bytes{error.SerializeAsString()}, Bytes{}, job});
  sql.Execute("DELETE FROM chunks WHERE job = ? AND role > 0", {job});
}

// Of a job whose last participant has gone, since these name the participants' recordings.
void EraseRequest(Connection& sql, int64_t job) {
  sql.Execute("UPDATE jobs SET title = '' WHERE id = ?", {job});
  sql.Execute("UPDATE chunks SET data = ? WHERE job = ?", {Bytes{}, job});
}

void EraseBlob(Connection& sql, int64_t blob) {
  for (const char* statement : {"DELETE FROM recordings WHERE blob = ?", "DELETE FROM blob_chunks WHERE blob = ?",
                                "DELETE FROM blob_uses WHERE blob = ?", "DELETE FROM participant_blobs WHERE blob = ?",
                                "DELETE FROM blobs WHERE id = ?"}) {
    sql.Execute(statement, {blob});
  }
}

v1::Withdrawal Erase(Connection& sql, const std::string& code) {
  v1::Withdrawal withdrawal;
  withdrawal.add_participants(code);
  for (const auto& [kind, name, job] : sql.Rows<std::string, std::string, int64_t>(
           "SELECT kind, name, job FROM participant_products WHERE participant = ? ORDER BY job", {code})) {
    AddProduct(kind, name, job, false, withdrawal);
  }
  for (const auto& [blob, job, name] : sql.Rows<int64_t, int64_t, std::string>(
           "SELECT held.blob, job, COALESCE(name, '') FROM participant_blobs AS held "
           "LEFT JOIN recordings ON recordings.blob = held.blob WHERE participant = ? ORDER BY held.blob",
           {code})) {
    if (job == 0) withdrawal.set_recordings(withdrawal.recordings() + 1);
    if (job != 0 && !name.empty()) AddProduct("recording", name, job, true, withdrawal);
    EraseBlob(sql, blob);
  }
  for (const auto& [job, kind] : sql.Rows<int64_t, std::string>(
           "SELECT id, kind FROM participant_jobs JOIN jobs ON id = job WHERE participant = ? ORDER BY id", {code})) {
    AddProduct("result", kind, job, true, withdrawal);
    EraseResult(sql, job);
    sql.Execute("DELETE FROM participant_jobs WHERE job = ? AND participant = ?", {job, code});
    if (!HoldsStudyData(sql, job)) EraseRequest(sql, job);
  }
  withdrawal.set_trials(static_cast<int>(sql.Execute("DELETE FROM trials WHERE participant = ?", {code})));
  withdrawal.set_answers(static_cast<int>(sql.Execute("DELETE FROM answers WHERE participant = ?", {code})));
  sql.Execute("DELETE FROM participant_jobs WHERE participant = ?", {code});
  sql.Execute("DELETE FROM participant_products WHERE participant = ?", {code});
  sql.Execute("DELETE FROM participants WHERE code = ?", {code});
  RevokeLink(sql, code);
  return withdrawal;
}

void Bury(Connection& sql, const std::string& code, const std::string& study, const std::string& message) {
  sql.Execute("INSERT INTO withdrawals (participant, study, message) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
              {code, study, Bytes{message}});
}

v1::Withdrawal EraseAndBury(Connection& sql, const std::string& study, const std::string& code) {
  v1::Withdrawal withdrawal = Erase(sql, code);
  Bury(sql, code, study, withdrawal.SerializeAsString());
  return withdrawal;
}

}  // namespace

absl::StatusOr<v1::Withdrawal> Withdraw(Connection& sql, const std::string& study, const std::string& code) {
  if (const auto row =
          sql.Row<std::string>("SELECT message FROM withdrawals WHERE participant = ? AND study = ?", {code, study})) {
    return Parse<v1::Withdrawal>(std::get<0>(*row));
  }
  if (absl::Status status = CheckEnrolled(sql, study, code); !status.ok()) return status;
  return EraseAndBury(sql, study, code);
}

v1::Withdrawal WithdrawAll(Connection& sql, const std::string& study) {
  v1::Withdrawal all;
  std::set<std::tuple<std::string, std::string, int64_t>> listed;
  for (const auto& [code] :
       sql.Rows<std::string>("SELECT code FROM participants WHERE study = ? ORDER BY number", {study})) {
    const v1::Withdrawal one = EraseAndBury(sql, study, code);
    all.add_participants(code);
    all.set_trials(all.trials() + one.trials());
    all.set_recordings(all.recordings() + one.recordings());
    all.set_answers(all.answers() + one.answers());
    for (const v1::Withdrawal::Product& product : one.products()) {
      if (listed.emplace(product.kind(), product.name(), product.job()).second) *all.add_products() = product;
    }
  }
  return all;
}

void CarryWithdrawals(Connection& from, Connection& to) {
  for (const auto& [code, study, message] :
       from.Rows<std::string, std::string, std::string>("SELECT participant, study, message FROM withdrawals")) {
    Erase(to, code);
    Bury(to, code, study, message);
  }
}

}  // namespace understudy::store

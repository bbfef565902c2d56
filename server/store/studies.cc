#include "store/studies.h"

#include <fmt/format.h>

#include "store/audit.h"
#include "store/restrictions.h"
#include "store/tokens.h"
#include "store/values.h"
#include "study/schedule.h"
#include "wire/common.h"
#include "wire/study.h"

namespace understudy::store {
namespace {

constexpr int kMostSuggested = 1000;

absl::StatusOr<std::string> OwnerOfStudy(Connection& sql, const std::string& study, const std::string& reader) {
  if (auto row = sql.Row<std::string>("SELECT owner FROM studies WHERE name = ?", {study})) return std::get<0>(*row);
  std::vector<std::string> names;
  for (const v1::Study& other : ListStudies(sql, reader, "", kMostSuggested)) names.push_back(other.name());
  return wire::Failure(absl::StatusCode::kNotFound, "STUDY_NOT_FOUND",
                       fmt::format("no study is called '{}'{}", study, Suggestion(study, names)), {{"study", study}});
}

absl::Status AddMember(Connection& sql, const std::string& study, const std::string& member, const std::string& actor) {
  const std::optional<Caller> holder = FindHolder(sql, member);
  if (!holder || (holder->role != Role::kResearcher && holder->role != Role::kAdministrator)) {
    return BadInput({.key = "members"}, fmt::format("no researcher has a token named '{}'", member));
  }
  if (sql.Execute("INSERT INTO study_members (study, member) VALUES (?, ?) ON CONFLICT DO NOTHING", {study, member}) >
      0) {
    Audit(sql, actor, "admit", fmt::format("{} to study {}", member, study));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddStudy(Connection& sql, const study::Protocol& protocol, const v1::CreateStudyRequest& pinned,
                      const std::string& owner) {
  v1::Study summary = wire::DescribeStudy(protocol);
  summary.set_owner(owner);
  *summary.mutable_create_time() = ToTimestamp(Now());
  const int64_t added = sql.Execute(
      "INSERT INTO studies (name, owner, last_step, summary, file, protocol) VALUES (?, ?, ?, ?, ?, ?) "
      "ON CONFLICT DO NOTHING",
      {protocol.name, owner, std::ssize(study::Schedule(protocol, 0)) - 1, Bytes{summary.SerializeAsString()},
       Bytes{pinned.protocol().file().SerializeAsString()}, Bytes{pinned.protocol().SerializeAsString()}});
  if (added == 0) {
    return wire::Failure(
        absl::StatusCode::kAlreadyExists, "STUDY_EXISTS",
        fmt::format("a study is called '{}' already, and a study never changes; give the protocol another name",
                    protocol.name),
        {{"study", protocol.name}});
  }
  absl::Status status = AddMember(sql, protocol.name, owner, owner);
  for (const std::string& member : pinned.members()) status.Update(AddMember(sql, protocol.name, member, owner));
  return status;
}

absl::Status CheckMember(Connection& sql, const std::string& study, const std::string& reader) {
  if (sql.Number("SELECT COUNT(*) FROM study_members JOIN studies ON name = study WHERE study = ? AND member = ?",
                 {study, reader}) > 0) {
    return absl::OkStatus();
  }
  const absl::StatusOr<std::string> owner = OwnerOfStudy(sql, study, reader);
  if (!owner.ok()) return owner.status();
  return wire::Failure(absl::StatusCode::kPermissionDenied, "NOT_MEMBER",
                       fmt::format("'{}' is not a member of the study '{}'; '{}' or an administrator can add members",
                                   reader, study, *owner),
                       {{"study", study}});
}

absl::Status CheckManager(Connection& sql, const std::string& study, const Caller& caller) {
  const absl::StatusOr<std::string> owner = OwnerOfStudy(sql, study, caller.name);
  return owner.ok() ? CheckOwner(caller, *owner, fmt::format("the study '{}'", study)) : owner.status();
}

std::vector<v1::Study> ListStudies(Connection& sql, const std::string& reader, const std::string& after, int limit) {
  std::vector<v1::Study> studies;
  for (const auto& [name] : sql.Rows<std::string>("SELECT study FROM study_members JOIN studies ON name = study "
                                                  "WHERE member = ? AND study > ? ORDER BY study LIMIT ?",
                                                  {reader, after, limit})) {
    studies.push_back(GetStudy(sql, name));
  }
  return studies;
}

v1::Study GetStudy(Connection& sql, const std::string& study) {
  const auto [summary, ever_enrolled, last_step] =
      sql.Rows<std::string, int64_t, int64_t>("SELECT summary, last_number, last_step FROM studies WHERE name = ?",
                                              {study})
          .at(0);
  auto message = Parse<v1::Study>(summary);
  for (const auto& [member] :
       sql.Rows<std::string>("SELECT member FROM study_members WHERE study = ? ORDER BY member", {study})) {
    message.add_members(member);
  }
  const auto at_or_past = [&](int64_t step) {
    return static_cast<int>(
        sql.Number("SELECT COUNT(*) FROM participants WHERE study = ? AND step >= ?", {study, step}));
  };
  message.set_enrolled(at_or_past(0));
  message.set_finished(at_or_past(last_step));
  message.set_withdrawn(static_cast<int>(ever_enrolled) - message.enrolled());
  return message;
}

v1::ProtocolChoice GetPinnedProtocol(Connection& sql, const std::string& study) {
  return Parse<v1::ProtocolChoice>(
      std::get<0>(sql.Rows<std::string>("SELECT protocol FROM studies WHERE name = ?", {study}).at(0)));
}

study::Protocol GetProtocol(Connection& sql, const std::string& study) {
  const auto [file] = sql.Rows<std::string>("SELECT file FROM studies WHERE name = ?", {study}).at(0);
  absl::StatusOr<study::Protocol> protocol = study::ReadProtocol(wire::FromWire(Parse<v1::Source>(file)));
  if (!protocol.ok()) throw StorageError{protocol.status()};
  return *std::move(protocol);
}

absl::Status ChangeMembers(Connection& sql, const v1::ChangeMembersRequest& request, const std::string& actor) {
  const std::string& study = request.study();
  const std::string owner = GetStudy(sql, study).owner();
  for (const std::string& member : request.add()) {
    if (absl::Status status = AddMember(sql, study, member, actor); !status.ok()) return status;
  }
  for (const std::string& member : request.remove()) {
    if (member == owner) return BadInput({.key = "members"}, fmt::format("'{}' owns the study, and stays", member));
    if (sql.Execute("DELETE FROM study_members WHERE study = ? AND member = ?", {study, member}) == 0) {
      return BadInput({.key = "members"}, fmt::format("'{}' is not a member", member));
    }
    Audit(sql, actor, "remove", fmt::format("{} from study {}", member, study));
  }
  return absl::OkStatus();
}

void DeleteStudy(Connection& sql, const std::string& study) {
  RetireRestrictions(sql, study);
  sql.Execute("DELETE FROM study_members WHERE study = ?", {study});
  sql.Execute("DELETE FROM studies WHERE name = ?", {study});
}

}  // namespace understudy::store

#include "store/study_data.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "store/participants.h"
#include "store/studies.h"
#include "store/values.h"
#include "wire/study.h"

namespace understudy::store {
namespace {

absl::Status CheckFilter(const std::string& key, const std::string& value, const std::vector<std::string>& names) {
  if (value.empty() || std::ranges::count(names, value) > 0) return absl::OkStatus();
  return BadInput({.key = key}, fmt::format("unknown value '{}'{}", value, model::Alternatives(value, names)));
}

template <class Item>
std::vector<std::string> NamesOf(const std::vector<Item>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Item::name);
  return names;
}

}  // namespace

absl::StatusOr<std::vector<v1::Trial>> ListTrials(Connection& sql, const v1::ListTrialsRequest& filter, int64_t after,
                                                  int limit) {
  const study::Protocol protocol = GetProtocol(sql, filter.study());
  const std::string code = absl::AsciiStrToUpper(filter.participant());
  absl::Status status = code.empty() ? absl::OkStatus() : CheckEnrolled(sql, filter.study(), code);
  status.Update(CheckFilter("condition", filter.condition(), NamesOf(protocol.conditions)));
  status.Update(CheckFilter("scene", filter.scene(), NamesOf(protocol.scenes)));
  status.Update(CheckFilter("outcome", filter.outcome(), {"success", "crash", "timeout", "flying", "interrupted"}));
  if (!status.ok()) return status;
  std::vector<v1::Trial> trials;
  for (const auto& [message] : sql.Rows<std::string>(
           "SELECT message FROM trials WHERE study = ? AND id > ? AND ? IN ('', participant) AND "
           "? IN ('', condition_name) AND ? IN ('', scene) AND ? IN ('', outcome) ORDER BY id LIMIT ?",
           {filter.study(), after, code, filter.condition(), filter.scene(), filter.outcome(), limit})) {
    trials.push_back(Parse<v1::Trial>(message));
  }
  return trials;
}

v1::StudyResult GetStudyResult(Connection& sql, const std::string& study) {
  const study::Protocol protocol = GetProtocol(sql, study);
  v1::StudyResult result = wire::DescribeResult(protocol);
  for (int scene = 0; scene < protocol.tested_scenes; ++scene)
    result.add_scenes()->set_name(protocol.scenes[scene].name);
  for (const auto& [message] :
       sql.Rows<std::string>("SELECT message FROM trials WHERE study = ? ORDER BY id", {study})) {
    *result.add_trials() = Parse<v1::Trial>(message);
  }
  for (const auto& [message] :
       sql.Rows<std::string>("SELECT message FROM answers JOIN participants ON code = participant WHERE study = ? "
                             "ORDER BY code, answers.step, question",
                             {study})) {
    *result.add_answers() = Parse<v1::StudyResult::Answer>(message);
  }
  return result;
}

}  // namespace understudy::store

#include "live/roster.h"

#include "store/values.h"

namespace understudy::live {

void Vitals::Note(const v1::Tick& tick, const v1::Answer& answer, bool filtered) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const auto count = [](std::atomic<uint64_t>& sum, bool one) { sum.store(sum.load(kRelaxed) + one, kRelaxed); };
  count(ticks_, true);
  count(interventions_, answer.authority() != v1::Answer::HUMAN);
  count(uncertified_, filtered && !answer.certified());
  missed_deadlines_.store(tick.missed_deadlines(), kRelaxed);
  if (answer.clearance() < least_clearance_.load(kRelaxed)) least_clearance_.store(answer.clearance(), kRelaxed);
  clearance_.store(answer.clearance(), kRelaxed);
  decision_seconds_.store(answer.decision_seconds(), kRelaxed);
  delay_.store(tick.delay(), kRelaxed);
  authority_.store(answer.authority(), kRelaxed);
  reason_.store(answer.reason(), kRelaxed);
  fault_.store(answer.fault(), kRelaxed);
}

v1::Robot Vitals::Read() const {
  v1::Robot robot = identity_;
  robot.set_interventions(interventions_);
  robot.set_uncertified(uncertified_);
  robot.set_ticks(ticks_);
  robot.set_missed_deadlines(missed_deadlines_);
  robot.set_least_clearance(least_clearance_);
  robot.set_clearance(clearance_);
  robot.set_decision_seconds(decision_seconds_);
  robot.set_delay(delay_);
  robot.set_authority(authority_);
  robot.set_reason(reason_);
  robot.set_fault(fault_);
  return robot;
}

std::shared_ptr<Vitals> Roster::Enter(v1::Robot identity) {
  const absl::MutexLock lock(&mutex_);
  std::erase_if(robots_, [](const auto& robot) { return robot.expired(); });
  identity.set_id(++last_id_);
  *identity.mutable_open_time() = store::ToTimestamp(store::Now());
  auto vitals = std::make_shared<Vitals>(std::move(identity));
  robots_.push_back(vitals);
  return vitals;
}

v1::ListRobotsResponse Roster::List() const {
  const absl::MutexLock lock(&mutex_);
  v1::ListRobotsResponse list;
  for (const auto& robot : robots_) {
    if (const auto vitals = robot.lock()) *list.add_robots() = vitals->Read();
  }
  return list;
}

}  // namespace understudy::live

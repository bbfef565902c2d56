#include "jobs/board.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <utility>

namespace understudy::jobs {
namespace {

// Fractions add up. All else, such as the stage, comes from the first part that has said anything.
void AddPart(const v1::Job::Progress& part, v1::Job::Progress& sum) {
  const double fraction = sum.fraction() + part.fraction();
  if (sum.stage().empty()) sum = part;
  sum.set_fraction(fraction);
}

}  // namespace

Board::Entry::Entry(Board& board, const store::Claim& claim, std::function<void()> stop)
    : board_(board), claim_(claim), stop_(std::move(stop)) {
  const absl::MutexLock lock(&board_.mutex_);
  board_.entries_.push_back(this);
  if (board_.closed_) stop_();
}

Board::Entry::~Entry() {
  const absl::MutexLock lock(&board_.mutex_);
  board_.entries_.remove(this);
}

void Board::Entry::Report(const v1::Job::Progress& progress) {
  {
    const absl::MutexLock lock(&board_.mutex_);
    progress_ = progress;
  }
  board_.Announce(claim_.job);
}

Board::Watcher::Watcher(Board& board, int64_t job) : board_(board) {
  const absl::MutexLock lock(&board_.mutex_);
  position_ = board_.watchers_.emplace(job, this);
}

Board::Watcher::~Watcher() {
  const absl::MutexLock lock(&board_.mutex_);
  board_.watchers_.erase(position_);
}

void Board::Watcher::Wait(absl::Duration timeout) {
  const absl::MutexLock lock(&board_.mutex_);
  if (!announced_ && !board_.closed_) wake_.WaitWithTimeout(&board_.mutex_, timeout);
  announced_ = false;
}

void Board::Announce(int64_t job) {
  outbox_.Put({News::kChanged, job});
  const absl::MutexLock lock(&mutex_);
  WakeWatchers(job);
}

void Board::WakeWatchers(int64_t job) {
  for (auto [next, end] = watchers_.equal_range(job); next != end; ++next) {
    next->second->announced_ = true;
    next->second->wake_.Signal();
  }
}

void Board::Stop(int64_t job) {
  outbox_.Put({News::kStopped, job});
  StopHere(job);
}

void Board::Stop(const store::Claim& claim) {
  const absl::MutexLock lock(&mutex_);
  for (const Entry* entry : entries_) {
    if (entry->claim_ == claim) entry->stop_();
  }
}

void Board::StopHere(int64_t job) {
  const absl::MutexLock lock(&mutex_);
  for (const Entry* entry : entries_) {
    if (entry->claim_.job == job) entry->stop_();
  }
}

void Board::Close() {
  const absl::MutexLock lock(&mutex_);
  closed_ = true;
  for (const Entry* entry : entries_) entry->stop_();
  for (const auto& [job, watcher] : watchers_) watcher->wake_.Signal();
}

bool Board::closed() const {
  const absl::MutexLock lock(&mutex_);
  return closed_;
}

void Board::AddProgress(v1::Job& job) const {
  if (job.done()) return;
  v1::Job::Progress running = ProgressHere(job.id());
  const absl::MutexLock lock(&mutex_);
  for (auto next = elsewhere_.lower_bound({job.id(), 0}); next != elsewhere_.end() && next->first.first == job.id();
       ++next) {
    if (next->second.expiry > absl::Now()) AddPart(next->second.progress, running);
  }
  running.set_fraction(std::min(1.0, job.progress().fraction() + running.fraction() / job.parts()));
  *job.mutable_progress() = std::move(running);
}

v1::Job::Progress Board::ProgressHere(int64_t job) const {
  v1::Job::Progress sum;
  const absl::MutexLock lock(&mutex_);
  for (const Entry* entry : entries_) {
    if (entry->claim_.job == job) AddPart(entry->progress_, sum);
  }
  return sum;
}

void Board::SetProgressElsewhere(int64_t job, int process, v1::Job::Progress progress, absl::Duration lifetime) {
  const absl::Time now = absl::Now();
  const absl::MutexLock lock(&mutex_);
  elsewhere_.erase({job, process});
  std::erase_if(elsewhere_, [&](const auto& other) { return other.second.expiry <= now; });
  if (progress.ByteSizeLong() > 0) elsewhere_[{job, process}] = {std::move(progress), now + lifetime};
  WakeWatchers(job);
}

std::vector<store::Claim> Board::Claims() const {
  const absl::MutexLock lock(&mutex_);
  std::vector<store::Claim> claims;
  for (const Entry* entry : entries_) claims.push_back(entry->claim_);
  return claims;
}

}  // namespace understudy::jobs

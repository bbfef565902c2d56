#include "jobs/board.h"

#include <algorithm>
#include <utility>

namespace understudy::jobs {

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
  const absl::MutexLock lock(&mutex_);
  for (auto [next, end] = watchers_.equal_range(job); next != end; ++next) {
    next->second->announced_ = true;
    next->second->wake_.Signal();
  }
}

void Board::Stop(int64_t job) {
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
  v1::Job::Progress& progress = *job.mutable_progress();
  const absl::MutexLock lock(&mutex_);
  for (const Entry* entry : entries_) {
    if (entry->claim_.job != job.id()) continue;
    progress.set_fraction(std::min(1.0, progress.fraction() + entry->progress_.fraction() / job.parts()));
    if (progress.stage().empty()) progress.set_stage(entry->progress_.stage());
    if (!entry->progress_.has_weights()) continue;
    *progress.mutable_weights() = entry->progress_.weights();
    *progress.mutable_terms() = entry->progress_.terms();
  }
}

std::vector<store::Claim> Board::Claims() const {
  const absl::MutexLock lock(&mutex_);
  std::vector<store::Claim> claims;
  for (const Entry* entry : entries_) claims.push_back(entry->claim_);
  return claims;
}

}  // namespace understudy::jobs

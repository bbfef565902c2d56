#include "store/checkpointer.h"

#include "store/sqlite.h"

namespace understudy::store {

Checkpointer::~Checkpointer() {
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
  }
  thread_.join();
}

absl::Status Checkpointer::After(absl::FunctionRef<absl::Status()> write) {
  {
    const absl::MutexLock lock(&mutex_);
    ++writing_;
  }
  absl::Status status = write();
  const absl::MutexLock lock(&mutex_);
  --writing_;
  ++written_;
  // The log begins anew only when a write finds all of it copied.
  const auto caught_up = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return copied_ == written_; };
  if (log_bytes_ > kLongestLog) mutex_.Await(absl::Condition(&caught_up));
  return status;
}

bool Checkpointer::busy() const {
  const absl::MutexLock lock(&mutex_);
  return writing_ > 0 || copied_ < written_;
}

void Checkpointer::Run() {
  const auto called = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return stopping_ || copied_ < written_; };
  const absl::MutexLock lock(&mutex_);
  while (true) {
    mutex_.Await(absl::Condition(&called));
    if (stopping_) return;
    const int64_t written = written_;
    int64_t bytes = 0;
    mutex_.Unlock();
    // What it fails to copy stays in the log, for a later commit to copy.
    const auto copy = [&] {
      bytes = CopyLog(*location_.Connect());
      return absl::OkStatus();
    };
    Catching(copy).IgnoreError();
    mutex_.Lock();
    copied_ = written;
    log_bytes_ = bytes;
  }
}

}  // namespace understudy::store

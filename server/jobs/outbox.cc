#include "jobs/outbox.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <utility>

namespace understudy::jobs {

Outbox::Outbox(bool used) : descriptor_(used ? eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) : -1) {}

Outbox::~Outbox() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Outbox::Put(News news) {
  if (descriptor_ < 0) return;
  const absl::MutexLock lock(&mutex_);
  if (news_.empty()) eventfd_write(descriptor_, 1);
  news_.insert(news);
}

std::set<News> Outbox::Take() {
  const absl::MutexLock lock(&mutex_);
  eventfd_t count = 0;
  eventfd_read(descriptor_, &count);
  return std::exchange(news_, {});
}

}  // namespace understudy::jobs

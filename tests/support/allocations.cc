#include "support/allocations.h"

#include <cstddef>

namespace {
thread_local int64_t allocations = 0;
}  // namespace

#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
// NOLINTBEGIN
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void* malloc(size_t size) {
  ++allocations;
  return __libc_malloc(size);
}
void* aligned_alloc(size_t alignment, size_t size) {
  ++allocations;
  return __libc_memalign(alignment, size);
}
}
// NOLINTEND
#endif

int64_t understudy::testing::Allocations() { return allocations; }

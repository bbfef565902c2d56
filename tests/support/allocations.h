#pragma once

#include <cstdint>

namespace understudy::testing {

// How many times this thread has allocated memory. Always 0 under AddressSanitizer, which replaces malloc itself.
int64_t Allocations();

}  // namespace understudy::testing

// Makes a worker offer up its core ten thousand times a second, while robots are connected.
//
// Linux sometimes picks even an idle-class process over a thread that has just woken, and then does not look again
// until its next tick, milliseconds later. Yielding bounds that wait. It slows the worker, so it is not always on.
#pragma once

#include <sys/types.h>

namespace understudy::jobs {

// In the worker, before SetYielding may be called on it.
void AllowYielding();

void SetYielding(pid_t worker, bool on);

}  // namespace understudy::jobs

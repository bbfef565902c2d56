// DAgger (Ross, Gordon and Bagnell, 2011) with the safety filter as the teacher. In each round the policy sits an exam
// alone, flies its closest calls again under the filter, and is then trained on what the filter did.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "cloning/recovery.h"
#include "cloning/rehearsal.h"

namespace understudy::cloning {

struct Exam {
  Score score;
  bool passed = false;           // Nothing failed or came close, in as many episodes as an exam may have.
  std::vector<uint64_t> lesson;  // The seeds of the episodes to fly again: the hardest, and as many ordinary ones.
};

// It goes on until it has enough close calls for a lesson, or `proceed` returns false.
Exam Examine(simulation::Pilot& pilot, Rehearsal& rehearsal, uint64_t seed, const std::function<bool()>& proceed);

// Lower is better. A crash counts more than a timeout, and a short exam proves less than a long one.
double Risk(const Score& score);

class Teacher {
 public:
  // Both must outlive it.
  Teacher(Rehearsal& rehearsal, Recovery& recovery)
      : rehearsal_(rehearsal), recovery_(recovery), corrections_{recovery.NoSamples(), recovery.NoSamples()} {}

  struct Lesson {
    // Every correction so far, and this lesson's accepted controls. Only episodes that succeeded count.
    SplitSamples samples;
    double changed = 0;
  };
  Lesson Teach(simulation::Pilot& pilot, std::vector<uint64_t> seeds);

 private:
  Rehearsal& rehearsal_;
  Recovery& recovery_;
  SplitSamples corrections_;
};

}  // namespace understudy::cloning

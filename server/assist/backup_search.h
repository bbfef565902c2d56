// Looks through the backups for one that is certified, a vector of lanes at a time.
#pragma once

#include <vector>

#include "assist/lookahead.h"

namespace understudy::assist {

// Nothing here allocates after construction.
class BackupSearch {
 public:
  enum class Effort : uint8_t {
    kGlance,     // The likeliest backups and a few more, which take turns.
    kThorough,   // All of them.
    kDesperate,  // All of them, and if none is certified, the one that falls short by least.
  };

  BackupSearch(const Safeguard& guard, Lookahead& lookahead);

  // Returns whether a backup from the mark is certified. What it finds replaces `backup`, which it tries first.
  bool Find(const Lookahead::Mark& mark, Effort effort, Backup& backup);
  void Reset() { turn_ = 0; }

 private:
  int Count() const;
  void Make(int index, size_t cell, Backup& backup) const;
  // Each takes the lanes' backups from the mark, and returns the lane of the best, or -1.
  int FirstCertified(const Lookahead::Mark& mark);
  int LeastShortfall(const Lookahead::Mark& mark, double& least);

  const Safeguard& guard_;
  Lookahead& lookahead_;
  std::vector<Backup> backups_;  // One for each lane.
  std::vector<const Backup*> pointers_;
  Backup best_;
  int turn_ = 0;
};

}  // namespace understudy::assist

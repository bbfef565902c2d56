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

  // What a roll-out that comes to rest must do to pass: be certified, with a least clearance of `certified` and
  // `slack` to spare, or else have a least clearance of `anyhow`.
  struct Bar {
    double certified = -model::kUnlimited;
    double slack = 0;
    double anyhow = model::kUnlimited;
    double authority = kCertifiedAuthority;
  };

  BackupSearch(const Safeguard& guard, Lookahead& lookahead);

  // Returns whether a backup from the mark is certified. What it finds replaces `backup`, which it tries first.
  bool Find(const Lookahead::Mark& mark, Effort effort, Backup& backup);
  // Runs one backup from the first `count` lanes of the mark, and returns the first that passes, or -1.
  int FirstPassing(const Lookahead::Mark& mark, int count, const Backup& backup, const Bar& bar);
  // Runs one backup to its end, and returns whether it is certified.
  bool Try(const Lookahead::Mark& mark, const Backup& backup);
  // The least clearance of the backup last found or tried.
  double least() const { return least_; }
  double rest_time() const { return rest_time_; }  // Of the one last tried, from the mark. Infinite if it never rests.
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
  double least_ = 0;
  double rest_time_ = 0;
  int turn_ = 0;
};

}  // namespace understudy::assist

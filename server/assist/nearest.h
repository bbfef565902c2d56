// Searches between a pilot's input and a backup's control for the nearest that is safe, one candidate in each lane.
#pragma once

#include <span>
#include <vector>

#include "assist/backup_search.h"

namespace understudy::assist {

// Nothing here allocates after construction.
class NearestSearch {
 public:
  NearestSearch(const Safeguard& guard, Lookahead& lookahead, BackupSearch& search);

  // Moves `control`, the backup's own, towards `wanted`: in all controls together, or as far as it goes in all but
  // one. The result is held from the mark and followed by the backup, and passes the bar. False if nothing did.
  bool Find(const Lookahead::Mark& mark, const Backup& backup, const BackupSearch::Bar& bar, const Vector& wanted,
            Vector& control);

 private:
  struct Candidate {
    int only = -1;     // The one control that gives way, if not all do.
    double share = 1;  // Of the way from what is wanted to the backup's control.
    double distance = 0;
  };

  void Add(int only, double share);
  // The first of the candidates that passes, or null.
  const Candidate* Try(const Lookahead::Mark& mark, const Backup& backup, const BackupSearch::Bar& bar);
  void Write(const Candidate& candidate, std::span<double> control) const;

  const Safeguard& guard_;
  Lookahead& lookahead_;
  BackupSearch& search_;
  Lookahead::Mark held_;
  Vector wanted_;
  Vector way_;  // From there to the backup's control.
  std::vector<Candidate> candidates_;
  Matrix controls_;  // One row for each lane.
};

}  // namespace understudy::assist

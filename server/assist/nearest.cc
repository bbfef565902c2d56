#include "assist/nearest.h"

#include <algorithm>
#include <cmath>

namespace understudy::assist {
namespace {

constexpr int kShares = 3;            // In the first pass.
constexpr int kMostSingles = 4;       // With more controls than this, they only give way together.
constexpr double kFineEnough = 0.02;  // Half ranges.

}  // namespace

NearestSearch::NearestSearch(const Safeguard& guard, Lookahead& lookahead, BackupSearch& search)
    : guard_(guard),
      lookahead_(lookahead),
      search_(search),
      held_(lookahead.NewMark()),
      wanted_(guard.world().rest_control()),
      way_(wanted_),
      controls_(lookahead.lanes(), wanted_.size()) {
  candidates_.reserve(std::max(symbolic::kMaxLanes, kShares * (kMostSingles + 1)));
}

void NearestSearch::Add(int only, double share) {
  const Vector& half_ranges = guard_.world().family().half_ranges;
  const double whole = only < 0 ? way_.cwiseQuotient(half_ranges).norm() : std::abs(way_[only] / half_ranges[only]);
  if (whole > 0) candidates_.push_back({only, share, share * whole});
}

void NearestSearch::Write(const Candidate& candidate, std::span<double> control) const {
  for (int j = 0; j < wanted_.size(); ++j) {
    control[j] = wanted_[j] + (candidate.only < 0 || candidate.only == j ? candidate.share * way_[j] : 0);
  }
}

const NearestSearch::Candidate* NearestSearch::Try(const Lookahead::Mark& mark, const Backup& backup,
                                                   const BackupSearch::Bar& bar) {
  const int total = static_cast<int>(candidates_.size());
  for (int first = 0; first < total; first += lookahead_.lanes()) {
    const int count = std::min(lookahead_.lanes(), total - first);
    for (int lane = 0; lane < count; ++lane) Write(candidates_[first + lane], RowOf(controls_, lane));
    lookahead_.Copy(mark, held_);
    lookahead_.Hold({controls_.data(), static_cast<size_t>(count * controls_.cols())}, guard_.hold, held_);
    if (const int lane = search_.FirstPassing(held_, count, backup, bar); lane >= 0) return &candidates_[first + lane];
  }
  return nullptr;
}

bool NearestSearch::Find(const Lookahead::Mark& mark, const Backup& backup, const BackupSearch::Bar& bar,
                         const Vector& wanted, Vector& control) {
  wanted_ = wanted;
  way_ = control - wanted;
  const int singles = way_.size() > 1 && way_.size() <= kMostSingles ? static_cast<int>(way_.size()) : 0;
  candidates_.clear();
  for (int only = -1; only < singles; ++only) {
    for (int k = 1; k <= (only < 0 ? kShares - 1 : kShares); ++k) Add(only, 1.0 * k / kShares);
  }
  std::ranges::sort(candidates_, {}, &Candidate::distance);
  const Candidate* coarse = Try(mark, backup, bar);
  bool found = coarse != nullptr;
  Candidate best = found ? *coarse : Candidate{};

  candidates_.clear();
  for (int k = symbolic::kMaxLanes; k > 0; --k)
    Add(best.only, best.share - (k / (kShares * (symbolic::kMaxLanes + 1.0))));
  if (!candidates_.empty() && candidates_.back().distance - candidates_.front().distance > kFineEnough) {
    if (const Candidate* fine = Try(mark, backup, bar)) {
      best = *fine;
      found = true;
    }
  }
  if (found) Write(best, SpanOf(control));
  return found;
}

}  // namespace understudy::assist

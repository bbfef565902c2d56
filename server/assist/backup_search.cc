#include "assist/backup_search.h"

#include <algorithm>
#include <array>

namespace understudy::assist {
namespace {

struct Shape {
  double strength;
  double duration;  // In time scales.
};

// Durations take the place of distances: a backup never solves for where it will stop, the roll-out finds out.
constexpr std::array<Shape, 6> kShapes = {{{1, 1}, {1, 2}, {1, 0.5}, {1, 4}, {0.125, 2}, {1, 8}}};

// The remembered backup, a plain stop, then the escapes.
constexpr int kFirstEscape = 2;

// When nothing is certified, what matters is the escape that the plant can really make.
constexpr double kDesperateAuthority = 0.9;

}  // namespace

BackupSearch::BackupSearch(const Safeguard& guard, Lookahead& lookahead)
    : guard_(guard),
      lookahead_(lookahead),
      backups_(symbolic::kMaxLanes, {Vector::Zero(guard.world().rest_control().size())}),
      best_(backups_[0]) {
  for (const Backup& backup : backups_) pointers_.push_back(&backup);
}

int BackupSearch::Count() const { return static_cast<int>(guard_.cells[0].pushes.rows() * kShapes.size()); }

void BackupSearch::Make(int index, size_t cell, Backup& backup) const {
  const Matrix& pushes = guard_.cells[cell].pushes;
  const Shape& shape = kShapes[index / pushes.rows()];
  backup.push = shape.strength * pushes.row(index % pushes.rows());
  backup.duration = shape.duration * guard_.time_scale;
}

bool BackupSearch::Find(const Lookahead::Mark& mark, Effort effort, Backup& backup) {
  const size_t cell = lookahead_.CellAt(mark);
  const int lanes = lookahead_.lanes();
  const int count = Count();
  const bool hopeless = mark.at(Run::kOpen, 0) == 0;
  for (const bool desperate : {false, true}) {
    if (desperate ? effort != Effort::kDesperate : hopeless) continue;
    const int candidates = effort == Effort::kGlance ? symbolic::kMaxLanes : kFirstEscape + count;
    const int offset = effort == Effort::kGlance ? turn_ : 0;
    double least = model::kUnlimited;
    least_ = -model::kUnlimited;
    best_ = backup;
    for (int first = 0; first < candidates; first += lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        const int index = first + lane - kFirstEscape;
        if (index >= 0 && count > 0) {
          Make((offset + index) % count, cell, backups_[lane]);
        } else {
          backups_[lane] = backup;
          if (index != -kFirstEscape) backups_[lane].duration = 0;
        }
      }
      const int lane = desperate ? LeastShortfall(mark, least) : FirstCertified(mark);
      if (lane >= 0) best_ = backups_[lane];
      if (lane >= 0 && !desperate) {
        backup = best_;
        return true;
      }
    }
    if (desperate) backup = best_;
  }
  if (effort == Effort::kGlance && count > 0) turn_ = (turn_ + symbolic::kMaxLanes - kFirstEscape) % count;
  return false;
}

int BackupSearch::FirstCertified(const Lookahead::Mark& mark) {
  lookahead_.Begin(mark, pointers_);
  for (int k = 0; k < guard_.most_steps && lookahead_.Any(Run::kOpen); ++k) {
    lookahead_.Step(Run::kOpen);
    if (!lookahead_.Any(Run::kCertified)) continue;
    int lane = 0;
    while (lookahead_.Result(Run::kCertified, lane) == 0) ++lane;
    least_ = lookahead_.Result(Run::kLeast, lane);
    return lane;
  }
  return -1;
}

int BackupSearch::FirstPassing(const Lookahead::Mark& mark, int count, const Backup& backup, const Bar& bar) {
  std::array<const Backup*, symbolic::kMaxLanes> same{};
  same.fill(&backup);
  lookahead_.Begin(mark, std::span(same).first(count), bar.authority);
  int passed = -1;
  for (int k = 0; k < guard_.most_steps && lookahead_.Any(Run::kMoving); ++k) {
    lookahead_.Step();
    for (int lane = 0; lane < count; ++lane) {
      const double least = lookahead_.Result(Run::kLeast, lane);
      if (!(least >= bar.anyhow || (least >= bar.certified && lookahead_.Result(Run::kSlack, lane) > bar.slack))) {
        if (lookahead_.Result(Run::kMoving, lane) != 0) lookahead_.Abandon(lane);
      } else if (lookahead_.Result(Run::kMoving, lane) == 0) {
        passed = lane;
        while (count > lane) lookahead_.Abandon(--count);
      }
    }
  }
  return passed;
}

bool BackupSearch::Try(const Lookahead::Mark& mark, const Backup& backup) {
  lookahead_.Begin(mark, std::array{&backup});
  int steps = 0;
  for (; steps < guard_.most_steps && lookahead_.Any(Run::kMoving); ++steps) lookahead_.Step();
  least_ = lookahead_.Result(Run::kLeast, 0);
  rest_time_ = lookahead_.Any(Run::kMoving) ? model::kUnlimited : steps * guard_.step;
  return lookahead_.Any(Run::kCertified);
}

int BackupSearch::LeastShortfall(const Lookahead::Mark& mark, double& least) {
  lookahead_.Begin(mark, pointers_, kDesperateAuthority);
  int best = -1;
  bool any_hope = true;
  for (int k = 1; any_hope; ++k) {
    lookahead_.Step();
    any_hope = false;
    for (int lane = 0; lane < lookahead_.lanes(); ++lane) {
      const bool moving = lookahead_.Result(Run::kMoving, lane) != 0;
      // Never coming to rest counts as much as a slight shortfall.
      const double shortfall =
          lookahead_.Result(Run::kShortfall, lane) +
          (moving && k >= guard_.most_steps ? 1e-2 * guard_.time_scale * guard_.margin * guard_.margin : 0);
      if (!(shortfall < least)) {
        if (moving) lookahead_.Abandon(lane);
      } else if (moving && k < guard_.most_steps) {
        any_hope = true;
      } else {
        least = shortfall;
        least_ = lookahead_.Result(Run::kLeast, lane);
        best = lane;
      }
    }
  }
  return best;
}

}  // namespace understudy::assist

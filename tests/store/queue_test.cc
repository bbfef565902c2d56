#include <atomic>
#include <thread>

#include "store/chunks.h"
#include "store/jobs.h"
#include "store/parts.h"
#include "store/support.h"

namespace understudy::store {
namespace {

class QueueTest : public StoreTest {
 protected:
  int64_t Add(const std::string& owner, int parts = 1, int priority = 0) {
    NewJob job{.parts = std::vector<NewPart>(parts)};
    job.job.set_owner(owner);
    job.job.set_priority(priority);
    return Write(*database, [&](Connection& sql) { return InsertJob(sql, job); });
  }

  // Of job 0 if there is none.
  Claim Take(Wanted wanted = Wanted::kAny) {
    return Write(*database,
                 [&](Connection& sql) { return ClaimPart(sql, "", 1, wanted).value_or(Assignment()).claim; });
  }

  // As if it had run for so long.
  bool Finish(const Claim& claim, int hours = 0) {
    return Write(*database, [&](Connection& sql) {
      sql.Execute("UPDATE parts SET claimed = claimed - ? WHERE job = ? AND part = ?",
                  {hours * int64_t{3'600'000'000}, claim.job, claim.part});
      return FinishPart(sql, claim, {});
    });
  }

  // The jobs that one worker takes, when the parts of `slow` take 5 hours and all others 2.
  std::vector<int64_t> Work(int parts, int64_t slow) {
    std::vector<int64_t> jobs;
    for (int i = 0; i < parts; ++i) {
      const Claim claim = Take();
      Finish(claim, claim.job == slow ? 5 : 2);
      jobs.push_back(claim.job);
    }
    return jobs;
  }

  const std::unique_ptr<Database> database = Open();
};

TEST_F(QueueTest, WorkersGoToWhoeverHasFewestWhateverThePriority) {
  const int64_t sweep = Add("ann", 10, 100);
  EXPECT_EQ(Take().job, sweep);
  EXPECT_EQ(Take().job, sweep);
  EXPECT_EQ(Take(Wanted::kShutOut).job, 0);
  const int64_t low = Add("bob", 1, -5);
  const int64_t high = Add("bob");
  const int64_t urgent = Add("ann", 1, kUrgent);
  EXPECT_EQ(Take().job, urgent);
  EXPECT_EQ(Take(Wanted::kUrgent).job, 0);
  EXPECT_EQ(Take(Wanted::kShutOut).job, high);
  EXPECT_EQ(Take(Wanted::kShutOut).job, 0);
  EXPECT_EQ(Take().job, low);
}

TEST_F(QueueTest, OneWorkerIsSharedByTimeAndIdlenessEarnsNothing) {
  const int64_t ann = Add("ann", 20);
  Work(5, ann);
  const Claim running = Take();
  const int64_t bob = Add("bob", 20);
  Finish(running, 5);
  // From then on Ann has had 5 hours and Bob none: 5:2, 5:4, 5:6, 10:6, 10:8.
  EXPECT_EQ(Work(5, ann), (std::vector{bob, bob, bob, ann, bob}));
}

TEST_F(QueueTest, AClaimThatWasRevokedWritesNothing) {
  const int64_t job = Add("ann");
  const Claim paused = Take();
  const auto add = [&](const Claim& claim, const char* chunk) {
    return Write(*database, [&](Connection& sql) {
      AddResultChunk(sql, claim, 0, chunk);
      return GetChunk(sql, {.job = job, .role = ChunkRole::kResult}).value_or("");
    });
  };
  EXPECT_EQ(add(paused, "early"), "early");
  EXPECT_FALSE(Write(*database, [&](Connection& sql) {
    ReleasePart(sql, LapsedClaims(sql, 2).at(0), false);
    return RenewLease(sql, paused, 3);
  }));
  const Claim fresh = Take();
  EXPECT_EQ(add(paused, "late"), "");
  EXPECT_FALSE(Finish(paused));
  EXPECT_EQ(add(fresh, "right"), "right");
  EXPECT_EQ(add(fresh, "right"), "right");
  EXPECT_TRUE(Finish(fresh));
  EXPECT_FALSE(Finish(fresh));
  EXPECT_EQ(add(paused, "late"), "right");
  EXPECT_EQ(Number(*database, "SELECT parts_done FROM jobs"), 1);
}

TEST_F(QueueTest, WorkersAtOnceClaimEachPartOnceAndFinishEachJobOnce) {
  for (int i = 0; i < 10; ++i) Add(i % 2 == 0 ? "ann" : "bob", 10);
  std::atomic<int> claims = 0;
  std::atomic<int> succeeded = 0;
  const auto work = [&] {
    const auto claim = [](Connection& sql) -> absl::StatusOr<std::optional<Assignment>> {
      return ClaimPart(sql, "", 1);
    };
    while (const std::optional<Assignment> next = database->WriteRows(claim).value()) {
      ++claims;
      const auto finish = [&](Connection& sql) -> absl::StatusOr<bool> { return FinishPart(sql, next->claim, {}); };
      if (database->WriteRows(finish).value()) ++succeeded;
    }
  };
  {
    const std::array threads = {std::jthread(work), std::jthread(work), std::jthread(work), std::jthread(work)};
  }
  EXPECT_EQ(claims, 100);
  EXPECT_EQ(succeeded, 10);
  EXPECT_EQ(Number(*database, "SELECT COUNT(*) FROM jobs WHERE parts_done = 10 AND attempts = 1 AND ended > 0"), 10);
}

}  // namespace
}  // namespace understudy::store

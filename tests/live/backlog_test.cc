// Writes that wait for the database.
#include "live/backlog.h"

#include <gtest/gtest.h>

#include <atomic>
#include <string>

#include "store/connection.h"

namespace understudy::live {
namespace {

class BacklogTest : public ::testing::Test {
 protected:
  absl::Status Write(char letter, size_t bytes) {
    return backlog_.Run(bytes, [this, letter] {
      if (away_) return store::Away("it is a test");
      if (letter == '!') return absl::AbortedError("refused");
      stored_ += letter;
      return absl::OkStatus();
    });
  }

  std::atomic<bool> away_ = true;
  std::string stored_;
  Backlog backlog_{10};
};

TEST_F(BacklogTest, KeepsWhatFitsAndStoresItBeforeAnyLaterWrite) {
  EXPECT_TRUE(IsWaiting(Write('a', 6)));
  EXPECT_TRUE(store::IsAway(Write('b', 5)));
  EXPECT_TRUE(IsWaiting(Write('c', 4)));
  away_ = false;
  EXPECT_TRUE(Write('d', 100).ok());
  EXPECT_EQ(stored_, "acd");
  away_ = true;
  EXPECT_TRUE(IsWaiting(Write('e', 10))) << "the room is free again";
}

TEST_F(BacklogTest, StoresByItselfAndIsNotHeldUpByARefusal) {
  EXPECT_TRUE(IsWaiting(Write('!', 1)));
  EXPECT_TRUE(IsWaiting(Write('a', 1)));
  away_ = false;
  backlog_.Drain(absl::Now() + absl::Minutes(1));
  EXPECT_EQ(stored_, "a");
}

}  // namespace
}  // namespace understudy::live

#include "jobs/machine.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

namespace understudy::jobs {
namespace {

namespace fs = std::filesystem;

class MachineTest : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  void Write(const std::string& file, const std::string& text) {
    fs::create_directories((root_ / file).parent_path());
    std::ofstream(root_ / file) << text;
  }

  const fs::path root_ = fs::path(::testing::TempDir()) / ("machine-" + std::to_string(getpid()));
  const int cores_ = UsableCores(root_);
  const int64_t memory_ = UsableMemory(root_);
};

TEST_F(MachineTest, AContainersQuotaIsRoundedDownToAtLeastOneCore) {
  Write("proc/self/cgroup", "0::/\n");
  for (const auto& [quota, cores] : std::map<std::string, int>{
           {"max", cores_}, {"20000", 1}, {"190000", 1}, {"200000", std::min(2, cores_)}, {"900000000", cores_}}) {
    Write("sys/fs/cgroup/cpu.max", quota + " 100000\n");
    EXPECT_EQ(UsableCores(root_), cores) << quota;
  }
}

TEST_F(MachineTest, TheLimitsOfAGroupAboveApply) {
  Write("proc/self/cgroup", "0::/lab.slice/understudy.service\n");
  Write("sys/fs/cgroup/lab.slice/understudy.service/memory.max", "max\n");
  EXPECT_EQ(UsableMemory(root_), memory_);
  Write("sys/fs/cgroup/lab.slice/memory.max", "1048576\n");
  Write("sys/fs/cgroup/lab.slice/cpu.max", "100000 100000\n");
  EXPECT_EQ(UsableMemory(root_), 1048576);
  EXPECT_EQ(UsableCores(root_), 1);
}

TEST_F(MachineTest, TheOlderHierarchyIsReadToo) {
  Write("proc/self/cgroup", "4:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n");
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(UsableCores(root_), cores_);
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2097152\n");
  EXPECT_EQ(UsableCores(root_), 1);
  EXPECT_EQ(UsableMemory(root_), 2097152);
}

}  // namespace
}  // namespace understudy::jobs

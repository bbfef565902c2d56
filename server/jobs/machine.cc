#include "jobs/machine.h"

#include <absl/strings/str_split.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace understudy::jobs {
namespace {

namespace fs = std::filesystem;

// The folders of this process's control groups and of all above them, in either version of the hierarchy.
std::vector<fs::path> ControlGroups(const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream list(root / "proc/self/cgroup");
  for (std::string line; std::getline(list, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    folders.push_back(root / "sys/fs/cgroup" / fields[1]);
    for (const fs::path& step : fs::path(fields[2]).relative_path()) folders.push_back(folders.back() / step);
  }
  return folders;
}

// Not above zero if the file is missing or sets no limit.
int64_t NumberIn(const fs::path& file, int index = 0) {
  std::ifstream stream(file);
  int64_t number = 0;
  for (int i = 0; i <= index; ++i) stream >> number;
  return number;
}

}  // namespace

int UsableCores(const fs::path& root) {
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  for (const fs::path& group : ControlGroups(root)) {
    const int64_t quota = std::max(NumberIn(group / "cpu.max"), NumberIn(group / "cpu.cfs_quota_us"));
    const int64_t period = std::max(NumberIn(group / "cpu.max", 1), NumberIn(group / "cpu.cfs_period_us"));
    if (quota > 0 && period > 0) cores = std::clamp<int64_t>(quota / period, 1, cores);
  }
  return static_cast<int>(cores);
}

int64_t UsableMemory(const fs::path& root) {
  int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path& group : ControlGroups(root)) {
    const int64_t limit = std::max(NumberIn(group / "memory.max"), NumberIn(group / "memory.limit_in_bytes"));
    if (limit > 0) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace understudy::jobs

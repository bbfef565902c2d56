#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <algorithm>
#include <list>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::jobs {

// The last few successful results of a pure function of some texts. Any thread may use it.
template <class Value>
class Memo {
 public:
  absl::StatusOr<Value> Get(std::initializer_list<std::string_view> key, const auto& compute) {
    {
      const absl::MutexLock lock(&mutex_);
      const auto found =
          std::ranges::find_if(entries_, [&](const Entry& entry) { return std::ranges::equal(entry.key, key); });
      if (found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
        return found->value;
      }
    }
    absl::StatusOr<Value> value = compute();
    if (!value.ok()) return value;
    const absl::MutexLock lock(&mutex_);
    entries_.push_front({.key = {key.begin(), key.end()}, .value = *value});
    if (entries_.size() > kEntries) entries_.pop_back();
    return value;
  }

 private:
  static constexpr size_t kEntries = 4;
  struct Entry {
    std::vector<std::string> key;
    Value value;
  };

  absl::Mutex mutex_;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // The most recently used first.
};

}  // namespace understudy::jobs

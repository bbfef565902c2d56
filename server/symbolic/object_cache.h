// Object code on disk. A folder that is missing, full or damaged only costs a compilation.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace understudy::symbolic {

class ObjectCache {
 public:
  // With an empty folder, it keeps nothing.
  ObjectCache(std::filesystem::path folder, uint64_t max_bytes) : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  std::optional<std::string> Find(const std::string& key) const;
  // Then removes the least recently used objects beyond the bound.
  void Keep(const std::string& key, const std::string& object) const;

 private:
  std::filesystem::path PathOf(const std::string& key) const;

  std::filesystem::path folder_;
  uint64_t max_bytes_;
};

}  // namespace understudy::symbolic

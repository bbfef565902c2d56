#include "symbolic/object_cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <fstream>

namespace understudy::symbolic {
namespace {

constexpr size_t kDigestLength = 2 * size_t{LLVM_BLAKE3_OUT_LEN};

std::string Digest(llvm::StringRef bytes) {
  return llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(bytes)), /*LowerCase=*/true);
}

}  // namespace

// LLVM prunes only files with this prefix.
std::filesystem::path ObjectCache::PathOf(const std::string& key) const {
  return folder_ / ("llvmcache-" + Digest(key));
}

// A file is the object's digest and then the object, so one that was cut short, or is still being written, is a miss.
std::optional<std::string> ObjectCache::Find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const auto file = llvm::MemoryBuffer::getFile(PathOf(key).string(), false, false, /*IsVolatile=*/true);
  if (!file) return std::nullopt;
  const llvm::StringRef object = (*file)->getBuffer().substr(kDigestLength);
  if ((*file)->getBuffer().take_front(kDigestLength) != Digest(object)) return std::nullopt;
  return object.str();
}

void ObjectCache::Keep(const std::string& key, const std::string& object) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  std::ofstream(PathOf(key), std::ios::binary) << Digest(object) << object;
  llvm::CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = max_bytes_;
  llvm::pruneCache(folder_.string(), policy);
}

}  // namespace understudy::symbolic

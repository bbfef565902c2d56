#include "support/files.h"

#include <filesystem>
#include <fstream>
#include <iterator>

namespace understudy::testing {

Source RepositoryFile(const std::string& path) {
  std::ifstream file(std::filesystem::path(UNDERSTUDY_SOURCE_DIR) / path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path);
  return {std::filesystem::path(path).filename(), {std::istreambuf_iterator<char>(file), {}}};
}

}  // namespace understudy::testing

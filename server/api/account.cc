#include "api/account.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace understudy::api {
namespace {

namespace fs = std::filesystem;

absl::Status MakeSecret(const fs::path& file, const std::string& content) {
  if (absl::Status status = MakePrivateFolder(file.parent_path()); !status.ok()) return status;
  std::string draft = file.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot write " + file.string());
  const absl::Cleanup remove_draft = [&] {
    close(descriptor);
    unlink(draft.c_str());
  };
  if (write(descriptor, content.data(), content.size()) != std::ssize(content) || fsync(descriptor) != 0 ||
      (link(draft.c_str(), file.c_str()) != 0 && errno != EEXIST)) {
    return absl::ErrnoToStatus(errno, "cannot write " + file.string());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<fs::path> AccountFolder(const char* variable, const fs::path& fallback) {
  if (const char* base = std::getenv(variable); base != nullptr && *base != '\0') return fs::path(base) / "understudy";
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') return home / fallback / "understudy";
  return absl::FailedPreconditionError(fmt::format("neither HOME nor {} is set", variable));
}

absl::Status MakePrivateFolder(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot make the folder " + folder.string());
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadFile(const fs::path& file) {
  const std::ifstream stream(file);
  if (!stream) return absl::ErrnoToStatus(errno, "cannot read " + file.string());
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

absl::StatusOr<std::string> ReadOrMakeSecret(const fs::path& file, const std::string& content) {
  std::error_code error;
  if (!fs::exists(file, error)) {
    if (absl::Status status = MakeSecret(file, content); !status.ok()) return status;
  }
  absl::StatusOr<std::string> text = ReadFile(file);
  if (!text.ok()) return text;
  if ((fs::status(file, error).permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none) {
    return absl::FailedPreconditionError(
        fmt::format("{} is open to other accounts: delete it, and the server will make a new one", file.string()));
  }
  return text;
}

}  // namespace understudy::api

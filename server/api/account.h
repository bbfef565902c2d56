// The files of the account that runs the server.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>

namespace understudy::api {

// The folder "understudy" in the one that the XDG `variable` names, or else in `fallback` below the home folder.
absl::StatusOr<std::filesystem::path> AccountFolder(const char* variable, const std::filesystem::path& fallback);

// Makes a folder if it is missing, for its owner alone.
absl::Status MakePrivateFolder(const std::filesystem::path& folder);

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& file);

// The content of a file that only its owner can read. If it is missing it is made with `content`, whole and once,
// however many processes try.
absl::StatusOr<std::string> ReadOrMakeSecret(const std::filesystem::path& file, const std::string& content);

}  // namespace understudy::api

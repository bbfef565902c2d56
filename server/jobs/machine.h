// What this process may use of the machine, within the limits of its container or systemd unit.
#pragma once

#include <cstdint>
#include <filesystem>

namespace understudy::jobs {

// Tests give `root` a folder with a proc/ and a sys/ of their own.

// A CPU quota is rounded down, since a container that exceeds it is paused whole, robots' streams included. At least 1.
int UsableCores(const std::filesystem::path& root = "/");

// In bytes.
int64_t UsableMemory(const std::filesystem::path& root = "/");

}  // namespace understudy::jobs

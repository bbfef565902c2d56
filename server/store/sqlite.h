#pragma once

#include <filesystem>
#include <memory>

#include "store/connection.h"

namespace understudy::store {

// Makes the file if it is missing, and otherwise leaves it as it is. Throws StorageError.
std::unique_ptr<Connection> ConnectToSqlite(const std::filesystem::path& file);

// Lets readers and a writer work at once. The file keeps this setting.
void UseWriteAheadLog(Connection& sqlite);

// The bytes that the log's file keeps once it has grown, since writing over them is faster than adding to a file.
inline constexpr int64_t kLongestLog = 128 << 20;

// Copies as much of the log into the file as readers allow, and returns the log's length in bytes.
int64_t CopyLog(Connection& sqlite);
// Whether this connection's commits do so by themselves every few megabytes, as they do at first.
void CopyLogOnCommit(Connection& sqlite, bool on);

}  // namespace understudy::store

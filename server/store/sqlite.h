#pragma once

#include <filesystem>
#include <memory>

#include "store/connection.h"

namespace understudy::store {

// Makes the file if it is missing, and otherwise leaves it as it is. Throws StorageError.
std::unique_ptr<Connection> ConnectToSqlite(const std::filesystem::path& file);

// Lets readers and a writer work at once. The file keeps this setting.
void UseWriteAheadLog(Connection& sqlite);

}  // namespace understudy::store

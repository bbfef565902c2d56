// Copies rows between two databases of one schema, at least one of them SQLite, whatever their tables are.
// For use within a transaction on each.
#pragma once

#include <string>

#include "store/connection.h"

namespace understudy::store {

// Adds the table's rows, but for those whose key is taken.
void MergeTable(Connection& from, Connection& to, const std::string& table);

// Makes `to` hold what `from` does. No id that either has given out will be given out again.
void CopyAllTables(Connection& from, Connection& to);

}  // namespace understudy::store

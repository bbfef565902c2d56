// Someone who reads plants, scenes and policies in order to make something of them.
#pragma once

#include <string>
#include <vector>

#include "store/database.h"

namespace understudy::store {

struct Reader {
  Database& database;
  std::string name;  // Of their token.
  // The items that they have read, whose restrictions pass to what they make. See restrictions.h.
  std::vector<std::string> sources;
};

}  // namespace understudy::store

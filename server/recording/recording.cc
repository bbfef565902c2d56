#include "recording/recording.h"

#include <algorithm>

namespace understudy::recording {

const Column* Recording::Find(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

}  // namespace understudy::recording

#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace understudy {

// Where the thing of that name is, or -1.
template <class Named>
int IndexOf(const std::vector<Named>& things, const std::string& name) {
  const auto found = std::ranges::find(things, name, &Named::name);
  return found == things.end() ? -1 : static_cast<int>(found - things.begin());
}

}  // namespace understudy

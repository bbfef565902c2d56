#include "cli/revisions.h"

#include <unistd.h>

#include "cli/json.h"

namespace understudy::cli {

std::string Brief(const std::string& description) {
  constexpr size_t kBytes = 70;
  if (description.size() <= kBytes) return description;
  return description.substr(0, std::min(description.rfind(' ', kBytes), kBytes)) + " ...";
}

void PrintSource(const v1::Source& file) {
  const std::string text = isatty(STDOUT_FILENO) == 0 ? file.content() : Printable(file.content());
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void PrintDeleted(const Session& session, const std::string& name) {
  session.json() ? JsonObject().Add("deleted", name).Print() : Print(fmt::format("Deleted {}.", name));
}

}  // namespace understudy::cli

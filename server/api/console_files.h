// The console, as clients/web builds it into the server.
#pragma once

#include <span>
#include <string_view>

namespace understudy::api {

struct ConsoleFile {
  std::string_view path;  // Such as "/index.html".
  std::string_view content_type;
  std::string_view content;
};

std::span<const ConsoleFile> ConsoleFiles();

}  // namespace understudy::api

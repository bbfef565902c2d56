#pragma once

#include <string>

#include "api/http_message.h"

namespace understudy::api {

// One of the console's files. Any path outside /assets/ is that of a view, and gives the page itself.
HttpResponse ServeConsole(const std::string& path);

}  // namespace understudy::api

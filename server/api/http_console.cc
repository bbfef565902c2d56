#include "api/http_console.h"

#include <algorithm>

#include "api/console_files.h"

namespace understudy::api {
namespace {

// Nothing from elsewhere, nothing inline, no text turned into markup, and no framing.
constexpr char kPolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

}  // namespace

HttpResponse ServeConsole(const std::string& path) {
  const auto files = ConsoleFiles();
  if (files.empty()) return {.status = 404, .body = "this server was built with UNDERSTUDY_CONSOLE off\n"};
  const bool asset = path.starts_with("/assets/");
  const auto file = std::ranges::find(files, asset ? std::string_view(path) : "/index.html", &ConsoleFile::path);
  if (file == files.end()) return {.status = 404, .body = "no such file\n"};
  // An asset's name holds a hash of its content.
  return {.body = std::string(file->content),
          .content_type = std::string(file->content_type),
          .headers = {{"Cache-Control", asset ? "max-age=31536000, immutable" : "no-cache"},
                      {"Content-Security-Policy", kPolicy},
                      {"Cross-Origin-Opener-Policy", "same-origin"},
                      {"Referrer-Policy", "same-origin"}}};
}

}  // namespace understudy::api

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <filesystem>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/terminal.h"
#include "understudy/v1/sessions.grpc.pb.h"

namespace understudy::cli {
namespace {

bool IsPlainWebAddress(const std::string& url) {
  return (url.starts_with("http://") || url.starts_with("https://")) && std::ranges::all_of(url, [](unsigned char c) {
           return std::isalnum(c) != 0 || std::string_view(":/#=.-_[]").find(static_cast<char>(c)) != std::string::npos;
         });
}

// Through a private page that leads on to the link, since other accounts can read a program's arguments.
bool OpenInBrowser(const std::string& url) {
  const bool desktop = std::getenv("DISPLAY") != nullptr || std::getenv("WAYLAND_DISPLAY") != nullptr;
  if (!desktop || !IsPlainWebAddress(url)) return false;
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "understudy-XXXXXX.html";
  const int file = no_folder ? -1 : mkstemps(path.data(), /*suffixlen=*/5);
  if (file < 0) return false;
  const std::string page = fmt::format("<!doctype html><meta http-equiv=\"refresh\" content=\"0;url={}\">\n", url);
  const bool written = write(file, page.data(), page.size()) == std::ssize(page);
  close(file);

  // A browser that this starts outlives it, and must not keep its output open.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {0, 1, 2}) posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  std::string program = "xdg-open";
  const std::array<char*, 3> arguments = {program.data(), path.data(), nullptr};
  const bool opened =
      written && posix_spawnp(nullptr, program.c_str(), &actions, &attributes, arguments.data(), environ) == 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (!opened) unlink(path.c_str());
  return opened;
}

bool RunConsole(Session& session, bool only_print) {
  const v1::SignInLink link = session.Call(&v1::Sessions::Stub::CreateSignInLink, google::protobuf::Empty());
  if (session.json()) {
    JsonObject().Add("succeeded", true).Add("url", link.url()).Add("minutes", link.minutes()).Print();
    return true;
  }
  Print(link.url());
  const bool opened = !only_print && OpenInBrowser(link.url());
  Tell(fmt::format("{} It signs you in once, within {} minutes.",
                   opened ? "Opening this link in your browser." : "Open this link in a browser.", link.minutes()));
  return true;
}

}  // namespace

void AddConsoleCommand(Command& program) {
  Command command = program.Add("console", "Print and open a link that signs you in to the browser console");
  auto& only_print = command.Make<bool>();
  command.Flag("--no-open", only_print, "Only print the link");
  command.Does([&](Session& session) { return RunConsole(session, only_print); });
}

}  // namespace understudy::cli

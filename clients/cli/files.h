// The files that a command reads and writes.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cli/interrupt.h"
#include "understudy/v1/scenes.pb.h"

namespace understudy::cli {

// A file or a pipe, read piece by piece.
class InputFile {
 public:
  explicit InputFile(std::string path);

  // Replaces `piece` by at most `size` more bytes. False at the end.
  bool Read(size_t size, std::string& piece);

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

v1::Source ReadSource(const std::string& path);

// NAME or NAME@REVISION.
v1::PlantChoice NamedPlant(const std::string& argument);
// A file, if the argument is one or looks like one, and otherwise a name on the server.
v1::PlantChoice ChoosePlant(const std::string& argument);
// The same for a scene. `plant` is empty for the one that the scene names.
v1::SceneChoice ChooseScene(const std::string& argument, const std::string& plant);

// A file that appears whole or not at all. Making one checks that it can be written, and that the command does not
// already read or write it. A pipe or a device is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { Discard(); }

  const std::string& path() const { return path_; }
  void Write(std::string_view bytes);
  void Commit();

 private:
  void Open();
  void Discard();
  void Check(bool succeeded) const;

  std::string path_;
  std::filesystem::path target_;     // With links followed.
  std::filesystem::path temporary_;  // Beside the target; empty if that is written directly.
  std::FILE* file_ = nullptr;
  std::optional<OnInterrupt> on_interrupt_;
};

}  // namespace understudy::cli

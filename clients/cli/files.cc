#include "cli/files.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <random>
#include <set>
#include <utility>

#include "cli/failure.h"
#include "cli/terminal.h"

namespace understudy::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestSource = 16 << 20;  // The server's limit. It also ends the reading of an endless device.

fs::path Resolved(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

// Notes that the command reads or writes the file. False if it already did.
bool Claim(const std::string& path) {
  static std::set<fs::path> claimed;
  return claimed.insert(Resolved(path)).second;
}

Failure FileFailure(std::string_view verb, const std::string& path, std::string_view cause) {
  return {fmt::format("cannot {} {}: {}", verb, path, cause), "FILE_ERROR", {{"file", path}}};
}

}  // namespace

InputFile::InputFile(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb"), std::fclose) {
  if (file_ == nullptr) throw FileFailure("read", path_, std::strerror(errno));
  Claim(path_);
}

bool InputFile::Read(size_t size, std::string& piece) {
  piece.resize(size);
  piece.resize(std::fread(piece.data(), 1, size, file_.get()));
  if (std::ferror(file_.get()) != 0) throw FileFailure("read", path_, std::strerror(errno));
  return !piece.empty();
}

v1::Source ReadSource(const std::string& path) {
  InputFile file(path);
  v1::Source source;
  source.set_name(ValidUtf8(path));
  for (std::string piece; file.Read(1 << 16, piece);) {
    source.mutable_content()->append(piece);
    if (source.content().size() > kLargestSource) {
      throw FileFailure("read", path, fmt::format("it is larger than the limit of {} MiB", kLargestSource >> 20));
    }
  }
  return source;
}

v1::PlantChoice NamedPlant(const std::string& argument) {
  v1::PlantChoice choice;
  const size_t at = argument.rfind('@');
  int revision = 0;
  const bool numbered = at != std::string::npos && absl::SimpleAtoi(argument.substr(at + 1), &revision);
  if (numbered && revision < 1) throw Failure{fmt::format("{}: revisions count from 1", argument)};
  choice.set_name(ValidUtf8(numbered ? argument.substr(0, at) : argument));
  choice.set_revision(numbered ? revision : 0);
  return choice;
}

v1::PlantChoice ChoosePlant(const std::string& argument) {
  const fs::path path = argument;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) && !path.has_parent_path() && path.extension() != ".yaml" &&
      path.extension() != ".yml") {
    return NamedPlant(argument);
  }
  v1::PlantChoice choice;
  *choice.mutable_file() = ReadSource(argument);
  return choice;
}

v1::SceneChoice ChooseScene(const std::string& argument, const std::string& plant) {
  const v1::PlantChoice chosen = ChoosePlant(argument);
  v1::SceneChoice choice;
  choice.set_name(chosen.name());
  choice.set_revision(chosen.revision());
  if (chosen.has_file()) *choice.mutable_file() = chosen.file();
  if (!plant.empty()) *choice.mutable_plant() = ChoosePlant(plant);
  return choice;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)), target_(Resolved(path_)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::is_directory(status) || !target_.has_filename()) throw FileFailure("write", path_, "it is a folder");
  if (fs::exists(status)) Check(access(path_.c_str(), W_OK) == 0);
  if (fs::is_other(status) || path_ == "/dev/stdout") return;
  if (!Claim(path_)) throw FileFailure("write", path_, "this command already reads or writes it");
  temporary_ = target_.parent_path() / fmt::format(".understudy-{:08x}.part", std::random_device()());
  on_interrupt_.emplace([this](int) { unlink(temporary_.c_str()); });
  Open();
  Discard();  // Until there is something to write, so that even a kill leaves nothing behind.
}

void OutputFile::Check(bool succeeded) const {
  if (!succeeded) throw FileFailure("write", path_, std::strerror(errno));
}

void OutputFile::Open() {
  if (file_ != nullptr) return;
  file_ = temporary_.empty() ? std::fopen(path_.c_str(), "ab") : std::fopen(temporary_.c_str(), "wbx");
  Check(file_ != nullptr);
  std::error_code error;
  const fs::file_status old = fs::status(target_, error);
  if (!error && !temporary_.empty()) fs::permissions(temporary_, old.permissions(), error);
}

void OutputFile::Discard() {
  if (file_ != nullptr) std::fclose(std::exchange(file_, nullptr));
  unlink(temporary_.c_str());
}

void OutputFile::Write(std::string_view bytes) {
  Open();
  Check(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void OutputFile::Commit() {
  Open();
  Check(std::fclose(std::exchange(file_, nullptr)) == 0);
  if (!temporary_.empty()) Check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
}

}  // namespace understudy::cli

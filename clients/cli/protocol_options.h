// A study's protocol and its scenes, as `studies create` and `studies dry-run` take them.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/files.h"
#include "understudy/v1/protocols.pb.h"

namespace understudy::cli {

struct ProtocolOptions {
  void AddTo(Command& command) {
    command.Argument("PROTOCOL", file, "A protocol file");
    command.Option("--scene", "SCENE,...", scenes,
                   "Scene files or NAME@REVISION, in place of the newest of their names");
  }

  v1::ProtocolChoice Read() const {
    v1::ProtocolChoice protocol;
    *protocol.mutable_file() = ReadSource(file);
    for (const std::string& scene : scenes) *protocol.add_scenes() = ChooseScene(scene, "");
    return protocol;
  }

  std::string file;
  std::vector<std::string> scenes;
};

}  // namespace understudy::cli

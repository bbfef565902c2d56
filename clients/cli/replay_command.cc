#include <fmt/format.h>

#include <optional>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/terminal.h"
#include "understudy/v1/flights.grpc.pb.h"

namespace understudy::cli {
namespace {

struct ReplayCommand {
  std::string recording;
  int trial = 0;
  std::string scene;
  std::string plant;
  std::string plot;
};

bool Replay(Session& session, const ReplayCommand& command) {
  if (command.scene.empty() && !command.plant.empty()) throw UsageFailure("--plant needs --scene");
  v1::ReplayRequest request;
  request.set_recording(ValidUtf8(command.recording));
  request.set_trial(command.trial);
  if (!command.scene.empty()) *request.mutable_scene() = ChooseScene(command.scene, command.plant);
  std::optional<OutputFile> plot;
  if (!command.plot.empty()) plot.emplace(command.plot);
  request.set_svg(plot.has_value());

  v1::ReplayPiece all;
  session.Stream(&v1::Flights::Stub::Replay, request, [&](const v1::ReplayPiece& piece) {
    if (plot) plot->Write(piece.svg());
    all.MergeFrom(piece);
  });
  if (plot) plot->Commit();

  const v1::ReplayPiece::Head& head = all.head();
  if (session.json()) {
    JsonObject().Add("frames", all.frames()).AddFields(head, "count_of").Print();
    return true;
  }
  Print(fmt::format("Trial {} (of 0 to {}) in {}: {} after {:.2f} s, with the pilot overruled on {:.1f}% of the ticks.",
                    command.trial, head.trials() - 1, head.scenery().scene(),
                    head.outcome().empty() ? "ended" : head.outcome(), head.seconds(), 100 * head.changed()));
  if (plot) Print(fmt::format("Wrote {}.", plot->path()));
  return true;
}

}  // namespace

void AddReplayCommand(Command& program) {
  Command replay = program.Add("replay", "Draw one episode of a recording: simulated, flown or a robot's");
  auto& command = replay.Make<ReplayCommand>();
  replay.Argument("RECORDING", command.recording, "A recording on the server");
  replay.Option("--trial", "N", command.trial, "Which of its episodes, from 0");
  replay.Option("--scene", "SCENE", command.scene, "For a recording that was imported, which does not hold its own");
  replay.Option("--plant", "PLANT", command.plant, "In place of that scene's");
  replay.Option("--plot", "SVG", command.plot, "Draw the path, the interventions, the clearance and the controls");
  replay.Does([&](Session& session) { return Replay(session, command); });
}

}  // namespace understudy::cli

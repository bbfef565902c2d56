#include "live/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "jobs/scenes.h"
#include "live/replay_figure.h"
#include "live/stages.h"
#include "report/svg.h"
#include "simulation/recorded_episode.h"
#include "store/recordings.h"
#include "wire/pieces.h"
#include "wire/recording.h"

namespace understudy::live {
namespace {

constexpr double kMostReplayedFrames = 30'000;

// As a recording of that trial alone, which is all that is kept in memory.
absl::StatusOr<recording::Recording> ReadTrial(store::Database& database, const v1::Recording& stored, int wanted) {
  if (wanted < 0 || wanted >= stored.summary().trials()) {
    return BadInput({.key = "trial"},
                    fmt::format("'{}' has the trials 0 to {}", stored.name(), stored.summary().trials() - 1));
  }
  recording::Recording read{.name = stored.name()};
  int trial = -1;
  const absl::Status status = store::StreamRecording(database, stored.id(), [&](v1::RecordingPiece piece) {
    if (piece.has_summary()) piece.mutable_summary()->clear_rows();
    v1::Matrix& rows = *piece.mutable_rows();
    int begin = trial == wanted ? 0 : rows.rows();
    int end = rows.rows();
    for (const int start : piece.trial_starts()) {
      if (++trial == wanted) begin = start;
      if (trial == wanted + 1) end = start;
    }
    piece.clear_trial_starts();
    if (read.trials.empty()) piece.add_trial_starts(0);
    rows.mutable_values()->ExtractSubrange(0, begin * rows.columns(), nullptr);
    rows.set_rows(end - begin);
    wire::AddPiece(piece, read);
    return trial <= wanted;
  });
  if (!status.ok() && trial <= wanted) return status;
  return read;
}

absl::StatusOr<model::Scene> SceneOf(store::Reader& reader, const v1::ReplayRequest& request,
                                     const recording::Recording& recording) {
  v1::SceneChoice choice = request.scene();
  if (request.has_scene()) {
    if (absl::Status status = jobs::Pin(reader, choice); !status.ok()) return status;
  } else if (recording.plant.empty()) {
    return BadInput({.key = "scene"}, fmt::format("'{}' was imported, so say which scene it is of", recording.name));
  } else {
    // A robot may run a plan without any scene.
    choice.mutable_file()->set_content(recording.scene.empty() ? "{name: no scene, rate: 100}" : recording.scene);
    choice.mutable_plant()->mutable_file()->set_content(recording.plant);
  }
  return jobs::ReadScene(choice);
}

// The rows that get a frame: the first, the last, and between them no more than can be shown.
std::vector<size_t> RowsShown(const std::vector<double>& times) {
  const double least = std::max(1 / kMostFramesASecond, (times.back() - times.front()) / kMostReplayedFrames);
  std::vector<size_t> rows = {0};
  for (size_t row = 1; row < times.size(); ++row) {
    if (times[row] - times[rows.back()] >= least || row + 1 == times.size()) rows.push_back(row);
  }
  return rows;
}

// `previous` is the row of the frame before.
v1::Frame FrameOf(simulation::RecordedEpisode& episode, const Painter& painter, size_t previous, size_t row) {
  v1::Frame frame;
  frame.set_tick(static_cast<int>(row));
  frame.set_last(row + 1 == episode.rows());
  frame.set_clearance(episode.Clearance(row));
  std::vector<double> control;
  if (row > 0) {
    control = episode.Control(row - 1);
    const std::vector<double> asked = episode.Asked(row - 1);
    frame.mutable_control()->Assign(control.begin(), control.end());
    frame.mutable_asked()->Assign(asked.begin(), asked.end());
    frame.set_reason(episode.Reason(row - 1));
  }
  for (; previous < row; ++previous) frame.set_intervened(frame.intervened() || episode.Intervened(previous));
  painter.Paint(episode.At(row), control, frame);
  return frame;
}

}  // namespace

absl::Status Replay(store::Reader& reader, Stages& stages, const v1::Recording& recording,
                    const v1::ReplayRequest& request, absl::FunctionRef<bool(const v1::ReplayPiece&)> send) {
  const absl::StatusOr<recording::Recording> trial = ReadTrial(reader.database, recording, request.trial());
  if (!trial.ok()) return trial.status();
  const absl::StatusOr<model::Scene> scene = SceneOf(reader, request, *trial);
  if (!scene.ok()) return scene.status();
  absl::StatusOr<simulation::RecordedEpisode> episode = simulation::RecordedEpisode::Of(*trial, *scene);
  if (!episode.ok()) return episode.status();
  const std::shared_ptr<Stage> stage = stages.Of(*scene);
  const std::vector<size_t> rows = RowsShown(trial->times);

  v1::ReplayPiece piece;
  v1::ReplayPiece::Head& head = *piece.mutable_head();
  *head.mutable_scenery() = stage->painter().scenery();
  head.set_trials(static_cast<int>(recording.summary().trials()));
  head.set_outcome(episode->outcome());
  head.set_frames(static_cast<int>(rows.size()));
  head.set_seconds(trial->times.back() - trial->times.front());
  head.set_changed(episode->InterventionShare());
  bool heard = send(piece);
  piece.Clear();

  if (request.svg()) {
    const std::string page = report::RenderSvg(DrawReplay(*episode, *scene, stage->painter().scenery()));
    for (size_t from = 0; from < page.size() && heard; from += wire::kPieceBytes) {
      piece.set_svg(page.substr(from, wire::kPieceBytes));
      heard = send(piece);
    }
    return absl::OkStatus();
  }
  for (size_t i = 0, bytes = 0; i < rows.size() && heard; ++i) {
    bytes +=
        (*piece.add_frames() = FrameOf(*episode, stage->painter(), rows[i > 0 ? i - 1 : 0], rows[i])).ByteSizeLong();
    if (bytes < wire::kPieceBytes && i + 1 < rows.size()) continue;
    heard = send(piece);
    piece.Clear();
    bytes = 0;
  }
  return absl::OkStatus();
}

}  // namespace understudy::live

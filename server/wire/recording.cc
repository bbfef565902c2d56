#include "wire/recording.h"

#include <algorithm>

#include "wire/pieces.h"

namespace understudy::wire {
namespace {

template <class To, class From>
To Copy(const From& from) {
  return To(from.begin(), from.end());
}

}  // namespace

recording::ImportOptions FromWire(const v1::ImportOptions& options) {
  using Names = std::vector<std::string>;
  using Texts = std::map<std::string, std::string>;
  using Numbers = std::map<std::string, double>;
  recording::ImportOptions read{.encoding = options.encoding(),
                                .time = options.time(),
                                .trial = options.trial(),
                                .rate = options.rate(),
                                .shifts = Copy<Numbers>(options.shift()),
                                .map = Copy<Texts>(options.map()),
                                .units = Copy<Texts>(options.unit()),
                                .scales = Copy<Numbers>(options.scale()),
                                .offsets = Copy<Numbers>(options.offset()),
                                .unwrap = Copy<Names>(options.unwrap()),
                                .keep = Copy<Names>(options.keep()),
                                .ignore = Copy<Names>(options.ignore()),
                                .fill_gaps = options.fill_gaps(),
                                .split_at_gaps = options.split_at_gaps(),
                                .lowpass = options.lowpass(),
                                .emg = Copy<Names>(options.emg()),
                                .normalize = Copy<Names>(options.normalize()),
                                .mvc = Copy<Numbers>(options.mvc()),
                                .trials = Copy<std::vector<int>>(options.trials()),
                                .cut = options.cut(),
                                .align = options.align(),
                                .resample = options.resample(),
                                .average_by = Copy<Numbers>(options.average_by())};
  if (options.has_filter_order()) read.filter_order = options.filter_order();
  if (options.has_emg_highpass()) read.emg_highpass = options.emg_highpass();
  if (options.has_emg_envelope()) read.emg_envelope = options.emg_envelope();
  if (options.has_window()) read.window = {options.window().start(), options.window().end()};
  return read;
}

v1::RecordingSummary ToWire(const recording::Summary& summary) {
  v1::RecordingSummary message;
  for (const recording::FileSummary& file : summary.files) {
    v1::RecordingSummary::File& entry = *message.add_files();
    entry.set_name(file.name);
    entry.set_format(file.format);
    entry.set_rows(static_cast<int64_t>(file.rows));
  }
  for (const recording::ColumnSummary& column : summary.columns) {
    v1::RecordingSummary::Column& entry = *message.add_columns();
    entry.set_name(column.name);
    entry.set_unit(column.unit);
    entry.set_source(column.source);
    entry.set_rate(column.rate);
    entry.mutable_steps()->Add(column.steps.begin(), column.steps.end());
    entry.set_min(column.min);
    entry.set_max(column.max);
    entry.set_derived(column.derived);
  }
  message.mutable_ignored()->Add(summary.ignored.begin(), summary.ignored.end());
  message.mutable_absent()->Add(summary.absent.begin(), summary.absent.end());
  message.mutable_notes()->Add(summary.notes.begin(), summary.notes.end());
  message.set_trials(static_cast<int64_t>(summary.trials));
  message.set_rows(static_cast<int64_t>(summary.rows));
  message.set_rate(summary.rate);
  message.set_shortest_seconds(summary.shortest);
  message.set_longest_seconds(summary.longest);
  return message;
}

recording::Summary FromWire(const v1::RecordingSummary& summary) {
  using Texts = std::vector<std::string>;
  recording::Summary read{.ignored = Copy<Texts>(summary.ignored()),
                          .absent = Copy<Texts>(summary.absent()),
                          .notes = Copy<Texts>(summary.notes()),
                          .trials = static_cast<size_t>(summary.trials()),
                          .rows = static_cast<size_t>(summary.rows()),
                          .rate = summary.rate(),
                          .shortest = summary.shortest_seconds(),
                          .longest = summary.longest_seconds()};
  for (const auto& file : summary.files()) {
    read.files.push_back({file.name(), file.format(), static_cast<size_t>(file.rows())});
  }
  for (const auto& column : summary.columns()) {
    read.columns.push_back({column.name(), column.unit(), column.source(), column.rate(), Copy<Texts>(column.steps()),
                            column.min(), column.max(), column.derived()});
  }
  return read;
}

void SplitRecording(const recording::Recording& recording, const recording::Summary& summary,
                    absl::FunctionRef<void(const v1::RecordingPiece&)> emit) {
  v1::RecordingPiece piece;
  *piece.mutable_summary() = ToWire(summary);
  emit(piece);
  for (int column = 0; column < recording.columns.size(); ++column) {
    const std::vector<std::string>& words = recording.columns[column].words;
    if (words.empty()) continue;
    piece.Clear();
    piece.mutable_words()->set_column(column);
    piece.mutable_words()->mutable_words()->Add(words.begin(), words.end());
    emit(piece);
  }

  const auto part = [](const std::string& text, size_t from) {
    return text.substr(std::min(from, text.size()), kPieceBytes);
  };
  for (size_t from = 0; from < std::max(recording.scene.size(), recording.plant.size()); from += kPieceBytes) {
    piece.Clear();
    piece.set_scene(part(recording.scene, from));
    piece.set_plant(part(recording.plant, from));
    emit(piece);
  }

  piece.Clear();
  const size_t width = recording.columns.size() + 1;
  const size_t most_rows = 2 * kPieceBytes / sizeof(double) / width;
  auto trial = recording.trials.begin();
  for (size_t first = 0; first < recording.times.size(); first += most_rows) {
    const size_t rows = std::min(most_rows, recording.times.size() - first);
    piece.clear_trial_starts();
    for (; trial != recording.trials.end() && trial->begin < first + rows; ++trial) {
      piece.add_trial_starts(static_cast<int>(trial->begin - first));
    }
    v1::Matrix& matrix = *piece.mutable_rows();
    matrix.set_rows(static_cast<int>(rows));
    matrix.set_columns(static_cast<int>(width));
    matrix.mutable_values()->Resize(static_cast<int>(rows * width), 0);
    double* out = matrix.mutable_values()->mutable_data();
    for (size_t row = first; row < first + rows; ++row) {
      *out++ = recording.times[row];
      for (const recording::Column& column : recording.columns) *out++ = column.values[row];
    }
    emit(piece);
  }
}

void AddPiece(const v1::RecordingPiece& piece, recording::Recording& recording) {
  if (piece.has_summary()) recording.times.reserve(piece.summary().rows());
  for (const auto& column : piece.summary().columns()) {
    recording.columns.push_back({.name = column.name(), .unit = column.unit(), .derived = column.derived()});
    recording.columns.back().values.reserve(piece.summary().rows());
  }
  if (piece.has_words()) {
    recording.columns.at(piece.words().column()).words = Copy<std::vector<std::string>>(piece.words().words());
  }
  recording.scene += piece.scene();
  recording.plant += piece.plant();
  const double* in = piece.rows().values().data();
  auto start = piece.trial_starts().begin();
  for (int row = 0; row < piece.rows().rows(); ++row) {
    if (start != piece.trial_starts().end() && *start == row) {
      recording.trials.push_back({recording.times.size(), recording.times.size()});
      ++start;
    }
    ++recording.trials.back().end;
    recording.times.push_back(*in++);
    for (recording::Column& column : recording.columns) column.values.push_back(*in++);
  }
}

}  // namespace understudy::wire

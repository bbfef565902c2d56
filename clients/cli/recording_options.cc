#include "cli/recording_options.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <filesystem>

#include "cli/files.h"
#include "cli/lists.h"
#include "cli/terminal.h"
#include "understudy/v1/recordings.grpc.pb.h"

namespace understudy::cli {
namespace {

constexpr size_t kUploadPieceBytes = 1 << 20;
constexpr int kLastTrial = 1'000'000;

// A name on the server has no dot or slash.
bool IsFile(const std::string& argument) {
  std::error_code ignored;
  return argument.find_first_of("./") != std::string::npos || std::filesystem::is_regular_file(argument, ignored);
}

std::string Upload(Session& session, const std::string& path) {
  InputFile file(path);
  const auto next = [&](v1::UploadFileRequest& piece) {
    return file.Read(kUploadPieceBytes, *piece.mutable_content());
  };
  return session.Send(&v1::Recordings::Stub::UploadFile, next).id();
}

void ReadTrials(const std::vector<std::string>& texts, v1::ImportOptions& options) {
  for (const std::string& text : texts) {
    const size_t dash = text.find('-');
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(text.substr(0, dash), &first) || !absl::SimpleAtoi(text.substr(dash + 1), &last) ||
        last < first || last > kLastTrial) {
      throw UsageFailure(fmt::format("--trials: '{}' is not a trial's number or a range such as 0-3", text));
    }
    for (int trial = first; trial <= last; ++trial) options.add_trials(trial);
  }
}

v1::ImportOptions::Window ReadWindow(const std::string& text) {
  const size_t colon = text.find(':');
  double start = 0;
  double end = 0;
  if (colon == std::string::npos || !absl::SimpleAtod(text.substr(0, colon), &start) ||
      !absl::SimpleAtod(text.substr(colon + 1), &end)) {
    throw UsageFailure(fmt::format("--window: '{}' is not of the form FROM:TO in seconds, such as -0.2:0", text));
  }
  v1::ImportOptions::Window window;
  window.set_start(start);
  window.set_end(end);
  return window;
}

}  // namespace

void RecordingOptions::AddTo(Command& command, const std::string& rate_option) {
  command.Argument("RECORDING", inputs_,
                   "Files or names on the server: more trials if their columns are the same, else joined by time");
  Command reading = command.Under("Reading recordings");
  reading.Option("--map", "NAME=COLUMN,...", map_, "Take these names from these columns");
  reading.Option("--unit", "COLUMN=UNIT,...", unit_, "The units that columns are in; FROM:TO also converts");
  reading.Option("--scale", "COLUMN=X,...", scale_, "Multiply columns, after converting their units");
  reading.Option("--offset", "COLUMN=X,...", offset_, "Add to columns, after --scale");
  reading.Option("--unwrap", "COLUMN,...", unwrap_, "Remove the whole turns by which these angles jump");
  reading.Option("--keep", "COLUMN,...", keep_, "With a plant, keep these too; without one, only these");
  reading.Option("--ignore", "COLUMN,...", ignore_, "Leave these out");
  reading.Option("--time", "COLUMN", time_, "The column that holds the time");
  reading.Option("--trial", "COLUMN", trial_, "The column that tells trials apart");
  reading.Option(rate_option, "HZ", rate_, "The rate of files that have no time column");
  reading.Option("--shift", "FILE=SECONDS,...", shift_, "Add to a file's clock");
  reading.Option("--encoding", "NAME", encoding_, "The encoding of text that is not UTF-8, such as windows-1252");
  reading.Option("--fill-gaps", "SECONDS", fill_gaps_, "Bridge gaps up to this long by straight lines");
  reading.Flag("--split-at-gaps", split_at_gaps_, "Start a new trial after any other gap, and where time restarts");
  reading.Option("--lowpass", "HZ", lowpass_, "Smooth every column but EMG with a zero-phase Butterworth filter");
  reading.Option("--filter-order", "N", filter_order_, "The order of each of a filter's two passes (default 2)");
  reading.Option("--emg", "COLUMN,...", emg_, "Raw EMG, to be rectified, smoothed and normalised");
  reading.Option("--emg-highpass", "HZ", emg_highpass_, "The filter before rectification (default 20; 0 for none)");
  reading.Option("--emg-envelope", "HZ", emg_envelope_, "The filter after it (default 10)");
  reading.Option("--normalize", "COLUMN,...", normalize_, "Divide these by their peak over all trials");
  reading.Option("--mvc", "COLUMN=X,...", mvc_, "Divide by this value rather than by the peak");
  reading.Option("--trials", "N,N-M,...", trials_, "Keep only these trials, counted from 0");
  reading.Option("--cut", "EVENT", cut_,
                 "Make a trial of the --window around each event: 'q>34deg', 'q<0' or a trigger column");
  reading.Option("--align", "EVENT", align_, "Align trials on their first such event, or on 'max(qd)' or 'min(qd)'");
  reading.Option("--window", "FROM:TO", window_, "The seconds to keep around the event, or else of each trial");
  reading.Option("--resample", "HZ", resample_, "Interpolate to this rate");
  reading.Option("--average-by", "COLUMN[=X],...", average_by_,
                 "Average the trials that start alike in these columns, within X (default 5% of the range)");
}

v1::ImportOptions RecordingOptions::ReadOptions() const {
  v1::ImportOptions options;
  options.set_encoding(ValidUtf8(encoding_));
  options.set_time(ValidUtf8(time_));
  options.set_trial(ValidUtf8(trial_));
  options.set_rate(rate_);
  ReadAssignments(shift_, *options.mutable_shift());
  ReadPairs("--map NAME=COLUMN", map_, *options.mutable_map());
  ReadPairs("--unit COLUMN=UNIT", unit_, *options.mutable_unit());
  ReadAssignments(scale_, *options.mutable_scale());
  ReadAssignments(offset_, *options.mutable_offset());
  ReadNames(unwrap_, *options.mutable_unwrap());
  ReadNames(keep_, *options.mutable_keep());
  ReadNames(ignore_, *options.mutable_ignore());
  options.set_fill_gaps(fill_gaps_);
  options.set_split_at_gaps(split_at_gaps_);
  options.set_lowpass(lowpass_);
  if (filter_order_) options.set_filter_order(*filter_order_);
  ReadNames(emg_, *options.mutable_emg());
  if (emg_highpass_) options.set_emg_highpass(*emg_highpass_);
  if (emg_envelope_) options.set_emg_envelope(*emg_envelope_);
  ReadNames(normalize_, *options.mutable_normalize());
  ReadAssignments(mvc_, *options.mutable_mvc());
  ReadTrials(trials_, options);
  options.set_cut(ValidUtf8(cut_));
  options.set_align(ValidUtf8(align_));
  if (!window_.empty()) *options.mutable_window() = ReadWindow(window_);
  options.set_resample(resample_);
  for (const std::string& text : average_by_) {
    ReadAssignments({text.find('=') == std::string::npos ? text + "=0" : text}, *options.mutable_average_by());
  }
  return options;
}

v1::RecordingSet RecordingOptions::Read(Session& session) const {
  return ChooseRecordings(session, inputs_, ReadOptions());
}

v1::RecordingSet ChooseRecordings(Session& session, const std::vector<std::string>& arguments,
                                  const v1::ImportOptions& options) {
  v1::RecordingSet set;
  *set.mutable_options() = options;
  for (const std::string& argument : arguments) {
    v1::RecordingChoice& input = *set.add_inputs();
    input.set_name(ValidUtf8(argument));
    if (IsFile(argument)) input.set_upload(Upload(session, argument));
  }
  return set;
}

}  // namespace understudy::cli

// The files and recordings that a command reads, and how.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/session.h"
#include "understudy/v1/recordings.pb.h"

namespace understudy::cli {

// Uploads the arguments that are files.
v1::RecordingSet ChooseRecordings(Session& session, const std::vector<std::string>& arguments,
                                  const v1::ImportOptions& options = {});

class RecordingOptions {
 public:
  // Adds the argument RECORDING..., which must be the command's last, and the options.
  void AddTo(Command& command, const std::string& rate_option = "--rate");
  v1::RecordingSet Read(Session& session) const;

 private:
  v1::ImportOptions ReadOptions() const;

  using Texts = std::vector<std::string>;
  Texts inputs_, shift_, map_, unit_, scale_, offset_, unwrap_, keep_, ignore_, emg_, normalize_, mvc_, trials_,
      average_by_;
  std::string encoding_, time_, trial_, cut_, align_, window_;
  double rate_ = 0, fill_gaps_ = 0, lowpass_ = 0, resample_ = 0;
  std::optional<int> filter_order_;
  std::optional<double> emg_highpass_, emg_envelope_;
  bool split_at_gaps_ = false;
};

}  // namespace understudy::cli

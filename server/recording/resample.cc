#include "recording/resample.h"

#include <cmath>

#include "recording/limits.h"
#include "recording/proceed.h"
#include "recording/signal.h"

namespace understudy::recording {

absl::Status Resample(std::span<const Sampling> samplings, const Observer& observer, Recording& recording) {
  std::vector<Trial> trials;
  size_t rows = 0;
  for (const Sampling& sampling : samplings) {
    trials.push_back({rows, rows + sampling.times.size()});
    rows += sampling.times.size();
  }
  if (absl::Status size = CheckSize(rows, recording.columns.size()); !size.ok()) return size;
  std::vector<double> times;
  times.reserve(rows);
  for (const Sampling& sampling : samplings) {
    for (const double time : sampling.times) times.push_back(time + sampling.origin);
  }
  for (Column& column : recording.columns) {
    if (absl::Status go = Proceed(observer, {.stage = "resampling"}); !go.ok()) return go;
    std::vector<double> values(rows);
    for (size_t i = 0; i < trials.size(); ++i) {
      Interpolate(Rows(recording.times, samplings[i].source), Rows(column.values, samplings[i].source),
                  /*hold=*/!column.words.empty(), Rows(times, trials[i]), Rows(values, trials[i]));
    }
    column.values = std::move(values);
  }
  for (size_t i = 0; i < trials.size(); ++i) std::ranges::copy(samplings[i].times, Rows(times, trials[i]).begin());
  recording.times = std::move(times);
  recording.trials = std::move(trials);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<double>> EvenTimes(double start, double duration, double rate) {
  const double count = std::floor(duration * rate + 1e-6) + 1;
  if (absl::Status size = CheckSize(count, 1); !size.ok()) return size;
  std::vector<double> times(static_cast<size_t>(count));
  for (size_t k = 0; k < times.size(); ++k) times[k] = start + static_cast<double>(k) / rate;
  return times;
}

}  // namespace understudy::recording

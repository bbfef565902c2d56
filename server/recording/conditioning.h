// What is done to whole columns: filtering, EMG envelopes, normalisation and unwrapping.
#pragma once

#include <absl/status/status.h>

#include "recording/options.h"
#include "recording/recording.h"
#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

absl::Status LowPass(const ImportOptions& options, const Recording& recording, Column& column, Summary& summary);

// Removes the mean and the low frequencies, rectifies, smooths, and cuts off what the smoothing left below zero.
absl::Status TakeEnvelope(const ImportOptions& options, const Recording& recording, Column& column, Summary& summary);

// Divides by `reference`, or when that is zero by the largest magnitude in any trial.
absl::Status Normalize(double reference, const Recording& recording, Column& column, Summary& summary);

// Removes the whole turns by which an angle jumps.
void Unwrap(const Recording& recording, Column& column, Summary& summary);

// Refuses an angle in radians that jumps by about a turn in one step.
absl::Status CheckUnwrapped(const Series& series, const Column& column);

}  // namespace understudy::recording

// Recordings, their summaries and their options, to and from messages.
#pragma once

#include <absl/functional/function_ref.h>

#include "recording/options.h"
#include "recording/recording.h"
#include "recording/summary.h"
#include "understudy/v1/recordings.pb.h"

namespace understudy::wire {

recording::ImportOptions FromWire(const v1::ImportOptions& options);

v1::RecordingSummary ToWire(const recording::Summary& summary);
recording::Summary FromWire(const v1::RecordingSummary& summary);

// The pieces in which a recording is stored and exported.
void SplitRecording(const recording::Recording& recording, const recording::Summary& summary,
                    absl::FunctionRef<void(const v1::RecordingPiece&)> emit);

// Adds the next of those pieces to a recording that starts empty.
void AddPiece(const v1::RecordingPiece& piece, recording::Recording& recording);

}  // namespace understudy::wire

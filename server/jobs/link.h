// The socket between the server and a worker, both of which run the same program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/parts.h"
#include "symbolic/compiler.h"

namespace understudy::jobs {

// The worker's end.
inline constexpr int kWorkerSocket = 3;

// A worker says kReady once. Then it answers each kWork with any kProgress, and either kFailed or kChunk... kDone.
enum class Signal : uint8_t {
  kReady,
  kWork,      // A JobRequest.
  kProgress,  // A Job.Progress.
  kChunk,     // A JobEvent with a piece or a fragment of the result.
  kDone,      // The JobResult's version, vector width and timing.
  kFailed,    // An Error.
  kFetch,     // These three may come before the result; see blob_link.h.
  kSave,
  kName,
};

struct FrameHeader {
  Signal signal = Signal::kReady;
  store::PartOfJob part;                  // With kWork.
  symbolic::CompilerStatistics compiler;  // With kDone: for this work alone.
};

struct Frame : FrameHeader {
  std::string message;
};

// For SendFrames, which wakes the reader once for all of them.
void AppendFrame(const FrameHeader& header, std::string_view message, std::string& frames);

// These block. Each fails only when the other end is gone.
bool SendFrames(int socket, std::string_view frames);
bool Send(int socket, const FrameHeader& header, std::string_view message = {});
std::optional<Frame> Receive(int socket);

}  // namespace understudy::jobs

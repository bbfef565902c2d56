#include "recording/options.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"

namespace understudy::recording {

absl::Status Validate(const ImportOptions& options) {
  const auto refuse = [](const char* option, std::string_view cause) { return BadInput({.key = option}, cause); };
  std::vector<std::pair<const char*, double>> sizes = {{"--rate", options.rate},
                                                       {"--fill-gaps", options.fill_gaps},
                                                       {"--lowpass", options.lowpass},
                                                       {"--resample", options.resample},
                                                       {"--emg-highpass", options.emg_highpass},
                                                       {"--emg-envelope", options.emg_envelope}};
  for (const auto& [column, value] : options.mvc) sizes.emplace_back("--mvc", value);
  for (const auto& [column, value] : options.average_by) sizes.emplace_back("--average-by", value);
  for (const auto& [option, value] : sizes) {
    if (!std::isfinite(value) || value < 0) return refuse(option, fmt::format("{} is not a positive number", value));
  }
  for (const auto& [option, values] :
       {std::pair("--scale", &options.scales), {"--offset", &options.offsets}, {"--shift", &options.shifts}}) {
    for (const auto& [name, value] : *values) {
      if (!std::isfinite(value)) return refuse(option, fmt::format("{} is not a finite number", value));
    }
  }
  if (options.emg_envelope == 0) return refuse("--emg-envelope", "0 is not a positive number");
  if (options.filter_order < 1 || options.filter_order > 8) return refuse("--filter-order", "it must be from 1 to 8");
  if (options.window &&
      !(options.window->from < options.window->to && std::isfinite(options.window->to - options.window->from))) {
    return refuse("--window", "its end must come after its start");
  }
  if (!options.cut.empty() && !options.align.empty()) return refuse("--align", "--cut aligns its trials already");
  if (!options.cut.empty() && !options.window)
    return refuse("--cut", "it needs --window, the time to keep around each event");
  return absl::OkStatus();
}

}  // namespace understudy::recording

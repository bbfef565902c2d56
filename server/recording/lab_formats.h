// What OpenSim, Vicon and Delsys files add to plain delimited text.
#pragma once

#include <absl/status/status.h>

#include <span>
#include <string>
#include <string_view>

#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

// Whether a line begins one of the tables of a Vicon export, each of which has its own rate and columns.
bool IsViconTitle(std::string_view line);

// Takes units and clocks from the lines above a table's names, if they are those of a known program.
absl::Status ApplyPreamble(std::span<const std::string> preamble, Table& table, Summary& summary);

}  // namespace understudy::recording

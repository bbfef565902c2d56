#include "recording/lab_formats.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "recording/cells.h"
#include "recording/names.h"
#include "recording/signal.h"
#include "recording/units.h"

namespace understudy::recording {
namespace {

// A line without the quotes and separators that a spreadsheet puts around it.
std::string_view Bare(std::string_view line) {
  constexpr std::string_view kAround = " \t,;|\"";
  const size_t first = line.find_first_not_of(kAround);
  return first == std::string::npos ? "" : line.substr(first, line.find_last_not_of(kAround) - first + 1);
}

std::string_view Between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string::npos) return "";
  text.remove_prefix(start + before.size());
  return Trim(text.substr(0, text.find(after)));
}

void NoteShortfall(const Table& table, std::string_view stated, size_t found, Summary& summary) {
  const Cell cell = ReadCell(stated);
  if (cell.kind != Cell::Kind::kNumber || cell.value == found) return;
  summary.Note(
      fmt::format("{}: its header promises {} samples, but it holds {}", table.places.file(), cell.value, found));
}

// "inDegrees=yes" covers rotations only. Translations are in metres, and a coupled coordinate such as
// knee_angle_r_beta is in radians in some versions and in degrees in others, so it gets no unit.
void ApplyOpenSim(std::span<const std::string> preamble, Table& table, Summary& summary) {
  table.format = "OpenSim";
  bool degrees = false;
  for (const std::string& line : preamble) {
    const std::string key = Key(Bare(line));
    degrees |= key == "indegrees=yes" || key.starts_with("anglesareindegrees");
    if (key.starts_with("nrows=")) NoteShortfall(table, std::string_view(key).substr(6), table.rows, summary);
  }
  for (TableColumn& column : table.columns) {
    const std::string name = absl::AsciiStrToLower(column.name);
    if (!column.unit.empty()) continue;
    if (TimeRank(name) > 0) {
      column.unit = "s";
    } else if (name.ends_with("_tx") || name.ends_with("_ty") || name.ends_with("_tz")) {
      column.unit = "m";
    } else if (degrees && !name.ends_with("_beta")) {
      column.unit = kDegreesIfAngle;
    }
  }
}

// Label: NAME Sampling frequency: F Number of points: N start: T Unit: UNIT Domain Unit: s
void ApplyDelsys(std::span<const std::string> preamble, Table& table, Summary& summary) {
  table.format = "Delsys";
  bool first = true;
  for (const std::string& line : preamble) {
    const std::string name = Key(Between(line, "Label:", "Sampling frequency:"));
    const auto column = std::ranges::find_if(table.columns, [&](const auto& each) { return Key(each.name) == name; });
    if (name.empty() || column == table.columns.end()) continue;
    column->unit = Tidy(Between(line, "Unit:", "Domain Unit:"));
    if (std::exchange(first, false)) {
      NoteShortfall(table, Between(line, "Number of points:", "start:"), column->values.size(), summary);
    }
  }
}

// The line after the title holds the rate of the rows. Frames count from 1, and sub frames from 0 within each.
absl::Status ApplyVicon(double rate, Table& table) {
  const auto named = [&](std::string_view key) {
    return std::ranges::find_if(table.columns, [&](const TableColumn& column) { return Key(column.name) == key; });
  };
  const auto frames = named("frame");
  const auto sub_frames = named("subframe");
  if (frames == table.columns.end() || sub_frames == table.columns.end()) return absl::OkStatus();
  if (!frames->problem.ok()) return frames->problem;
  if (!sub_frames->problem.ok()) return sub_frames->problem;
  table.format = "Vicon";
  frames->values.resize(table.rows, kMissing);
  sub_frames->values.resize(table.rows, kMissing);
  const double per_frame = Range(sub_frames->values).second + 1;
  for (size_t row = 0; row < table.rows; ++row) {
    frames->values[row] = ((frames->values[row] - 1) * per_frame + sub_frames->values[row]) / rate;
  }
  frames->unit = "s";
  frames->role = Role::kTime;
  table.columns.erase(sub_frames);
  return absl::OkStatus();
}

}  // namespace

bool IsViconTitle(std::string_view line) {
  if (line.empty() || absl::ascii_isdigit(line.front())) return false;
  line = Bare(line);
  return line == "Devices" || line == "Trajectories" || line == "Joints" || line == "Model Outputs" ||
         line == "Segments";
}

absl::Status ApplyPreamble(std::span<const std::string> preamble, Table& table, Summary& summary) {
  for (const std::string& line : preamble) {
    if (Key(Bare(line)) == "endheader") {
      ApplyOpenSim(preamble, table, summary);
      return absl::OkStatus();
    }
    if (Bare(line).starts_with("Label:") && line.find("Sampling frequency:") != std::string::npos) {
      ApplyDelsys(preamble, table, summary);
      return absl::OkStatus();
    }
  }
  const auto rate =
      std::ranges::find_if(preamble, [](const std::string& line) { return ReadCell(Bare(line)).value > 0; });
  return rate == preamble.end() ? absl::OkStatus() : ApplyVicon(ReadCell(Bare(*rate)).value, table);
}

}  // namespace understudy::recording

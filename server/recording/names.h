// What a column's heading says.
#pragma once

#include <string>
#include <string_view>

namespace understudy::recording {

std::string_view Trim(std::string_view text);

// Equal for names that differ only in letter case, spaces, underscores, hyphens and brackets.
std::string Key(std::string_view name);

struct Heading {
  std::string stem;
  std::string unit;  // Empty when it names none.
};

// Understands "angle (deg)", "angle [deg]", "angle / deg" and "angle_deg".
Heading SplitHeading(std::string_view heading);

// Zero unless the heading names a clock; higher for one that does so more plainly.
int TimeRank(std::string_view heading);

bool IsTrialName(std::string_view heading);

// "frame", "sample" and the like.
bool IsCounterName(std::string_view heading);

// The columns that an episode has beyond its plant's, and which may be empty in any row.
bool IsEpisodeColumn(std::string_view name);

}  // namespace understudy::recording

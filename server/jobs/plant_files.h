// Turns what a user gave as a plant into a plant file that stands alone.
#pragma once

#include "store/reader.h"
#include "urdf/import.h"

namespace understudy::jobs {

// Imports a URDF. In a plant file, writes out the newest revision of each plant that it uses, but for built-in ones.
absl::StatusOr<urdf::Imported> StandAlone(store::Reader& reader, const Source& given,
                                          const urdf::Options& options = {});

}  // namespace understudy::jobs

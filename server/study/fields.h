// The kinds of value that protocols and their questionnaires hold. Each fails its file if the value will not do.
#pragma once

#include <set>
#include <string>

#include "model/yaml_file.h"

namespace understudy::study {

// Fit for a recording's name, a URL and a column of R.
std::string ReadName(const model::Yaml& yaml);
// Text for participants to read; empty if it is absent.
std::string ReadProse(const model::Yaml& yaml);
int ReadWhole(const model::Yaml& yaml, int low, int high);
// False if it is absent.
bool ReadFlag(const model::Yaml& yaml);

// Adds `name` to those `taken`, among which it must not be yet.
void Claim(const model::Yaml& yaml, const std::string& name, std::set<std::string>& taken);

}  // namespace understudy::study

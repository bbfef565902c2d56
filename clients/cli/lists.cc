#include "cli/lists.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "cli/failure.h"
#include "cli/terminal.h"

namespace understudy::cli {

void ReadNames(const std::vector<std::string>& texts, google::protobuf::RepeatedPtrField<std::string>& names) {
  for (const std::string& text : texts) names.Add(ValidUtf8(text));
}

void ReadPairs(std::string_view option, const std::vector<std::string>& texts,
               google::protobuf::Map<std::string, std::string>& pairs) {
  for (const std::string& text : texts) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
      throw UsageFailure(fmt::format("'{}' is not of the form {}", text, option));
    }
    const std::string name = ValidUtf8(std::string(absl::StripAsciiWhitespace(text.substr(0, equals))));
    if (!pairs.insert({name, ValidUtf8(text.substr(equals + 1))}).second) {
      throw UsageFailure(fmt::format("'{}' is given twice in {}", name, option));
    }
  }
}

void ReadAssignments(const std::vector<std::string>& texts, google::protobuf::Map<std::string, double>& values) {
  for (const std::string& text : texts) {
    const size_t equals = text.rfind('=');
    double value = 0;
    if (equals == std::string::npos || !absl::SimpleAtod(text.substr(equals + 1), &value)) {
      throw UsageFailure(fmt::format("'{}' is not of the form NAME=NUMBER, with a point for decimals", text));
    }
    values[ValidUtf8(text.substr(0, equals))] = value;
  }
}

}  // namespace understudy::cli

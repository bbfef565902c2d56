// Files, arrays and text, to and from messages.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/matrix.h"
#include "understudy/v1/common.pb.h"

namespace understudy::wire {

v1::Source ToWire(const Source& source);
Source FromWire(const v1::Source& source);

v1::Matrix ToWire(const Matrix& matrix);
// Refuses values that do not fill the stated shape. `field` names it in the message.
absl::StatusOr<Matrix> FromWire(const v1::Matrix& matrix, const std::string& field);

// `text` as valid UTF-8, which a string field must be, and cut short after `longest` bytes.
std::string Abridged(std::string_view text, size_t longest);

}  // namespace understudy::wire

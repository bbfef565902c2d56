#include "wire/common.h"

#include <fmt/format.h>
#include <google/protobuf/stubs/common.h>

namespace understudy::wire {

v1::Source ToWire(const Source& source) {
  v1::Source message;
  message.set_name(source.name);
  message.set_content(source.text);
  return message;
}

Source FromWire(const v1::Source& source) { return {.name = source.name(), .text = source.content()}; }

v1::Matrix ToWire(const Matrix& matrix) {
  v1::Matrix message;
  message.set_rows(static_cast<int>(matrix.rows()));
  message.set_columns(static_cast<int>(matrix.cols()));
  message.mutable_values()->Add(matrix.data(), matrix.data() + matrix.size());
  return message;
}

absl::StatusOr<Matrix> FromWire(const v1::Matrix& matrix, const std::string& field) {
  if (matrix.rows() < 0 || matrix.columns() < 0 || int64_t{matrix.rows()} * matrix.columns() != matrix.values_size()) {
    return BadInput({.key = field}, fmt::format("{} values do not fill {} rows of {} columns", matrix.values_size(),
                                                matrix.rows(), matrix.columns()));
  }
  return Matrix(Eigen::Map<const Matrix>(matrix.values().data(), matrix.rows(), matrix.columns()));
}

std::string Abridged(std::string_view text, size_t longest) {
  std::string valid(text.substr(0, longest));
  google::protobuf::internal::UTF8CoerceToStructurallyValid(valid, valid.data(), '?');
  return text.size() > longest ? valid + "..." : valid;
}

}  // namespace understudy::wire

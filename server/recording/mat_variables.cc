#include "recording/mat_variables.h"

#include <endian.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <matio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <memory>

#include "recording/cells.h"
#include "recording/limits.h"

namespace understudy::recording {
namespace {

constexpr int kDeepestNesting = 16;
constexpr size_t kVersionOffset = 124;

// matio reports damage only to its log.
thread_local std::string first_complaint;

void Complain(int level, char* message) {
  if (level <= MATIO_LOG_LEVEL_CRITICAL && first_complaint.empty()) first_complaint = Tidy(message);
}

class Flattener {
 public:
  Flattener(mat_t* file, Summary& summary) : file_(file), summary_(summary) {}

  // `variable` has been read without its data. Returns the cause of a refusal, or nothing.
  std::string Add(matvar_t* variable, const std::string& name, int depth) {
    if (variable == nullptr || variable->dims == nullptr) return "";
    if (depth > kDeepestNesting) return fmt::format("cells and structs are nested more than {} deep", kDeepestNesting);
    double count = 1;
    for (int i = 0; i < variable->rank; ++i) count *= static_cast<double>(variable->dims[i]);
    if (count > kMostValues - values_) return fmt::format("it holds more than the limit of {} values", kMostValues);
    if (count == 0) return "";
    if (variable->class_type == MAT_C_CELL || variable->class_type == MAT_C_STRUCT) {
      return AddElements(variable, static_cast<int>(count), name, depth);
    }
    const bool numeric = variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64;
    if (!numeric || variable->isComplex != 0 || variable->rank != 2) {
      summary_.Ignore(name);
      return "";
    }
    values_ += static_cast<size_t>(count);
    return AddMatrix(variable, name);
  }

  std::vector<MatVariable> variables;

 private:
  std::string AddElements(matvar_t* array, int count, const std::string& name, int depth) {
    if (array->data == nullptr) return "";
    std::string refusal;
    for (int i = 0; i < count && refusal.empty(); ++i) {
      if (array->class_type == MAT_C_CELL) {
        refusal = Add(Mat_VarGetCell(array, i), name, depth + 1);
        continue;
      }
      for (unsigned field = 0; field < Mat_VarGetNumberOfFields(array) && refusal.empty(); ++field) {
        refusal = Add(Mat_VarGetStructFieldByIndex(array, field, i),
                      Tidy(name + "." + Mat_VarGetStructFieldnames(array)[field]), depth + 1);
      }
    }
    return refusal;
  }

  template <class Number>
  static void Copy(const matvar_t& variable, MatMatrix& matrix) {
    const auto* first = static_cast<const Number*>(variable.data);
    const size_t count = matrix.rows * matrix.columns;
    if (first != nullptr && variable.nbytes >= count * sizeof(Number)) matrix.values.assign(first, first + count);
  }

  std::string AddMatrix(matvar_t* variable, const std::string& name) {
    if (variable->data == nullptr && Mat_VarReadDataAll(file_, variable) != 0) return "its data cannot be read";
    MatMatrix matrix{.rows = variable->dims[0], .columns = variable->dims[1]};
    // clang-format off
    switch (variable->class_type) {
      case MAT_C_DOUBLE: Copy<double>(*variable, matrix); break;
      case MAT_C_SINGLE: Copy<float>(*variable, matrix); break;
      case MAT_C_INT8: Copy<int8_t>(*variable, matrix); break;
      case MAT_C_UINT8: Copy<uint8_t>(*variable, matrix); break;
      case MAT_C_INT16: Copy<int16_t>(*variable, matrix); break;
      case MAT_C_UINT16: Copy<uint16_t>(*variable, matrix); break;
      case MAT_C_INT32: Copy<int32_t>(*variable, matrix); break;
      case MAT_C_UINT32: Copy<uint32_t>(*variable, matrix); break;
      case MAT_C_INT64: Copy<int64_t>(*variable, matrix); break;
      default: Copy<uint64_t>(*variable, matrix); break;
    }
    // clang-format on
    if (matrix.values.empty()) return "its data cannot be read";
    std::free(std::exchange(variable->data, nullptr));  // Now, so that a struct is never in memory twice.
    auto found = std::ranges::find(variables, name, &MatVariable::name);
    if (found == variables.end()) {
      if (variables.size() == kMostColumns) return fmt::format("the file has more than {} variables", kMostColumns);
      found = variables.insert(found, {.name = name});
    }
    found->segments.push_back(std::move(matrix));
    return "";
  }

  mat_t* file_;
  Summary& summary_;
  size_t values_ = 0;
};

// matio opens only paths. The copy loses its name as soon as it can, so that a kill leaves nobody's data behind.
class TemporaryCopy {
 public:
  TemporaryCopy()
      : name_(std::filesystem::temp_directory_path() / "understudy-XXXXXX"),
        descriptor_(mkostemp(name_.data(), O_CLOEXEC)) {}
  TemporaryCopy(const TemporaryCopy&) = delete;
  TemporaryCopy& operator=(const TemporaryCopy&) = delete;
  ~TemporaryCopy() {
    Unname();
    close(descriptor_);
  }

  absl::Status Fill(InputFile& file) {
    while (true) {
      const absl::StatusOr<std::string> piece = file.next();
      if (!piece.ok() || piece->empty()) return piece.status();
      // Only HDF5, which version 7.3 uses, insists on a real name.
      if (size_ == 0 && piece->find(std::string("\0\2IM", 4)) != kVersionOffset) Unname();
      if (write(descriptor_, piece->data(), piece->size()) != piece->size()) {
        return absl::ErrnoToStatus(errno, "cannot make a temporary copy of a MAT file");
      }
      size_ += piece->size();
    }
  }

  mat_t* Open() {
    const std::string path = name_.empty() ? fmt::format("/proc/self/fd/{}", descriptor_) : name_;
    mat_t* file = Mat_Open(path.c_str(), MAT_ACC_RDONLY);
    Unname();
    return file;
  }

  // Whether the last variable of a version 5 file is all there. matio would read past the end without a word.
  bool IsWhole() const {
    constexpr off_t kHeader = 128;
    char order = 0;
    if (pread(descriptor_, &order, 1, kHeader - 1) != 1) return false;
    size_t end = kHeader;
    for (std::array<uint32_t, 2> tag{}; pread(descriptor_, tag.data(), sizeof(tag), end) == sizeof(tag);) {
      end += sizeof(tag) + (order == 'M' ? le32toh(tag[1]) : be32toh(tag[1]));
    }
    return end == size_;
  }

 private:
  void Unname() {
    if (!name_.empty()) unlink(std::exchange(name_, "").c_str());
  }

  std::string name_;
  int descriptor_;
  size_t size_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<MatVariable>> ReadMatVariables(InputFile file, Summary& summary) {
  TemporaryCopy copy;
  if (absl::Status copied = copy.Fill(file); !copied.ok()) return copied;
  first_complaint.clear();
  Mat_LogInitFunc("matio", Complain);
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> mat(copy.Open(), Mat_Close);
  if (!mat) return BadInput({.file = file.name}, "this is not a MAT file, or it is damaged");
  if (Mat_GetVersion(mat.get()) == MAT_FT_MAT5 && !copy.IsWhole()) first_complaint = "it ends within a variable";
  Flattener flattener(mat.get(), summary);
  while (first_complaint.empty()) {
    const std::unique_ptr<matvar_t, decltype(&Mat_VarFree)> variable(Mat_VarReadNextInfo(mat.get()), Mat_VarFree);
    if (!variable) break;
    // MATLAB keeps the contents of tables and other objects in a variable with no name.
    if (variable->name == nullptr || *variable->name == '\0') continue;
    const std::string name = Tidy(variable->name);
    const std::string refusal = flattener.Add(variable.get(), name, 0);
    if (!refusal.empty() && first_complaint.empty()) return BadInput({.file = file.name, .key = name}, refusal);
  }
  if (!first_complaint.empty()) {
    return BadInput({.file = file.name}, fmt::format("the MAT file is damaged or cut short ({})", first_complaint));
  }
  return std::move(flattener.variables);
}

}  // namespace understudy::recording

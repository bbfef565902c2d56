#include <matio.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "recording/support.h"
#include "support/files.h"

namespace understudy::recording {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Unwrap;

matvar_t* Numbers(const char* name, size_t rows, std::vector<double> by_column) {
  size_t size[] = {rows, by_column.size() / rows};
  return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, size, by_column.data(), 0);
}

matvar_t* Cells(const char* name, std::vector<matvar_t*> cells) {
  size_t size[] = {cells.size(), 1};
  return Mat_VarCreate(name, MAT_C_CELL, MAT_T_CELL, 2, size, cells.data(), 0);
}

matvar_t* Struct(const char* name, std::vector<matvar_t*> fields) {
  size_t size[] = {1, 1};
  fields.push_back(nullptr);
  return Mat_VarCreate(name, MAT_C_STRUCT, MAT_T_STRUCT, 2, size, fields.data(), 0);
}

Source Save(const std::vector<matvar_t*>& variables, mat_ft version = MAT_FT_MAT5,
            matio_compression compression = MAT_COMPRESSION_ZLIB) {
  const std::string path = ::testing::TempDir() + std::to_string(getpid()) + ".mat";
  mat_t* file = Mat_CreateVer(path.c_str(), nullptr, version);
  for (matvar_t* variable : variables) {
    Mat_VarWrite(file, variable, compression);
    Mat_VarFree(variable);
  }
  Mat_Close(file);
  std::stringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  std::filesystem::remove(path);
  return {"a.mat", bytes.str()};
}

TEST(Mat, ReadsVectorsAndMatricesInEveryVersion) {
  for (const mat_ft version : {MAT_FT_MAT4, MAT_FT_MAT5, MAT_FT_MAT73}) {
    const Source file =
        Save({Numbers("t", 1, {0, 1, 2}), Numbers("Y", 3, {1, 2, 3, 4, 5, 6}), Numbers("gains", 1, {7, 8})}, version);
    const Imported imported = Unwrap(TryImport({file}));
    EXPECT_THAT(Names(imported), ElementsAre("Y_1", "Y_2"));
    EXPECT_THAT(Values(imported, "Y_2"), ElementsAre(4, 5, 6));
    EXPECT_THAT(imported.summary.ignored, ElementsAre("gains"));
  }
}

TEST(Mat, TakesCellsAsTrialsAndLaterStretchesAsMore) {
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    const Source file =
        Save({Cells("Time_id", {Numbers(nullptr, 3, {0, 1, 2}), Numbers(nullptr, 3, {3, 4, 5})}),
              Cells("Time_test", {Numbers(nullptr, 3, {6, 6.5, 7})}),
              Cells("Y_id", {Numbers(nullptr, 2, {1, 0, 2, 0, 3, 0}), Numbers(nullptr, 2, {4, 0, 5, 0, 6, 0})}),
              Cells("Y_test", {Numbers(nullptr, 2, {7, 0, 8, 0, 9, 0})})},
             version);
    const Imported all = Unwrap(TryImport({file}));
    EXPECT_EQ(all.summary.trials, 3);
    EXPECT_THAT(Values(all, "Y_1"), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
    EXPECT_THAT(Values(Unwrap(TryImport({file}, {.map = {{"q", "Y_test(1)"}}}, &Joint())), "q"), ElementsAre(7, 8, 9));
  }
}

TEST(Mat, FindsAPlantsNamesAndTheRateInAStruct) {
  for (const matio_compression compression : {MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB}) {
    const Source file =
        Save({Struct("data", {Numbers("fs", 1, {4}), Numbers("q_deg", 2, {0, 180})})}, MAT_FT_MAT5, compression);
    const Imported imported = Unwrap(TryImport({file}, {}, &Joint()));
    EXPECT_THAT(imported.recording.times, ElementsAre(0, 0.25));
    EXPECT_THAT(Values(imported, "q"), Near({0, 180 * kDegree}));
  }
}

TEST(Mat, RefusesAFileThatIsCutShortAnywhereInItsLastVariable) {
  for (const matio_compression compression : {MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB}) {
    const auto save = [&](bool both) {
      std::vector variables = {Numbers("t", 3, {0, 1, 2}), Numbers("x", 3, {0.1, 0.2, 0.3})};
      if (both) variables.push_back(Numbers("y", 3, {0.4, 0.5, 0.6}));
      return Save(variables, MAT_FT_MAT5, compression).text;
    };
    const std::string whole = save(true);
    for (size_t size = save(false).size() + 1; size < whole.size(); ++size) {
      EXPECT_THAT(std::string(TryImport({{"a.mat", whole.substr(0, size)}}).status().message()), HasSubstr("cut short"))
          << size;
    }
  }
  EXPECT_THAT(std::string(TryImport({{"a.mat", "t,x\n0,1\n"}}).status().message()), HasSubstr("not a MAT file"));
}

}  // namespace
}  // namespace understudy::recording

#include "report/csv.h"

#include <gtest/gtest.h>

#include <cmath>

namespace understudy::report {
namespace {

TEST(RecordingCsv, HasOneRowAStepAtFullPrecision) {
  RecordingCsv csv({.duration = 0.3, .steps = 2, .states = {{"q", "rad"}}, .controls = {{"u"}}, .outputs = {{"f"}}});
  const Matrix states{{0.1 + 0.2}, {-1.2345678901234567e-300}, {2}};
  const Matrix controls{{1e22}, {0}};
  const Matrix outputs{{1}, {2}, {NAN}};
  csv.Add({states, controls, outputs});
  EXPECT_EQ(csv.Take(),
            "trial,t,q,u,f\n0,0,0.30000000000000004,1e+22,1\n0,0.15,-1.2345678901234568e-300,0,2\n0,0.3,2,,\n");
  csv.Add({states, controls, outputs});
  EXPECT_TRUE(csv.Take().starts_with("1,0,0.3"));
}

TEST(TableCsv, KeepsTextAsText) {
  const Table table{.headings = {{"=cmd()"}, {"mass", "kg"}}, .rows = {{"a,\"b\"", -1.5}, {"@x", NAN}}};
  EXPECT_EQ(RenderCsv(table), "'=cmd(),mass (kg)\n\"a,\"\"b\"\"\",-1.5\n'@x,\n");
}

TEST(TableCsv, StartsNoFormulaWhicheverSeparatorASpreadsheetExpects) {
  const Table table{.headings = {{"text"}}, .rows = {{" =1"}, {"a;\"=1"}, {"a\n-1\t+1"}, {"\uff1d1"}, {"a-b, 1+1=2"}}};
  EXPECT_EQ(RenderCsv(table), "text\n '=1\n\"a;\"\"'=1\"\n\"a\n'-1\t'+1\"\n'\uff1d1\n\"a-b, 1+1=2\"\n");
}

}  // namespace
}  // namespace understudy::report

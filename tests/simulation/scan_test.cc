#include "simulation/scan.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>

#include "simulation/normal_stream.h"

namespace understudy::simulation {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kDegree = kPi / 180;

TEST(Scan, FindsTheNearestPointAsTryingThemAllDoes) {
  NormalStream random;
  for (const int dimensions : {1, 2, 3}) {
    const auto draw = [&] { return Position(random(), dimensions > 1 ? random() : 0, dimensions > 2 ? random() : 0); };
    Scan scan(dimensions, kDegree);
    for (const int count : {kMaxScanPoints, 1, 17, 0, 300}) {
      std::vector<ScanPoint> points(count);
      for (ScanPoint& point : points) point.at = draw();
      if (count == 300) points[0].at *= 1e11;
      scan.Set({}, points, {});
      for (int query = 0; query < 20; ++query) {
        const Position place = draw();
        double least = 2;
        for (const ScanPoint& point : points) least = std::min(least, (point.at - place).norm());
        EXPECT_NEAR(scan.Distance(place, 2), least, 1e-12) << dimensions << " " << count;
      }
    }
  }
}

TEST(Scan, MeasuresToTheSideAndTheEndsOfASegment) {
  Scan scan(2, kDegree);
  scan.Set({}, {}, std::array<ScanSegment, 2>{{{{0, 0, 0}, {4, 0, 0}}, {{9, 9, 0}, {9, 9, 0}}}});
  EXPECT_DOUBLE_EQ(scan.Distance({1, -2, 0}, 10), 2);
  EXPECT_DOUBLE_EQ(scan.Distance({7, -4, 0}, 10), 5);
  EXPECT_DOUBLE_EQ(scan.Distance({9, 8, 0}, 10), 1);
}

TEST(Scan, NothingIsFreeButWhatAViewCovers) {
  Scan scan(2, kDegree);
  EXPECT_FALSE(scan.SawFree({1, 0, 0}));
  scan.Set(std::array<View, 1>{{{Position::Zero(), Position::UnitY(), 1.5 * kPi, 5}}}, {}, {});
  EXPECT_TRUE(scan.SawFree({0, 4.9, 0}));
  EXPECT_FALSE(scan.SawFree({0, 5.1, 0}));
  EXPECT_TRUE(scan.SawFree({1.01, -1, 0}));
  EXPECT_FALSE(scan.SawFree({0.99, -1, 0}));
  EXPECT_FALSE(scan.SawFree({NAN, 1, 0}));
}

TEST(Scan, NothingIsFreeBehindAWallOfPointsOrASegment) {
  const std::array<View, 1> views = {{{Position::Zero(), Position::UnitX(), 2 * kPi, 100}}};
  for (const double resolution : {0.25 * kDegree, 5 * kDegree}) {
    std::vector<ScanPoint> points;
    for (int i = 0; i * resolution < 2.4; ++i) points.push_back({{1, std::tan((i * resolution) - 1.2), 0}});
    const std::array<ScanSegment, 1> wall = {{{points.back().at, points.front().at}}};
    for (const bool as_points : {true, false}) {
      Scan scan(2, resolution);
      as_points ? scan.Set(views, points, {}) : scan.Set(views, {}, wall);
      for (int i = -1000; i <= 1000; ++i) {
        const Position hit(1, std::tan(i * 1e-3), 0);
        ASSERT_FALSE(scan.SawFree(hit * (1 + 2 * resolution))) << i;
        ASSERT_TRUE(scan.SawFree(hit * 0.75)) << i;
        ASSERT_TRUE(scan.SawFree(-3 * hit)) << i;
      }
    }
  }
}

}  // namespace
}  // namespace understudy::simulation

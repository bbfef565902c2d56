#include "model/look.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/limits.h"

namespace understudy::model {
namespace {

// In the order of Shape::Kind.
constexpr std::array<std::string_view, 4> kShapeKeys = {"polygon", "line", "circle", "flame"};
constexpr std::array<size_t, 4> kFewestPoints = {3, 2, 1, 2};

std::vector<Yaml> PairOf(const Yaml& list) {
  std::vector<Yaml> pair = list.Items(kMaxYamlValues);
  if (pair.size() == 2) return pair;
  list.Fail("a point is two coordinates, [x, y]");
  return {list, list};
}

void ReadOutline(const Yaml& item, Shape& shape) {
  const auto given = [&](std::string_view key) { return item[key].present(); };
  if (std::ranges::count_if(kShapeKeys, given) != 1) {
    item.Fail(fmt::format("needs exactly one of {}", fmt::join(kShapeKeys, ", ")));
    return;
  }
  const auto kind = static_cast<size_t>(std::ranges::find_if(kShapeKeys, given) - kShapeKeys.begin());
  const Yaml points = item[kShapeKeys[kind]];
  shape.kind = static_cast<Shape::Kind>(kind);
  for (const Yaml& point : points.Items(kMaxShapePoints)) {
    for (const Yaml& coordinate : PairOf(point)) shape.points.push_back(coordinate.Number());
  }
  if (shape.points.size() < 2 * kFewestPoints[kind]) {
    points.Fail(fmt::format("needs at least {} points, each [x, y]", kFewestPoints[kind]));
  }
  if (shape.kind == Shape::Kind::kPolygon) return;
  shape.width = item.Required("width").Number();
  if (shape.width <= 0) item["width"].Fail("must be above zero");
}

Shape ReadShape(const Yaml& item, Scope& scope) {
  item.AllowKeys({"polygon", "line", "circle", "flame", "width", "colour", "at", "angle", "scale"});
  Shape shape{.colour = std::string(item["colour"].Text())};
  ReadOutline(item, shape);
  if (const std::string& colour = shape.colour;
      !colour.empty() && (colour.size() != 7 || colour[0] != '#' ||
                          !std::all_of(colour.begin() + 1, colour.end(), absl::ascii_isxdigit))) {
    item["colour"].Fail("write a colour as \"#rrggbb\", with the quotes");
  }
  const auto read = [&](const Yaml& yaml, double fallback) {
    return yaml.present() ? scope.Read(yaml, "look").value : fallback;
  };
  const std::vector<Yaml> at = item["at"].present() ? PairOf(item["at"]) : std::vector(2, item["at"]);
  shape.pose = {read(at[0], 0), read(at[1], 0), read(item["angle"], 0), read(item["scale"], 1)};
  return shape;
}

}  // namespace

std::vector<Shape> ReadLook(const Yaml& list, Scope& scope) {
  std::vector<Shape> shapes;
  for (const Yaml& item : list.Items(kMaxShapes)) shapes.push_back(ReadShape(item, scope));
  return shapes;
}

}  // namespace understudy::model

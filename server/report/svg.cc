#include "report/svg.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "report/scale.h"
#include "report/table.h"

namespace understudy::report {
namespace {

using Mark = Series::Mark;
using Style = Series::Style;

// Okabe and Ito's colours, which readers with colour blindness can tell apart, with grey for their yellow.
constexpr std::array kPalette = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                 "#e69f00", "#56b4e9", "#000000", "#999999"};
constexpr const char* kLimitStroke = R"(stroke="#555" stroke-dasharray="2 3")";

// In pixels.
constexpr double kPlotWidth = 250;
constexpr double kPlotHeight = 150;
constexpr double kGap = 20;
constexpr double kLineHeight = 17;
constexpr double kCharacterWidth = 6.8;  // Generous, since the viewer chooses the font.

constexpr size_t kLongestLabel = 30;
// A limit is drawn if the axis then spans at most this many times what the data need.
constexpr double kMostStretch = 4;

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

double TextWidth(std::string_view text) {
  return kCharacterWidth * static_cast<double>(std::ranges::count_if(text, StartsCharacter));
}

std::string Shortened(const std::string& text) {
  size_t characters = 0;
  const auto cut =
      std::ranges::find_if(text, [&](char c) { return StartsCharacter(c) && ++characters > kLongestLabel; });
  return cut == text.end() ? text : std::string(text.begin(), cut) + "…";
}

// XML has no way to write control characters, U+FFFE or U+FFFF.
std::string Escaped(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\ufffe", " "}, {"\uffff", " "}});
}

const char* Colour(const Series& series) { return kPalette[static_cast<size_t>(series.colour) % kPalette.size()]; }

std::string Paint(const Series& series) {
  if (series.mark == Mark::kBand) return fmt::format(R"(fill="{}" fill-opacity="0.18")", Colour(series));
  if (series.mark == Mark::kBars || series.mark == Mark::kPoints) return fmt::format(R"(fill="{}")", Colour(series));
  constexpr std::array kStrokes = {R"(stroke-width="1.5")", R"(stroke-width="0.8" stroke-opacity="0.5")",
                                   R"(stroke-width="1.2" stroke-dasharray="5 3")"};
  return fmt::format(R"(fill="none" stroke="{}" {})", Colour(series), kStrokes[static_cast<int>(series.style)]);
}

Scale HorizontalScale(const Panel& panel) {
  Extent extent(panel.x);
  double margin = 0;
  for (const Series& series : panel.series) {
    for (const double x : series.x) extent.Add(x);
    if (series.mark == Mark::kPoints) margin = 0.05;
    if (series.mark == Mark::kBars && !series.x.empty()) {
      extent.Add(series.x.front() - 0.5);
      extent.Add(series.x.back() + 0.5);
    }
  }
  return {panel.x, extent, margin};
}

Scale VerticalScale(const Panel& panel) {
  Extent data(panel.y);
  for (const bool outliers : {false, true}) {
    if (!data.empty()) break;
    for (const Series& series : panel.series) {
      if (series.outlier != outliers) continue;
      for (const std::vector<double>* values : {&series.y, &series.low, &series.high}) {
        for (const double y : *values) data.Add(y);
      }
      if (series.mark == Mark::kBars) data.Add(0);
    }
  }
  Extent extent = data;
  for (const double limit : panel.limits) {
    Extent wider = data;
    wider.Add(limit);
    if (data.width() <= 0 || wider.width() <= kMostStretch * data.width()) extent.Add(limit);
  }
  return {panel.y, extent, 0.05};
}

// A panel with its place on the page.
struct Plot {
  // Values beyond the axes are drawn at their edge.
  double X(double value) const { return left + kPlotWidth * std::clamp(x.Position(value), 0.0, 1.0); }
  double Y(double value) const { return bottom() - kPlotHeight * std::clamp(y.Position(value), 0.0, 1.0); }
  double bottom() const { return top + kPlotHeight; }
  bool Shows(double limit) const { return y.Position(limit) >= 0 && y.Position(limit) <= 1; }

  static double WidestLabel(const Scale& scale) {
    double widest = 0;
    for (const Tick& tick : scale.ticks()) widest = std::max(widest, TextWidth(Shortened(tick.label)));
    return widest;
  }
  // Labels that would touch are written on a slant.
  bool slanted() const { return WidestLabel(x) * static_cast<double>(x.ticks().size()) > kPlotWidth; }
  double TickRoomBelow() const { return kLineHeight + (slanted() ? 0.7 * WidestLabel(x) : 0); }

  const Panel& panel;
  Scale x, y;
  double left = 0;
  double top = 0;
};

class Page {
 public:
  void Draw(const Figure& figure) {
    std::vector<Plot> plots;
    double room_left = 0;
    double room_below = 0;
    double room_above = 0;
    for (const Panel& panel : figure.panels) {
      const Plot& plot = plots.emplace_back(Plot{panel, HorizontalScale(panel), VerticalScale(panel)});
      room_left = std::max(room_left, Plot::WidestLabel(plot.y) + 1.5 * kLineHeight);
      room_below = std::max(room_below, plot.TickRoomBelow() + (panel.x.label.empty() ? 0 : kLineHeight));
      if (!panel.title.empty()) room_above = kLineHeight;
    }
    const size_t count = plots.size();
    const size_t columns = count == 4 ? 2 : std::clamp<size_t>(count, 1, count > 9 || count % 4 == 0 ? 4 : 3);
    const double cell_width = room_left + kPlotWidth + kGap;
    const double width = cell_width * static_cast<double>(columns) + kGap;
    width_ = std::max(width_, width);

    Legend(plots, kGap / 2 + room_left, width - kGap);
    for (size_t i = 0; i < count; ++i) {
      plots[i].left = kGap / 2 + room_left + cell_width * static_cast<double>(i % columns);
      plots[i].top = height_ + room_above;
      Draw(plots[i], room_left);
      if ((i + 1) % columns == 0 || i + 1 == count) height_ += room_above + kPlotHeight + room_below + kGap;
    }
    Paragraph(figure.caption, width - kGap);
  }

  std::string Finish() const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
        R"(font-family="Helvetica, Arial, sans-serif" font-size="11" fill="#222" stroke-linejoin="round">)"
        "\n"
        R"(<rect width="100%" height="100%" fill="#fff"/>)"
        "\n{2}</svg>\n",
        width_, height_, body_);
  }

 private:
  template <class... Values>
  void Write(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(body_), format, std::forward<Values>(values)...);
  }

  void Text(double x, double y, const std::string& text, std::string_view anchor, int angle = 0, int size = 11) {
    if (text.empty()) return;
    Write(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" font-size="{}")", x, y, anchor, size);
    if (angle != 0) Write(R"x( transform="rotate({} {:.1f} {:.1f})")x", angle, x, y);
    Write(">{}</text>\n", Escaped(text));
  }

  void Line(double x, double y, double right, double down, std::string_view paint) {
    Write("<path d=\"M{:.1f} {:.1f}l{:.1f} {:.1f}\" {}/>\n", x, y, right, down, paint);
  }

  void Box(double x, double y, double width, double height, std::string_view paint) {
    Write("<path d=\"M{:.1f} {:.1f}h{:.1f}v{:.1f}h{:.1f}z\" {}/>\n", x, y, width, height, -width, paint);
  }

  void Paragraph(const std::string& text, double right) {
    std::string line;
    const auto end_line = [&] {
      Text(kGap / 2, height_, std::exchange(line, ""), "start");
      height_ += kLineHeight;
    };
    for (const auto word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
      if (TextWidth(line + std::string(word)) > right) end_line();
      line += (line.empty() ? "" : " ") + std::string(word);
    }
    if (!line.empty()) end_line();
  }

  void Legend(const std::vector<Plot>& plots, double left, double right) {
    std::vector<std::string> shown;
    double x = left;
    const auto entry = [&](const std::string& label, bool filled, std::string_view paint) {
      if (label.empty() || std::ranges::count(shown, label) > 0) return;
      shown.push_back(label);
      const double width = 2 * kGap + TextWidth(Shortened(label));
      if (x > left && x + width > right) {
        x = left;
        height_ += kLineHeight;
      }
      filled ? Box(x, height_ - 9, kGap, 10, paint) : Line(x, height_ - 4, kGap, 0, paint);
      Text(x + kGap + 5, height_, Shortened(label), "start");
      x += width;
    };
    for (const Plot& plot : plots) {
      for (const Series& series : plot.panel.series) entry(series.label, series.mark > Mark::kSteps, Paint(series));
    }
    for (const Plot& plot : plots) {
      if (std::ranges::any_of(plot.panel.limits, [&](double y) { return plot.Shows(y); })) {
        entry("limit", false, kLimitStroke);
      }
    }
    if (!shown.empty()) height_ += kLineHeight;
  }

  void Draw(const Plot& plot, double room_left) {
    Axes(plot, room_left);
    const std::vector<Series>& all = plot.panel.series;
    const auto bars = static_cast<double>(std::ranges::count(all, Mark::kBars, &Series::mark));
    double bar = 0;
    for (const Series& series : all) {
      if (series.mark == Mark::kBars) {
        Marks(plot, series, 0.7 * ((bar++ + 0.5) / bars - 0.5), 0.7 / bars);
      } else if (series.mark == Mark::kPoints) {
        Marks(plot, series, 0, 0);
      } else {
        Curve(plot, series);
      }
    }
    for (const double limit : plot.panel.limits) {
      if (plot.Shows(limit)) Line(plot.left, plot.Y(limit), kPlotWidth, 0, kLimitStroke);
    }
  }

  void Axes(const Plot& plot, double room_left) {
    constexpr const char* kInk = R"(stroke="#222" stroke-width="0.8" stroke-linecap="square")";
    for (const Tick& tick : plot.y.ticks()) {
      const double y = plot.bottom() - kPlotHeight * tick.position;
      Line(plot.left, y, kPlotWidth, 0, R"(stroke="#e8e8e8" stroke-width="0.8")");
      Line(plot.left, y, -3, 0, kInk);
      Text(plot.left - 6, y + 4, Shortened(tick.label), "end");
    }
    const bool slanted = plot.slanted();
    for (const Tick& tick : plot.x.ticks()) {
      const double x = plot.left + kPlotWidth * tick.position;
      Line(x, plot.bottom(), 0, 3, kInk);
      Text(x, plot.bottom() + 15, Shortened(tick.label), slanted ? "end" : "middle", slanted ? -40 : 0);
    }
    Line(plot.left, plot.top, 0, kPlotHeight, kInk);
    Line(plot.left, plot.bottom(), kPlotWidth, 0, kInk);

    const auto label = [](const Axis& axis) { return Shortened(WithUnit(axis.label, axis.unit)); };
    const double middle = plot.left + kPlotWidth / 2;
    Text(middle, plot.top - 6, Shortened(plot.panel.title), "middle", 0, 12);
    Text(middle, plot.bottom() + plot.TickRoomBelow() + 14, label(plot.panel.x), "middle", 0, 12);
    Text(plot.left - room_left + 13, plot.top + kPlotHeight / 2, label(plot.panel.y), "middle", -90, 12);
  }

  // A line, steps or a band, as one piece for each run of values that can be drawn.
  void Curve(const Plot& plot, const Series& series) {
    const bool band = series.mark == Mark::kBand;
    const std::vector<double>& upper = band ? series.high : series.y;
    const std::vector<double>& lower = band ? series.low : series.y;
    const auto drawable = [&](size_t i) {
      return !std::isnan(plot.X(series.x[i]) + plot.Y(upper[i]) + plot.Y(lower[i]));
    };
    Write("<path d=\"");
    for (size_t begin = 0, end = 0; begin < series.x.size(); begin = end + 1) {
      for (end = begin; end < series.x.size() && drawable(end); ++end) {
        const double x = plot.X(series.x[end]);
        if (series.mark == Mark::kSteps && end > begin) {
          Write("H{:.1f}V{:.1f}", x, plot.Y(upper[end]));
        } else {
          Write("{}{:.1f} {:.1f}", end == begin ? 'M' : 'L', x, plot.Y(upper[end]));
        }
      }
      for (size_t i = end; band && i > begin; --i)
        Write("L{:.1f} {:.1f}", plot.X(series.x[i - 1]), plot.Y(lower[i - 1]));
    }
    Write("\" {}/>\n", Paint(series));
  }

  // Points, or bars of the given width, moved to the right by `shift`. Both are in the units of x.
  void Marks(const Plot& plot, const Series& series, double shift, double width) {
    const double base = plot.panel.y.logarithmic ? plot.bottom() : plot.Y(0);
    for (size_t i = 0; i < series.x.size(); ++i) {
      const double x = plot.X(series.x[i] + shift);
      const double y = plot.Y(series.y[i]);
      if (std::isnan(x + y)) continue;
      if (series.mark == Mark::kBars) {
        const double half = x - plot.X(series.x[i] + shift - width / 2);
        Box(x - half, y, 2 * half, base - y, Paint(series));
      } else {
        Write("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"2.5\" {}/>\n", x, y, Paint(series));
      }
      if (series.low.empty() || std::isnan(plot.Y(series.low[i]) + plot.Y(series.high[i]))) continue;
      Write("<path d=\"M{0:.1f} {1:.1f}h6m-3 0V{2:.1f}m-3 0h6\" fill=\"none\" stroke=\"#222\"/>\n", x - 3,
            plot.Y(series.low[i]), plot.Y(series.high[i]));
    }
  }

  std::string body_;
  double width_ = kGap;
  double height_ = kGap;  // Of what has been drawn.
};

}  // namespace

std::string RenderSvg(std::span<const Figure> figures) {
  Page page;
  for (const Figure& figure : figures) page.Draw(figure);
  return page.Finish();
}

}  // namespace understudy::report

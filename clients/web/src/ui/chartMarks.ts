// What a figure has that Chart.js does not draw: bands, bars with errors, limits, and shapes that tell lines apart.
import type { Chart, Plugin } from "chart.js";
import { clipArea, drawPoint, unclipArea } from "chart.js/helpers";

import {
  Figure_Series_Mark as Mark,
  Figure_Series_Style as Style,
  type Figure_Panel as Panel,
  type Figure_Series as Series,
} from "@/gen/understudy/v1/report_pb";

// The colours are those of the server's SVG. Each has a shape, so that no series is known by its colour alone.
const paints = [
  { colour: "#0072b2", shape: "circle", sign: "●" },
  { colour: "#d55e00", shape: "rect", sign: "■" },
  { colour: "#009e73", shape: "triangle", sign: "▲" },
  { colour: "#cc79a7", shape: "rectRot", sign: "◆" },
  { colour: "#e69f00", shape: "cross", sign: "+" },
  { colour: "#56b4e9", shape: "crossRot", sign: "×" },
  { colour: "#000000", shape: "star", sign: "✳" },
  { colour: "#999999", shape: "line", sign: "–" },
] as const;

const strokes = new Set(["cross", "crossRot", "star", "line"]);

export function paintOf(series: Series) {
  const paint = paints[Math.abs(series.colour) % paints.length]!;
  const opacity = series.mark === Mark.BAND ? "33" : series.style === Style.FAINT ? "66" : "";
  return { ...paint, colour: paint.colour + opacity };
}

/** In units of x. A panel's bars stand side by side. */
export function barShift(panel: Panel, series: Series) {
  const bars = panel.series.filter((one) => one.mark === Mark.BARS);
  return { centre: 0.7 * ((bars.indexOf(series) + 0.5) / bars.length - 0.5), width: 0.7 / bars.length };
}

function penOf(chart: Chart) {
  const { ctx, scales, chartArea } = chart;
  const x = (value: number) => scales.x!.getPixelForValue(value);
  // Zero has no place on a logarithmic axis, and is drawn at its foot.
  const y = (value: number) =>
    value <= 0 && scales.y!.type === "logarithmic" ? chartArea.bottom : scales.y!.getPixelForValue(value);
  const line = (x0: number, y0: number, x1: number, y1: number) => {
    ctx.beginPath();
    ctx.moveTo(x0, y0);
    ctx.lineTo(x1, y1);
    ctx.stroke();
  };
  const shape = (series: Series, atX: number, atY: number) => {
    const paint = paintOf(series);
    ctx.fillStyle = ctx.strokeStyle = paint.colour;
    drawPoint(
      ctx,
      { pointStyle: paint.shape, radius: strokes.has(paint.shape) ? 5.5 : 3.5, borderWidth: 1.5 },
      atX,
      atY,
    );
  };
  return { ctx, x, y, line, shape, area: chartArea };
}
type Pen = ReturnType<typeof penOf>;

function drawBand({ ctx, x, y }: Pen, series: Series) {
  ctx.fillStyle = paintOf(series).colour;
  const known = (index: number) => Number.isFinite(series.x[index]! + series.low[index]! + series.high[index]!);
  ctx.beginPath();
  for (let first = 0, end = 0; first < series.x.length; first = ++end) {
    ctx.moveTo(x(series.x[first]!), y(series.low[first]!));
    for (; known(end); ++end) ctx.lineTo(x(series.x[end]!), y(series.high[end]!));
    for (let index = end - 1; index >= first; --index) ctx.lineTo(x(series.x[index]!), y(series.low[index]!));
  }
  ctx.fill();
}

function drawBars({ ctx, x, y, shape }: Pen, panel: Panel, series: Series, marked: boolean) {
  const { centre, width } = barShift(panel, series);
  series.y.forEach((value, index) => {
    const middle = series.x[index]! + centre;
    const pixels = Math.min(x(middle + width) - x(middle), 80) * 0.94;
    ctx.fillStyle = paintOf(series).colour;
    ctx.fillRect(x(middle) - pixels / 2, y(0), pixels, y(value) - y(0));
    if (marked && series.label && pixels > 6) shape(series, x(middle), y(0) + (value < 0 ? -6 : 6));
  });
}

function drawErrors({ ctx, x, y, line }: Pen, panel: Panel, series: Series) {
  const shift = series.mark === Mark.BARS ? barShift(panel, series).centre : 0;
  ctx.strokeStyle = series.mark === Mark.BARS ? "#222" : paintOf(series).colour;
  series.low.forEach((low, index) => {
    const [at, bottom, top] = [x(series.x[index]! + shift), y(low), y(series.high[index]!)];
    line(at, bottom, at, top);
    for (const end of [bottom, top]) line(at - 3, end, at + 3, end);
  });
}

/** A few along a line, staggered so that those of lines that coincide are all seen. */
function drawShapes({ x, y, shape }: Pen, series: Series) {
  for (let share = (1 + (Math.abs(series.colour) % 4)) / 16; share < 1; share += 1 / 3.9) {
    const place = share * (series.y.length - 1);
    const [index, onward] = [Math.floor(place), place % 1];
    const between = (pixel: Pen["x"], values: number[], by: number) =>
      (1 - by) * pixel(values[index]!) + by * pixel(values[index + 1]!);
    if (!Number.isFinite(series.y[index]! + series.y[index + 1]!)) continue;
    shape(series, between(x, series.x, onward), between(y, series.y, series.mark === Mark.STEPS ? 0 : onward));
  }
}

/** With `marked`, lines and bars carry their colour's shape. */
export function marksPlugin(panel: Panel, marked: boolean): Plugin<"scatter"> {
  const clipped = (draw: (pen: Pen) => void) => (chart: Chart) => {
    clipArea(chart.ctx, chart.chartArea);
    chart.ctx.lineWidth = 1.3;
    draw(penOf(chart));
    unclipArea(chart.ctx);
  };
  return {
    id: "marks",
    beforeDatasetsDraw: clipped((pen) => {
      for (const series of panel.series) {
        if (series.mark === Mark.BAND) drawBand(pen, series);
        if (series.mark === Mark.BARS) drawBars(pen, panel, series, marked);
      }
      pen.ctx.strokeStyle = "#555";
      pen.ctx.setLineDash([2, 3]);
      for (const limit of panel.limits) pen.line(pen.area.left, pen.y(limit), pen.area.right, pen.y(limit));
    }),
    afterDatasetsDraw: clipped((pen) => {
      for (const series of panel.series) {
        if (series.mark === Mark.BARS || series.mark === Mark.POINTS) drawErrors(pen, panel, series);
        else if (marked && series.mark !== Mark.BAND) drawShapes(pen, series);
      }
    }),
  };
}

// One panel of a figure as a Chart.js configuration.
import {
  Chart,
  LinearScale,
  LineElement,
  LogarithmicScale,
  PointElement,
  ScatterController,
  Tooltip,
  type ChartConfiguration,
  type ChartDataset,
  type ScaleOptions,
} from "chart.js";

import {
  Figure_Series_Mark as Mark,
  Figure_Series_Style as Style,
  type Figure_Axis as Axis,
  type Figure_Panel as Panel,
  type Figure_Series as Series,
} from "@/gen/understudy/v1/report_pb";

import { barShift, marksPlugin, paintOf } from "./chartMarks";
import { formatNumber, withUnit } from "./format";

Chart.register(ScatterController, LineElement, PointElement, LinearScale, LogarithmicScale, Tooltip);
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.color = "#4a5465";
Chart.defaults.borderColor = "#e9ecf1";

type Range = { min: number; max: number };

function rangeOf(lists: number[][], logarithmic = false): Range | undefined {
  let [min, max] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (!Number.isFinite(value) || (logarithmic && value <= 0)) continue;
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
  }
  return min <= max ? { min, max } : undefined;
}

/** Room for all but the outliers, and for limits that are near. */
export function verticalRange({ series, limits, y }: Panel): Range {
  const logarithmic = y?.logarithmic;
  const values = (of: Series[]) => of.flatMap((one) => [one.y, one.low, one.high, one.mark === Mark.BARS ? [0] : []]);
  const data = rangeOf(values(series.filter((one) => !one.outlier)), logarithmic) ??
    rangeOf(values(series), logarithmic) ?? { min: logarithmic ? 1 : 0, max: 1 };
  if (logarithmic) {
    return { min: 10 ** Math.floor(Math.log10(data.min)), max: 10 ** Math.floor(Math.log10(data.max) + 1) };
  }
  const reach = (data.max - data.min) / 2;
  const near = limits.filter((limit) => limit >= data.min - reach && limit <= data.max + reach);
  const { min, max } = rangeOf([[data.min, data.max], near])!;
  const size = Math.max(Math.abs(min), Math.abs(max));
  // A narrower range is rounding errors around a constant.
  const flat = max - min <= Math.max(1e-6 * size, 1e-12);
  const room = flat ? (size < 1e-12 ? 1 : 0.1 * size) : 0.07 * (max - min);
  return { min: min - room, max: max + room };
}

function horizontalRange({ series, x }: Panel): Range | undefined {
  const range = rangeOf(
    series.map((one) => one.x),
    x?.logarithmic,
  );
  if (!range || range.min === range.max || x?.logarithmic) return undefined;
  const marks = series.some((one) => one.mark === Mark.BARS || one.mark === Mark.POINTS);
  const room = marks ? (x?.whole ? 0.5 : 0.04 * (range.max - range.min)) : 0;
  return { min: range.min - room, max: range.max + room };
}

function scaleOf(axis: Axis | undefined, range: Range | undefined): ScaleOptions<"linear" | "logarithmic"> {
  const title = { display: !!axis?.label, text: withUnit(axis?.label ?? "", axis?.unit ?? ""), padding: 2 };
  const names = axis?.categories ?? [];
  if (names.length > 0) {
    return {
      title,
      min: -0.5,
      max: names.length - 0.5,
      grid: { display: false },
      afterBuildTicks: (scale) => (scale.ticks = names.map((_, value) => ({ value }))),
      ticks: { autoSkip: false, callback: (value) => names[Number(value)] },
    };
  }
  const ticks = { maxTicksLimit: 7, maxRotation: 0, callback: (value: unknown) => formatNumber(Number(value), 8) };
  if (!axis?.logarithmic) {
    return { title, ...range, ticks: { ...ticks, includeBounds: false, precision: axis?.whole ? 0 : undefined } };
  }
  return {
    type: "logarithmic",
    title,
    ...range,
    ticks,
    afterBuildTicks(scale) {
      const decades = scale.ticks.filter(
        ({ value }) => Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-9,
      );
      if (decades.length > 1) scale.ticks = decades;
    },
  };
}

/** Bars and bands are drawn by the plugin, so for those this only gives the tooltip its points. */
function datasetOf(panel: Panel, series: Series): ChartDataset<"scatter"> {
  const { colour, shape } = paintOf(series);
  const shift = series.mark === Mark.BARS ? barShift(panel, series).centre : 0;
  const drawable = (y: number) => Number.isFinite(y) && (y > 0 || !panel.y?.logarithmic);
  const line = series.mark === Mark.LINE || series.mark === Mark.STEPS;
  return {
    label: series.label,
    data: series.y.map((y, index) => ({ x: series.x[index]! + shift, y: drawable(y) ? y : NaN })),
    showLine: line,
    stepped: series.mark === Mark.STEPS,
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: series.style === Style.FAINT ? 1 : 1.8,
    borderDash: series.style === Style.DASHED ? [6, 4] : [],
    borderJoinStyle: "round",
    pointStyle: shape,
    pointRadius: series.mark === Mark.POINTS || (line && series.y.length === 1) ? (series.y.length > 100 ? 2 : 4) : 0,
  };
}

/** Whether it shows a plane, such as `body.x` and `body.y`, in which a circle should look round. */
export const isPlane = ({ x, y }: Panel) => /(^|\.)x$/.test(x?.label ?? "") && /(^|\.)[yz]$/.test(y?.label ?? "");

function rangesOf(panel: Panel): [Range | undefined, Range] {
  const [x, y] = [horizontalRange(panel), verticalRange(panel)];
  if (!x || !isPlane(panel)) return [x, y];
  const span = Math.max(x.max - x.min, y.max - y.min);
  const widened = ({ min, max }: Range) => ({ min: (min + max - span) / 2, max: (min + max + span) / 2 });
  return [widened(x), widened(y)];
}

export function chartOf(panel: Panel, marked: boolean): ChartConfiguration<"scatter"> {
  const [x, y] = rangesOf(panel);
  return {
    type: "scatter",
    data: { datasets: panel.series.map((series) => datasetOf(panel, series)) },
    plugins: [marksPlugin(panel, marked)],
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { right: 8, top: 4 } },
      interaction: { mode: "nearest", intersect: false },
      scales: { x: scaleOf(panel.x, x), y: scaleOf(panel.y, y) },
      plugins: {
        tooltip: {
          filter: (_, index) => index < 4,
          callbacks: {
            label({ dataset, parsed }) {
              const x = panel.x?.categories[Math.round(parsed.x!)] ?? formatNumber(parsed.x!);
              return `${dataset.label ?? ""} ${formatNumber(parsed.y!)} at ${x}`;
            },
          },
        },
      },
    },
  };
}

export { Chart };

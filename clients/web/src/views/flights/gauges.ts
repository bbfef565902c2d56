// The numbers over a scene's picture, in the page's pixels.
import type { Column } from "@/gen/understudy/v1/common_pb";
import type { Scenery } from "@/gen/understudy/v1/flights_pb";
import { formatNumber, withUnit } from "@/ui/format";

import { colours } from "./backdrop";
import type { Picture } from "./film";

type Context = CanvasRenderingContext2D;

const rowHeight = 18;
const mostRows = 12;

function plate(context: Context, x: number, y: number, width: number, height: number, paint = "#070b1ad0") {
  context.beginPath();
  context.roundRect(x, y, width, height, 8);
  context.fillStyle = paint;
  context.fill();
}

function write(context: Context, text: string, x: number, y: number, align: CanvasTextAlign, paint = colours.text) {
  context.textAlign = align;
  context.textBaseline = "middle";
  context.fillStyle = paint;
  context.fillText(text, x, y);
}

/** A bar for each value, and a notch for each mark. Without limits, a bar shows the arctangent. */
function drawBars(
  context: Context,
  columns: Column[],
  values: number[],
  marks: number[],
  x: number,
  y: number,
  width: number,
) {
  for (const [row, { name, min, max }] of columns.slice(0, mostRows).entries()) {
    const middle = y + rowHeight * (row + 0.5);
    const share = (value: number) =>
      min !== undefined && max !== undefined ? (value - min) / (max - min) : 0.5 + Math.atan(value) / Math.PI;
    const place = (value: number) => x + width * Math.min(Math.max(share(value), 0), 1);
    write(context, name.slice(0, 12), x - 8, middle, "right");
    context.fillStyle = "#ffffff22";
    context.fillRect(x, middle - 3, width, 6);
    context.fillStyle = colours.backup;
    context.fillRect(place(0), middle - 3, place(values[row] ?? 0) - place(0), 6);
    context.fillStyle = colours.body;
    context.fillRect(place(marks[row] ?? NaN) - 1, middle - 6, 2, 12);
  }
}

/** For a scene with neither a body nor a look. */
export function drawStates(
  context: Context,
  scenery: Scenery,
  { frame }: Picture,
  width: number,
  height: number,
): void {
  const top = (height - rowHeight * Math.min(scenery.states.length, mostRows)) / 2;
  context.font = "14px system-ui, sans-serif";
  drawBars(context, scenery.states, frame.state, frame.state, width / 4, top, width / 2);
  for (const [row, { unit }] of scenery.states.slice(0, mostRows).entries()) {
    const text = withUnit(formatNumber(frame.state[row]!, 3), unit);
    write(context, text, 0.75 * width + 8, top + rowHeight * (row + 0.5), "left");
  }
}

/** The controls that acted, with a notch for what was asked, and the clearance. */
export function drawControls(context: Context, scenery: Scenery, { frame }: Picture, height: number): void {
  context.font = "12px system-ui, sans-serif";
  const lines = [];
  if (Math.abs(frame.clearance) < 1e9) lines.push(`clearance ${frame.clearance.toFixed(2)}`);
  if (scenery.dimensions === 3) lines.push(`height ${frame.body[2]!.toFixed(2)}`);
  const rows = Math.min(scenery.controls.length, mostRows);
  const top = height - 18 - rowHeight * (rows + lines.length);
  const names = Math.max(0, ...scenery.controls.map(({ name }) => context.measureText(name.slice(0, 12)).width));
  plate(context, 12, top - 6, names + 128, height - top - 6);
  drawBars(context, scenery.controls, frame.control, frame.asked, names + 30, top, 100);
  for (const [row, line] of lines.entries()) write(context, line, 22, top + rowHeight * (rows + row + 0.5), "left");
}

/** The clock, and a sign while the pilot is overruled. */
export function drawSigns(context: Context, clock: number, glow: number, width: number): void {
  context.font = "600 14px system-ui, sans-serif";
  plate(context, 12, 12, 72, 28);
  write(context, `${clock.toFixed(1)} s`, 74, 26.5, "right");
  context.globalAlpha = glow;
  plate(context, width - 122, 12, 110, 28, colours.assist);
  write(context, "Assisting", width - 67, 26.5, "center", colours.skyTop);
  context.globalAlpha = 1;
}

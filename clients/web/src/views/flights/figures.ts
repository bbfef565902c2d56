// What moves in a scene. Each function draws in the plane's own coordinates; `pixel` is the length of one there.
import { Scenery_Shape_Kind as Kind, type Scenery, type Scenery_Shape } from "@/gen/understudy/v1/flights_pb";

import { colours, pathOf } from "./backdrop";
import type { Picture } from "./film";

type Context = CanvasRenderingContext2D;

function circle(context: Context, x: number, y: number, radius: number) {
  context.beginPath();
  context.arc(x, y, Math.max(radius, 0), 0, 2 * Math.PI);
}

/** From 0 to 1, and always the same for the same number. */
const noise = (seed: number) => Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1;

function drawFlame(context: Context, { points, width, colour }: Scenery_Shape, power: number, time: number) {
  if (!(power > 0.02)) return;
  const [x = 0, y = 0, tipX = 0, tipY = 0] = points;
  const length = Math.hypot(tipX - x, tipY - y) * power * (0.88 + 0.24 * noise(time + x));
  if (!Number.isFinite(length)) return;
  context.translate(x, y);
  context.rotate(Math.atan2(tipY - y, tipX - x));
  for (const [size, paint] of [
    [1, colour || "#ff8a2b"],
    [0.55, "#fff3c4"],
  ] as const) {
    const fade = context.createLinearGradient(0, 0, length * size, 0);
    fade.addColorStop(0.35, paint);
    fade.addColorStop(1, `${paint}30`);
    context.fillStyle = fade;
    context.beginPath();
    context.moveTo(0, (width * size) / 2);
    context.quadraticCurveTo(0.3 * length * size, 0.8 * width * size, length * size, 0);
    context.quadraticCurveTo(0.3 * length * size, -0.8 * width * size, 0, (-width * size) / 2);
    context.fill();
  }
}

export function drawShapes(context: Context, scenery: Scenery, picture: Picture): void {
  for (const [index, shape] of scenery.shapes.entries()) {
    const [x = 0, y = 0, angle = 0, scale = 1] = picture.poses.slice(4 * index, 4 * index + 4);
    if (!Number.isFinite(x + y + angle + scale)) continue;
    context.save();
    context.translate(x, y);
    context.rotate(angle);
    if (shape.kind !== Kind.FLAME) context.scale(scale, scale);
    context.fillStyle = context.strokeStyle = shape.colour || colours.body;
    context.lineWidth = shape.width;
    if (shape.kind === Kind.POLYGON) context.fill(pathOf(shape.points));
    if (shape.kind === Kind.LINE) context.stroke(pathOf(shape.points));
    if (shape.kind === Kind.FLAME && !picture.last) drawFlame(context, shape, scale, picture.time);
    for (let i = 0; shape.kind === Kind.CIRCLE && i < shape.points.length; i += 2) {
      circle(context, shape.points[i]!, shape.points[i + 1]!, shape.width / 2);
      context.fill();
    }
    context.restore();
  }
}

/** The circles that must touch nothing. `glow`, from 0 to 1, is how lately the pilot was overruled. */
export function drawBody(context: Context, scenery: Scenery, picture: Picture, pixel: number, glow: number): void {
  for (const [index, { radius }] of scenery.body.entries()) {
    circle(context, picture.body[3 * index]!, picture.body[3 * index + 1]!, Math.max(radius, 3 * pixel));
    context.fillStyle = scenery.shapes.length > 0 ? "#ffffff0a" : colours.body;
    context.fill();
    context.strokeStyle = "#ffffff38";
    context.lineWidth = pixel;
    context.stroke();
    context.globalAlpha = glow;
    context.fillStyle = `${colours.assist}22`;
    context.fill();
    context.strokeStyle = colours.assist;
    context.lineWidth = 3.5 * pixel;
    context.stroke();
    context.globalAlpha = 1;
  }
}

/** One that the body would pass above or below is only a dashed ring. */
export function drawObstacles(context: Context, scenery: Scenery, picture: Picture, pixel: number): void {
  for (let i = 0; i < picture.obstacles.length; i += 4) {
    const [x = 0, y = 0, z = 0, radius = 0] = picture.obstacles.slice(i, i + 4);
    if (!Number.isFinite(x + y + radius) || radius < 0) continue;
    const level = !(Math.abs(z - picture.body[2]!) > radius + (scenery.body[0]?.radius ?? 0));
    const shade = context.createRadialGradient(x - radius / 3, y + radius / 3, 0, x, y, radius);
    shade.addColorStop(0, "#c9705f");
    shade.addColorStop(1, "#6f3238");
    circle(context, x, y, Math.max(radius, 2 * pixel));
    context.fillStyle = shade;
    if (level) context.fill();
    context.setLineDash(level ? [] : [4 * pixel, 5 * pixel]);
    context.strokeStyle = "#f0a08c";
    context.lineWidth = 1.5 * pixel;
    context.stroke();
    context.setLineDash([]);
  }
}

/** Where the body has been: thicker where the pilot was overruled. */
export function drawTrail(context: Context, { trail }: Picture, pixel: number): void {
  const [flown, assisted] = [new Path2D(), new Path2D()];
  for (let i = 1; i < trail.length; ++i) {
    const [from, to] = [trail[i - 1]!, trail[i]!];
    pathOf([...from.body.slice(0, 2), ...to.body.slice(0, 2)], to.intervened ? assisted : flown);
  }
  context.strokeStyle = "#8f9dbd";
  context.lineWidth = 1.5 * pixel;
  context.stroke(flown);
  context.strokeStyle = colours.assist;
  context.lineWidth = 4 * pixel;
  context.stroke(assisted);
}

/** The filter's way to rest, and a ring where it ends. */
export function drawBackup(context: Context, scenery: Scenery, picture: Picture, pixel: number): void {
  const { backup } = picture.frame;
  if (backup.length === 0 || picture.last) return;
  context.strokeStyle = colours.backup;
  context.lineWidth = 2.5 * pixel;
  context.setLineDash([pixel, 7 * pixel]);
  context.stroke(pathOf(backup));
  context.strokeStyle = `${colours.backup}90`;
  context.lineWidth = 1.5 * pixel;
  context.setLineDash([6 * pixel, 6 * pixel]);
  circle(context, backup.at(-2)!, backup.at(-1)!, Math.max(scenery.body[0]!.radius, 5 * pixel));
  context.stroke();
  context.setLineDash([]);
}

/** Sparks round the body. `share` runs from 0 to 1 as they fly apart and fade. */
export function drawBurst(context: Context, picture: Picture, pixel: number, share: number, paints: string[]): void {
  context.globalAlpha = 1 - share ** 2;
  for (let spark = 1; spark <= 70; ++spark) {
    const angle = 2 * Math.PI * noise(spark);
    const distance = pixel * (30 + 150 * noise(spark + 0.5)) * (1 - (1 - share) ** 3);
    const [x = NaN, y = NaN] = picture.body;
    circle(
      context,
      x + distance * Math.cos(angle),
      y + distance * Math.sin(angle),
      pixel * (1 + 3 * noise(-spark / 3)),
    );
    context.fillStyle = paints[spark % paints.length]!;
    context.fill();
  }
  context.globalAlpha = 1;
}

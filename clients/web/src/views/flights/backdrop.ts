// What stands still in a scene: its walls, the space between them and its goal.
import type { Scenery, Scenery_Region } from "@/gen/understudy/v1/flights_pb";

export const colours = {
  wall: "#2b3346",
  edge: "#77849f",
  skyTop: "#070b1a",
  skyBottom: "#15234a",
  goal: "#3ddc84",
  body: "#eef2fa",
  backup: "#5fd4ff",
  assist: "#ffb340",
  text: "#dfe6f5",
};

/** Where the plane lies on a canvas. */
export interface Camera {
  width: number;
  height: number;
  /** The canvas's pixels to one of the page's. */
  ratio: number;
  transform: DOMMatrix;
  /** The length in the plane of one of the page's pixels. */
  pixel: number;
}

export function cameraFor(view: number[], width: number, height: number, ratio: number): Camera {
  const [left = -1, bottom = -1, right = 1, top = 1] = view;
  const scale = Math.min(width / (right - left), height / (top - bottom));
  const [x, y] = [(width - scale * (left + right)) / 2, (height + scale * (bottom + top)) / 2];
  return { width, height, ratio, transform: new DOMMatrix([scale, 0, 0, -scale, x, y]), pixel: ratio / scale };
}

export function pathOf(points: number[], path = new Path2D()): Path2D {
  for (let i = 0; i < points.length; i += 2) path[i === 0 ? "moveTo" : "lineTo"](points[i]!, points[i + 1]!);
  return path;
}

function regionOf(region?: Scenery_Region): Path2D {
  const path = new Path2D();
  for (const outline of region?.outlines ?? []) pathOf(outline.points, path).closePath();
  return path;
}

/** All that the body can reach, and `extra` more. */
function fillRooms(context: CanvasRenderingContext2D, scenery: Scenery, camera: Camera, extra: number) {
  for (const { room, radius } of scenery.body) {
    const path = regionOf(room);
    context.setTransform(camera.transform);
    context.lineJoin = "round";
    context.lineWidth = Math.max(2 * (radius + extra), camera.pixel / 10);
    context.fill(path, "evenodd");
    context.stroke(path);
  }
  context.resetTransform();
}

function drawGoal(context: CanvasRenderingContext2D, scenery: Scenery, camera: Camera) {
  const goal = regionOf(scenery.goal);
  context.setTransform(camera.transform);
  context.fillStyle = `${colours.goal}1c`;
  context.fill(goal, "evenodd");
  for (const [width, alpha] of [
    [14, "18"],
    [7, "30"],
    [2.5, "ff"],
  ] as const) {
    context.strokeStyle = colours.goal + alpha;
    context.lineWidth = width * camera.pixel;
    context.stroke(goal);
  }
  context.resetTransform();

  // Its name goes by the point of its edge that is nearest to the middle of the picture, a little way inside.
  const inverse = camera.transform.inverse();
  const inside = (x: number, y: number) => {
    const point = inverse.transformPoint({ x, y });
    return context.isPointInPath(goal, point.x, point.y, "evenodd");
  };
  const step = 12 * camera.ratio;
  const spots: [number, number][] = [];
  for (let y = camera.height / 2 - step * Math.floor(camera.height / 2 / step); y < camera.height; y += 2 * step) {
    for (let x = 0; x < camera.width; x += step) {
      if (inside(x - 4 * step, y) && inside(x + 4 * step, y)) spots.push([x, y]);
    }
  }
  const distance = ([x, y]: [number, number]) => Math.hypot(x - camera.width / 2, y - camera.height / 2);
  const [spot] = spots.sort((first, second) => distance(first) - distance(second));
  context.font = `600 ${14 * camera.ratio}px system-ui, sans-serif`;
  context.textAlign = "center";
  context.fillStyle = colours.goal;
  if (spot) context.fillText("G O A L", ...spot);
}

export function drawBackdrop(canvas: HTMLCanvasElement, scenery: Scenery, camera: Camera): void {
  const { width, height } = Object.assign(canvas, { width: camera.width, height: camera.height });
  const context = canvas.getContext("2d")!;
  const walled = scenery.body.some((part) => part.room);
  if (walled) fillRooms(context, scenery, camera, 0);
  else context.fillRect(0, 0, width, height);

  context.globalCompositeOperation = "source-atop";
  const sky = context.createLinearGradient(0, 0, 0, height);
  sky.addColorStop(0, colours.skyTop);
  sky.addColorStop(1, colours.skyBottom);
  context.fillStyle = sky;
  context.fillRect(0, 0, width, height);
  if (scenery.goal?.outlines.length) drawGoal(context, scenery, camera);

  context.globalCompositeOperation = "destination-over";
  context.fillStyle = context.strokeStyle = colours.edge;
  if (walled) fillRooms(context, scenery, camera, 2 * camera.pixel);
  context.strokeStyle = "#ffffff0d";
  context.lineWidth = 2 * camera.ratio;
  context.beginPath();
  for (let x = 0; x < width + height; x += 14 * camera.ratio) {
    context.moveTo(x, 0);
    context.lineTo(x - height, height);
  }
  context.stroke();
  context.fillStyle = colours.wall;
  context.fillRect(0, 0, width, height);
}

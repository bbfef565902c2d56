// Draws any scene from its scenery, once for each frame of the display in which anything has changed.
import "./flights.css";

import { useLayoutEffect, useRef } from "preact/hooks";

import type { Scenery } from "@/gen/understudy/v1/flights_pb";

import { cameraFor, colours, drawBackdrop, type Camera } from "./backdrop";
import { drawBackup, drawBody, drawBurst, drawObstacles, drawShapes, drawTrail } from "./figures";
import type { Picture } from "./film";
import { drawControls, drawSigns, drawStates } from "./gauges";

interface Props {
  scenery: Scenery;
  picture(): Picture;
  /** Such as "crash", once that is known. */
  outcome?: string;
  /** For a participant, who gets the time that is left and no gauges. */
  timeLimit?: number;
}

const glowMilliseconds = 250;
const burstMilliseconds = 1100;
const bursts: Record<string, string[]> = {
  crash: ["#ff8a2b", "#fff3c4", "#d8452f"],
  success: [colours.goal, colours.body, colours.backup],
};

class Drawing {
  private readonly backdrop = document.createElement("canvas");
  private readonly calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  private view: number[];
  private camera?: Camera;
  private overruledAt = -Infinity;
  private endedAt = Infinity;
  private shown = "";

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly scenery: Scenery,
  ) {
    this.view = scenery.view;
  }

  draw(picture: Picture, { outcome = "", timeLimit }: Props, now: number): void {
    const { canvas, scenery } = this;
    const { frame } = picture;
    const camera = this.aim(picture);
    if (frame.intervened && !picture.last) this.overruledAt = now;
    this.endedAt = picture.last && outcome in bursts ? Math.min(this.endedAt, now) : Infinity;
    const glow = Math.max(1 - (now - this.overruledAt) / glowMilliseconds, 0);
    const burst = this.calm ? 1 : Math.min((now - this.endedAt) / burstMilliseconds, 1);
    if (this.shown === (this.shown = [picture.time, frame.tick, glow, burst].join())) return;

    const context = canvas.getContext("2d", { alpha: false })!;
    context.resetTransform();
    context.drawImage(this.backdrop, 0, 0);
    context.setTransform(camera.transform);
    context.lineCap = context.lineJoin = "round";
    drawTrail(context, picture, camera.pixel);
    drawBody(context, scenery, picture, camera.pixel, glow);
    drawShapes(context, scenery, picture);
    drawObstacles(context, scenery, picture, camera.pixel);
    drawBackup(context, scenery, picture, camera.pixel);
    if (burst >= 0 && burst < 1) drawBurst(context, picture, camera.pixel, burst, bursts[outcome]!);

    const [width, height] = [camera.width / camera.ratio, camera.height / camera.ratio];
    context.setTransform(camera.ratio, 0, 0, camera.ratio, 0, 0);
    if (scenery.view.length === 0) drawStates(context, scenery, picture, width, height);
    if (timeLimit === undefined) drawControls(context, scenery, picture, height);
    drawSigns(context, timeLimit === undefined ? picture.time : Math.max(timeLimit - picture.time, 0), glow, width);
    Object.assign(canvas.dataset, { tick: frame.tick, sequence: frame.sequence });
  }

  /** The view widens if the body leaves it. */
  private aim({ body: [x = NaN, y = NaN] }: Picture): Camera {
    const [left = NaN, bottom = NaN, right = NaN, top = NaN] = this.view;
    const outside = Number.isFinite(x + y) && (x < left || x > right || y < bottom || y > top);
    if (outside) {
      const room = Math.max(right - left, top - bottom) / 4;
      this.view = [
        Math.min(left, x - room),
        Math.min(bottom, y - room),
        Math.max(right, x + room),
        Math.max(top, y + room),
      ];
    }
    const pixels = (size: number) => Math.max(Math.round(size * devicePixelRatio), 1);
    const [width, height] = [pixels(this.canvas.clientWidth), pixels(this.canvas.clientHeight)];
    if (!outside && this.camera?.width === width && this.camera.height === height) return this.camera;
    Object.assign(this.canvas, { width, height });
    this.camera = cameraFor(this.view, width, height, devicePixelRatio);
    drawBackdrop(this.backdrop, this.scenery, this.camera);
    this.shown = "";
    return this.camera;
  }
}

export function SceneCanvas(props: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const newest = useRef(props);
  newest.current = props;
  useLayoutEffect(() => {
    const drawing = new Drawing(canvas.current!, props.scenery);
    let request = requestAnimationFrame(function draw(now) {
      request = requestAnimationFrame(draw);
      drawing.draw(newest.current.picture(), newest.current, now);
    });
    return () => cancelAnimationFrame(request);
  }, [props.scenery]);
  return <canvas ref={canvas} role="img" aria-label={`The scene ${props.scenery.scene}`} />;
}

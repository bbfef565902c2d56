// An episode's frames, and the picture at any time between them.
import type { Frame } from "@/gen/understudy/v1/flights_pb";

export interface Picture {
  time: number;
  body: number[];
  obstacles: number[];
  poses: number[];
  /** What is not blended: the controls, the decision and the backup. */
  frame: Frame;
  /** The frames of the last few seconds. */
  trail: Frame[];
  /** Whether this is the episode's end. */
  last: boolean;
}

const trailSeconds = 4;

/** In groups of `size`. A group for which `jumps` holds is not blended. */
function blend(
  from: number[],
  to: number[],
  share: number,
  size: number,
  jumps?: (a: number[], b: number[]) => boolean,
) {
  if (from.length !== to.length) return to;
  const values: number[] = [];
  for (let i = 0; i < to.length; i += size) {
    const [a, b] = [from.slice(i, i + size), to.slice(i, i + size)];
    values.push(...(jumps?.(a, b) ? b : b.map((value, j) => a[j]! + share * (value - a[j]!))));
  }
  return values;
}

const relaunched = (a: number[], b: number[]) => Math.hypot(b[0]! - a[0]!, b[1]! - a[1]!) > 4 * b[3]!;
const wrapped = (a: number[], b: number[]) => Math.abs(b[2]! - a[2]!) > Math.PI;

/** The index of the first frame at or after the time, or else of the last. */
function indexAt(frames: Frame[], time: number): number {
  let [low, high] = [0, frames.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (frames[middle]!.time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `newest` gives the flames their length, so that a key shows at once even while positions are catching up. */
export function pictureAt(frames: Frame[], time: number, newest?: Frame): Picture {
  const index = indexAt(frames, time);
  const [from, to] = [frames[Math.max(index - 1, 0)]!, frames[index]!];
  const share = to.time > from.time ? Math.min((time - from.time) / (to.time - from.time), 1) : 1;
  const frame = newest ?? to;
  return {
    time,
    body: blend(from.body, to.body, share, 3),
    obstacles: blend(from.obstacles, to.obstacles, share, 4, relaunched),
    poses: blend(from.poses, to.poses, share, 4, wrapped).map((value, i) => (i % 4 === 3 ? frame.poses[i]! : value)),
    frame,
    trail: frames.slice(indexAt(frames, time - trailSeconds), index),
    last: to.last && share === 1,
  };
}

/**
 * Plays frames as they come. Each is sent when its tick begins and holds where that tick ends, so the picture can
 * move towards it for a whole tick without ever being late. A clock of its own smooths out the link's jitter.
 */
export class LiveFilm {
  private frames: Frame[];
  private arrived = 0;
  private drawn = 0;
  private time: number;

  constructor(
    first: Frame,
    private readonly timeScale: number,
  ) {
    this.frames = [first];
    this.time = first.time;
  }

  get over(): boolean {
    return this.frames.at(-1)!.last;
  }

  add(frame: Frame): void {
    this.frames = [...this.frames.slice(indexAt(this.frames, frame.time - trailSeconds - 1)), frame];
    this.arrived = performance.now();
  }

  picture(): Picture {
    const now = performance.now();
    const simulated = (since: number) => ((now - since) / 1000) * this.timeScale;
    const newest = this.frames.at(-1)!;
    const step = newest.time - (this.frames.at(-2) ?? newest).time;
    const running = this.time + simulated(this.drawn);
    const ideal = newest.time - step + simulated(this.arrived);
    const eased = Math.abs(ideal - running) > 3 * step ? ideal : running + 0.1 * (ideal - running);
    this.time = Math.min(Math.max(eased, this.time), newest.time);
    this.drawn = now;
    return pictureAt(this.frames, this.time, newest);
  }
}

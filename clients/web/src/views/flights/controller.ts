// The keyboard and any gamepad, as one gamepad's six axes.
import { useLayoutEffect, useRef } from "preact/hooks";

/** For each axis, in the API's order, the keys that push it down and up. They go by place, whatever the layout. */
export const keys = [
  ["ArrowLeft", "ArrowRight"],
  ["ArrowDown", "ArrowUp"],
  ["KeyA", "KeyD"],
  ["KeyS", "KeyW"],
  ["", "KeyQ"],
  ["", "KeyE"],
] as const;

/** Browsers read a gamepad this often, and have no event for it. */
const pollMilliseconds = 4;

export interface Handlers {
  onAxes?(axes: number[]): void;
  /** Space, Enter, or the gamepad's A or Start. */
  onGo?(): void;
  /** Any other key, by its code. */
  onKey?(code: string): void;
  onGamepad?(present: boolean): void;
}

// A page that is not a secure context may have no Gamepad API.
const findGamepad = () => navigator.getGamepads?.().find((pad) => pad?.connected) ?? undefined;

function axesOf(pad?: Gamepad): number[] {
  const [leftX = 0, leftY = 0, rightX = 0, rightY = 0] = pad?.axes ?? [];
  // On an unknown layout a further axis may be a throttle, which does not rest at zero.
  if (pad?.mapping !== "standard") return [leftX, -leftY, 0, 0, 0, 0];
  return [leftX, -leftY, rightX, -rightY, pad.buttons[6]?.value ?? 0, pad.buttons[7]?.value ?? 0];
}

const goIsHeld = (pad?: Gamepad) => [0, 9].some((button) => pad?.buttons[button]?.pressed);

function listen(handlers: () => Handlers): () => void {
  const stop = new AbortController();
  const held = new Set<string>();
  let axes = axesOf();
  let present = false;
  let going = goIsHeld(findGamepad());

  function read() {
    const pad = findGamepad();
    if (present !== Boolean(pad)) handlers().onGamepad?.((present = !present));
    if (going !== goIsHeld(pad) && (going = !going)) handlers().onGo?.();
    const sticks = axesOf(pad);
    const now = keys.map(([down, up], axis) => Number(held.has(up)) - Number(held.has(down)) || sticks[axis] || 0);
    if (now.some((value, axis) => value !== axes[axis])) handlers().onAxes?.((axes = now));
  }

  function press(event: KeyboardEvent) {
    const target = event.target as Element;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, textarea")) return;
    if (keys.some((pair) => pair.some((code) => code && code === event.code))) {
      event.preventDefault();
      held.add(event.code);
      read();
    } else if (event.code !== "Space" && event.code !== "Enter") {
      if (!event.repeat) handlers().onKey?.(event.code);
    } else if (!target.closest("a, button, summary")) {
      event.preventDefault();
      if (!event.repeat) handlers().onGo?.();
    }
  }

  addEventListener("keydown", press, stop);
  addEventListener("keyup", (event) => held.delete(event.code) && read(), stop);
  addEventListener("blur", () => held.clear(), stop);
  const timer = setInterval(read, pollMilliseconds);
  return () => {
    stop.abort();
    clearInterval(timer);
  };
}

export function useController(handlers: Handlers): void {
  const newest = useRef(handlers);
  newest.current = handlers;
  useLayoutEffect(() => listen(() => newest.current), []);
}

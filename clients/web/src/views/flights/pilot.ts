import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { useController, type Handlers } from "./controller";
import { Cause, type FlightLink } from "./link";

/** Flies the link from the keyboard or a gamepad, and tells `handlers` too. Returns whether there is a gamepad. */
export function usePilot(link: FlightLink | undefined, handlers: Omit<Handlers, "onGamepad">): boolean {
  const [gamepad, setGamepad] = useState(false);
  const axes = useRef<number[]>([]);
  useLayoutEffect(() => link?.hold(axes.current), [link]);
  useController({
    ...handlers,
    onAxes(now) {
      axes.current = now;
      link?.hold(now);
      handlers.onAxes?.(now);
    },
    onKey: (code) => (code === "Escape" ? link?.pause(Cause.ASKED) : handlers.onKey?.(code)),
    onGamepad(present) {
      setGamepad(present);
      if (!present) link?.pause(Cause.GAMEPAD_LOST);
    },
  });
  return gamepad;
}

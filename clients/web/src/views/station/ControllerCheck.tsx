import { useState } from "preact/hooks";

import { Badge } from "@/ui/Page";
import { useController } from "@/views/flights/controller";

import { Panel } from "./Panel";

const directions = [
  { name: "Left", axis: 0, sign: -1 },
  { name: "Right", axis: 0, sign: 1 },
  { name: "Up", axis: 1, sign: 1 },
  { name: "Down", axis: 1, sign: -1 },
];

/** Passed once the stick has gone each way and has come back to its middle, which a drifting one does not. */
export function ControllerCheck({ onDone }: { onDone(): void }) {
  const [{ axes, tried }, setState] = useState({ axes: [0, 0], tried: [] as string[] });
  const [gamepad, setGamepad] = useState(false);
  const [x = 0, y = 0] = axes;
  const centred = tried.length === directions.length && Math.hypot(x, y) < 0.2;
  useController({
    onAxes(axes) {
      const pushed = directions.filter(({ axis, sign }) => sign * axes[axis]! > 0.7).map(({ name }) => name);
      setState(({ tried }) => ({ axes, tried: [...new Set([...tried, ...pushed])] }));
    },
    onGo: () => centred && onDone(),
    onGamepad: setGamepad,
  });
  return (
    <Panel title="Check your controls" action={centred ? "Continue" : undefined} onGo={onDone}>
      <p>
        {gamepad
          ? "A gamepad is connected. Push its left stick all the way in each direction, and then let go."
          : "Press each of the four arrow keys. To use a gamepad instead, plug it in and press one of its buttons."}
      </p>
      <div class="stick" role="img" aria-label="Where the stick is">
        <div style={{ translate: `${x * 44}px ${-y * 44}px` }} />
      </div>
      <div class="row directions" role="status">
        {directions.map(({ name }) => (
          <Badge key={name} tone={tried.includes(name) ? "good" : "plain"}>
            {name}
          </Badge>
        ))}
        <Badge tone={centred ? "good" : "plain"}>Let go</Badge>
      </div>
      <p class="muted">The space bar, or the gamepad's lower button, goes on to the next thing.</p>
    </Panel>
  );
}

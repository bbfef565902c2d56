// A flight's picture, with a message over it whenever it is not moving.
import type { ComponentChildren, Ref } from "preact";

import type { Scenery } from "@/gen/understudy/v1/flights_pb";

import { keys } from "./controller";
import { Cause, type FlightLink } from "./link";
import { SceneCanvas } from "./SceneCanvas";

const causes: Record<Cause, string> = {
  [Cause.ASKED]: "Take your time.",
  [Cause.HIDDEN]: "The page was hidden, or lost the keyboard.",
  [Cause.GAMEPAD_LOST]: "The gamepad was unplugged. Plug it in again, or use the keyboard.",
  [Cause.SLOW_LINK]: "The connection or this computer was too slow to keep up.",
};

export const outcomes: Record<string, string> = {
  success: "✓ Goal reached",
  crash: "✕ Crashed",
  timeout: "Time is up",
  interrupted: "Interrupted",
};

export function Message(props: { title: string; action?: string; onGo?(): void; children?: ComponentChildren }) {
  return (
    <div class="message">
      <h2>{props.title}</h2>
      {props.children}
      {props.action && (
        <button class="primary" onClick={props.onGo}>
          {props.action} <kbd>Space</kbd>
        </button>
      )}
    </div>
  );
}

const sticks = ["left stick ↔", "left stick ↕", "right stick ↔", "right stick ↕", "left trigger", "right trigger"];
const directions = ["left, right", "back, forward", "left, right", "down, up", "more", "more"];
const arrows: Record<string, string> = { ArrowLeft: "←", ArrowRight: "→", ArrowDown: "↓", ArrowUp: "↑" };

/** Which keys and sticks the scene listens to. An axis that moves one control goes by that control's name. */
export function KeyGuide({ scenery, gamepad }: { scenery?: Scenery; gamepad: boolean }) {
  return (
    <>
      {scenery?.axes.map(({ index, controls }) => (
        <span key={index}>
          {keys[index]!.map((code) => code && <kbd key={code}>{arrows[code] ?? code.slice(3)}</kbd>)}{" "}
          {gamepad && `or ${sticks[index]}: `}
          {controls.length === 1 ? controls[0] : directions[index]}
        </span>
      ))}
    </>
  );
}

interface Props {
  link?: FlightLink;
  /** Shows a participant's picture. */
  trial?: boolean;
  focus?: Ref<HTMLDivElement>;
  /** The messages for every phase but counting and pausing. */
  children: ComponentChildren;
}

export function Stage({ link, trial, focus, children }: Props) {
  return (
    <div class="stage" data-phase={link?.phase ?? "closed"} tabIndex={-1} ref={focus}>
      {link?.opened && (
        <SceneCanvas
          scenery={link.opened.scenery!}
          picture={link.picture}
          outcome={link.ended?.outcome}
          timeLimit={trial ? link.opened.timeLimit : undefined}
        />
      )}
      <div class="messages" role="status">
        {link?.phase === "counting" && <div class="count">{link.count}</div>}
        {link?.phase === "paused" && (
          <Message title="Paused" action="Go on" onGo={() => link.go()}>
            <p>
              {causes[link.cause]} {trial && "This does not count against you."}
            </p>
          </Message>
        )}
        {children}
      </div>
    </div>
  );
}

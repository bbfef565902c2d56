import { useRef, useState } from "preact/hooks";

import { listScenes } from "@/api/lists";
import { RecordingName_IfTaken } from "@/gen/understudy/v1/recordings_pb";
import { path, setQuery, useQuery } from "@/shell/router";
import { Check, Options } from "@/ui/Form";
import { useLoad } from "@/ui/load";
import { Page } from "@/ui/Page";

import { Cause, useFlight, type FlightLink } from "./link";
import { usePilot } from "./pilot";
import { KeyGuide, Message, outcomes, Stage } from "./Stage";

const methods = [
  {
    name: "none",
    label: "No help",
    about: "Your input goes straight to the machine.",
    next: "Press 3 to fly it with the safety filter.",
  },
  {
    name: "mda",
    label: "Maxwell's demon",
    about: "The paper's method blocks any input that disagrees with its autonomy, and takes over close to danger.",
    next: "Press 3 to compare it with the safety filter.",
  },
  {
    name: "filter",
    label: "Safety filter",
    about: "You fly as you like, while the dotted backup path can still bring you safely to rest. Try to crash.",
    next: "Now press 1, and try it with no help.",
  },
];

const speeds: [string, string][] = [
  ["0.25", "Quarter speed"],
  ["0.5", "Half speed"],
  ["1", "Real time"],
];

const timeLimit = 300;

function Result({ link, next, again }: { link: FlightLink; next: string; again(): void }) {
  const { outcome, interruption, seconds, changed, recording } = link.ended!;
  return (
    <Message title={outcomes[outcome] ?? outcome} action="Fly again" onGo={again}>
      <p>
        {interruption
          ? `It ended because ${interruption}.`
          : `${seconds.toFixed(1)} s, with ${Math.round(100 * (1 - (changed ?? 0)))}% of the flying your own.`}
      </p>
      <p class="muted">{next}</p>
      {recording && <a href={path`/replay/${recording}`}>Replay {recording}</a>}
    </Message>
  );
}

export function FreeFlight() {
  const query = useQuery();
  const scene = query.get("scene") ?? "lander-gap";
  const speed = query.get("speed") ?? "1";
  const record = query.has("record");
  const method = methods.find(({ name }) => name === query.get("assist")) ?? methods[2]!;
  const scenes = useLoad(listScenes, []);
  const [attempt, setAttempt] = useState(0);
  const stage = useRef<HTMLDivElement>(null);

  const seed = query.get("seed")?.match(/^\d{1,18}$/)?.[0] ?? Math.floor(Math.random() * 2 ** 32);
  const name = `${scene.match(/\w[\w-]{0,80}/)?.[0] ?? "free"}-flight`;
  const link = useFlight(
    {
      scene: { name: scene },
      assist: method.name,
      seed: BigInt(seed),
      timeScale: Number(speed),
      timeLimit,
      record: record ? { name, ifTaken: RecordingName_IfTaken.NUMBER } : undefined,
    },
    [scene, speed, record, attempt],
  );
  const over = link?.phase === "ended" || link?.phase === "failed";
  const offered = (name: string) => link?.opened?.methods.includes(name) ?? true;

  const again = () => setAttempt(attempt + 1);
  function change(values: Record<string, string>) {
    setQuery(values);
    stage.current?.focus({ preventScroll: true });
  }
  function choose(name?: string) {
    if (!name || !offered(name)) return;
    change({ assist: name });
    if (over || !link?.opened) again();
    else link.assist(name);
  }
  const gamepad = usePilot(link, {
    onAxes(now) {
      if (link?.phase === "ready" && now.some((value) => Math.abs(value) > 0.5)) link.go();
    },
    onGo: () => (over ? again() : link?.phase === "flying" ? link.pause(Cause.ASKED) : link?.go()),
    onKey(code) {
      if (code === "KeyR") again();
      if (code.startsWith("Digit")) choose(methods[Number(code.slice(5)) - 1]?.name);
    },
  });

  const scenery = link?.opened?.scenery;
  return (
    <Page
      title="Free flight"
      actions={
        <>
          <select aria-label="Scene" value={scene} onChange={(event) => change({ scene: event.currentTarget.value })}>
            <Options of={[...new Set([...(scenes.value ?? []).map((each) => each.name), scene])]} />
          </select>
          <select aria-label="Speed" value={speed} onChange={(event) => change({ speed: event.currentTarget.value })}>
            <Options of={speeds.some(([value]) => value === speed) ? speeds : [...speeds, speed]} />
          </select>
          <Check label="Record" checked={record} onChange={(checked) => change({ record: checked ? "1" : "" })} />
        </>
      }
    >
      <div class="methods">
        <div class="row" role="group" aria-label="Assistance">
          {methods.map(({ name, label }, index) => (
            <button
              key={name}
              aria-pressed={name === method.name}
              disabled={!offered(name)}
              title={offered(name) ? undefined : "It cannot be used in this scene"}
              onClick={() => choose(name)}
            >
              <kbd>{index + 1}</kbd> {label}
            </button>
          ))}
        </div>
        <p class="muted">{method.about}</p>
      </div>
      <Stage link={link} focus={stage}>
        {link?.phase === "opening" && (
          <Message title="Getting ready">
            <p class="muted">The first flight in a scene takes a few seconds, while the filter rehearses it.</p>
          </Message>
        )}
        {link?.phase === "ready" && (
          <Message
            title={scenery?.goal?.outlines.length ? "Cross the green line" : "Keep it safe"}
            action="Start"
            onGo={() => link.go()}
          >
            <p>Steer with the arrow keys or a gamepad. Short taps go a long way.</p>
          </Message>
        )}
        {link?.phase === "ended" && <Result link={link} next={method.next} again={again} />}
        {link?.phase === "failed" && (
          <Message title="The flight failed" action="Try again" onGo={again}>
            <p>{link.error?.message}</p>
          </Message>
        )}
      </Stage>
      <div class="key-guide">
        <KeyGuide scenery={scenery} gamepad={gamepad} />
        <span>
          <kbd>Space</kbd> pause
        </span>
        <span>
          <kbd>R</kbd> start again
        </span>
      </div>
    </Page>
  );
}

import type { MessageInitShape } from "@bufbuild/protobuf";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { stream } from "@/api/client";
import { Flights, type Frame, type ReplayPiece_Head, type ReplayRequestSchema } from "@/gen/understudy/v1/flights_pb";
import { download } from "@/ui/download";
import { Options } from "@/ui/Form";
import { useAction, useLoad } from "@/ui/load";
import { Facts, Loaded, Problem } from "@/ui/Page";

import { pictureAt } from "./film";
import { SceneCanvas } from "./SceneCanvas";
import { outcomes } from "./Stage";

interface Props {
  recording: string;
  /** From 0. */
  trial?: number;
  /** The name of a scene, for a recording that was imported. */
  scene?: string;
}

/** The stretches in which the pilot was overruled, as an SVG path over the episode's seconds. */
function interventions(frames: Frame[]): string {
  let path = "";
  for (const [index, { intervened, time }] of frames.entries()) {
    if (intervened && !frames[index - 1]?.intervened)
      path += `M${(frames[index - 1]?.time ?? time) - frames[0]!.time} 1`;
    if (intervened && !frames[index + 1]?.intervened) path += `H${time - frames[0]!.time}`;
  }
  return path;
}

interface PlayerProps {
  head: ReplayPiece_Head;
  frames: Frame[];
  firstSpeed?: string;
  /** More controls, after its own. */
  children?: ComponentChildren;
}

export function Player({ head, frames, firstSpeed = "1", children }: PlayerProps) {
  const [playing, setPlaying] = useState(true);
  const [speed, setSpeed] = useState(firstSpeed);
  const clock = useRef({ seconds: 0, at: performance.now() }).current;
  const slider = useRef<HTMLInputElement>(null);
  const marks = useMemo(() => interventions(frames), [frames]);
  useLayoutEffect(() => {
    slider.current!.valueAsNumber = 0;
  }, []);

  function picture() {
    const elapsed = Math.min((performance.now() - clock.at) / 1000, 0.1);
    clock.at = performance.now();
    if (playing) {
      slider.current!.valueAsNumber = clock.seconds = Math.min(clock.seconds + elapsed * Number(speed), head.seconds);
      if (clock.seconds === head.seconds) setPlaying(false);
    }
    return pictureAt(frames, clock.seconds < head.seconds ? frames[0]!.time + clock.seconds : frames.at(-1)!.time);
  }
  function toggle() {
    if (clock.seconds >= head.seconds) clock.seconds = 0;
    setPlaying(!playing);
  }

  return (
    <>
      <div class="stage replay">
        <SceneCanvas scenery={head.scenery!} picture={picture} outcome={head.outcome} />
      </div>
      <div class="row">
        <button class="primary play" onClick={toggle}>
          {playing ? "Pause" : "Play"}
        </button>
        <div class="timeline">
          <input
            ref={slider}
            type="range"
            aria-label="Time"
            max={head.seconds}
            step="any"
            onInput={({ currentTarget: { valueAsNumber } }) => {
              clock.seconds = valueAsNumber > head.seconds * (1 - 1e-9) ? head.seconds : valueAsNumber;
              setPlaying(false);
            }}
          />
          <svg
            viewBox={`0 0 ${head.seconds} 2`}
            preserveAspectRatio="none"
            role="img"
            aria-label="When it was assisted"
          >
            <path d={marks} />
          </svg>
        </div>
        <select aria-label="Speed" value={speed} onChange={(event) => setSpeed(event.currentTarget.value)}>
          <Options of={["0.1", "0.25", "0.5", "1", "2", "4"].map((value) => [value, `${value}×`])} />
        </select>
        {children}
      </div>
    </>
  );
}

export async function getReplay(request: MessageInitShape<typeof ReplayRequestSchema>, signal?: AbortSignal) {
  const all = [];
  for await (const piece of stream(Flights.method.replay, request, signal)) all.push(piece);
  return { head: all[0]!.head!, frames: all.flatMap((piece) => piece.frames), svg: all.map((piece) => piece.svg) };
}

/** Plays one episode of a stored recording. */
export function ReplayPlayer({ recording, trial = 0, scene }: Props) {
  const request = { recording, trial, scene: scene ? { name: scene } : undefined };
  const episode = useLoad((signal) => getReplay(request, signal), [recording, trial, scene]);
  const save = useAction(async () => {
    download(`${recording}-${trial}.svg`, ...(await getReplay({ ...request, svg: true })).svg);
  });
  return (
    <div class="stack">
      <Loaded load={episode}>
        {({ head, frames }) => (
          <>
            <Player key={head} head={head} frames={frames}>
              <button onClick={save.run}>Download plot</button>
            </Player>
            <Facts
              of={{
                Scene: head.scenery!.scene,
                Outcome: outcomes[head.outcome] ?? head.outcome,
                Duration: `${head.seconds.toFixed(2)} s`,
                "Assisted (marked under the timeline)": `${(100 * head.changed).toFixed(1)}% of ticks`,
              }}
            />
          </>
        )}
      </Loaded>
      <Problem error={save.error} />
    </div>
  );
}

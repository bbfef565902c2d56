import { useState } from "preact/hooks";

import { Options } from "@/ui/Form";
import { useLoad } from "@/ui/load";
import { Loaded } from "@/ui/Page";

import { getReplay, Player } from "./ReplayPlayer";

/** Plays the movements of a job that has that many plans. A brief one is slowed, so that the eye can follow. */
export function PlanPlayer({ job, plans }: { job: bigint; plans: number }) {
  const [start, setStart] = useState("0");
  const load = useLoad((signal) => getReplay({ job, trial: Number(start) }, signal), [job, start]);
  const starts = Array.from({ length: Math.min(plans, 1000) }, (_, index): [string, string] => [
    `${index}`,
    `Start ${index}`,
  ]);
  return (
    <div class="stack plan-player">
      {plans > 1 && (
        <div class="row">
          <select aria-label="Start" value={start} onChange={(event) => setStart(event.currentTarget.value)}>
            <Options of={starts} />
          </select>
        </div>
      )}
      <Loaded load={load}>
        {({ head, frames }) => (
          <Player
            key={head}
            head={head}
            frames={frames}
            firstSpeed={head.seconds < 0.4 ? "0.1" : head.seconds < 1 ? "0.25" : "1"}
          />
        )}
      </Loaded>
    </div>
  );
}

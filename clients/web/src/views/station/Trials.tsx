// The trials of one part of a study. An attempt begins on the server only when the participant says that they are ready.
import { useState } from "preact/hooks";

import { call } from "@/api/client";
import { Participation, type Step, type Step_Trial } from "@/gen/understudy/v1/studies_pb";
import { useAction } from "@/ui/load";
import { Problem } from "@/ui/Page";
import { useFlight } from "@/views/flights/link";
import { usePilot } from "@/views/flights/pilot";
import { KeyGuide, Message, outcomes, Stage } from "@/views/flights/Stage";

export const titleOf = ({ practice, number, count }: Step_Trial) =>
  `${practice ? "Practice trial" : "Trial"} ${number} of ${count}`;

export const notCounted = (why: string) => `That attempt did not count, because ${why}. You will do it again.`;

export function Trials({ trial, onStep }: { trial: Step_Trial; onStep(step: Step): void }) {
  const [attempt, setAttempt] = useState(0);
  const link = useFlight(attempt > 0 ? "trial" : undefined, [attempt]);

  const next = useAction(async () => {
    const step = await call(Participation.method.getStep, {});
    const { kind } = step;
    onStep(step);
    if (kind.case === "trial" && kind.value.block === trial.block) setAttempt(attempt + 1);
  });
  function go() {
    if (!link || link.phase === "ended" || link.phase === "failed") void next.run();
    else link.go();
  }
  const gamepad = usePilot(link, { onGo: go });

  const part = trial.practice ? "Practice" : trial.blocks > 1 ? `Part ${trial.block} of ${trial.blocks}` : "The study";
  const problem = <Problem error={next.error} />;
  return (
    <div class="stack">
      <h1>{titleOf(trial)}</h1>
      <Stage link={link} trial>
        {(!link || link.phase === "ready") && (
          <Message title={part} action="Start" onGo={go}>
            {trial.interruption && <p>{notCounted(trial.interruption)}</p>}
            <p>
              {trial.practice && "Practice trials are not scored. "}You will see the scene, and then it counts down from
              three.
            </p>
            {problem}
          </Message>
        )}
        {link?.phase === "opening" && <Message title="Getting ready" />}
        {link?.ended && (
          <Message title={outcomes[link.ended.outcome] ?? "Ended"} action="Continue" onGo={go}>
            <p>{link.ended.interruption ? notCounted(link.ended.interruption) : "Rest for as long as you like."}</p>
            {problem}
          </Message>
        )}
        {link?.phase === "failed" && (
          <Message title="Interrupted" action="Continue" onGo={go}>
            <p>This is not your fault, and does not count against you.</p>
            <p class="muted">The cause: {link.error?.message}.</p>
            {problem}
          </Message>
        )}
      </Stage>
      <div class="key-guide">
        <KeyGuide scenery={link?.opened?.scenery} gamepad={gamepad} />
      </div>
    </div>
  );
}

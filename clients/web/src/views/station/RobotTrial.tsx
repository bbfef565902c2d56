import { call } from "@/api/client";
import { Participation, type Step, type Step_Trial } from "@/gen/understudy/v1/studies_pb";
import { useLoad } from "@/ui/load";
import { Problem } from "@/ui/Page";

import { Panel } from "./Panel";
import { notCounted, titleOf } from "./Trials";

/** Waits while a robot runs the trial. */
export function RobotTrial({ trial, onStep }: { trial: Step_Trial; onStep(step: Step): void }) {
  const { error } = useLoad(async (signal) => onStep(await call(Participation.method.getStep, {}, signal)), [], {
    refreshSeconds: 2,
  });
  return (
    <Panel title={titleOf(trial)}>
      {trial.interruption && <p>{notCounted(trial.interruption)}</p>}
      <p>This trial is on the robot, and the researcher will start it. This page then goes on by itself.</p>
      <Problem error={error} />
    </Panel>
  );
}

import { timestampMs } from "@bufbuild/protobuf/wkt";

import { Job_State as State, type Job } from "@/gen/understudy/v1/jobs_pb";
import { capitalised, formatSeconds } from "@/ui/format";
import { Badge, type Tone } from "@/ui/Page";

// A job that has a result may still hold plans that did not converge, so it is only called finished.
export const jobStates = new Map<State, [string, Tone]>([
  [State.QUEUED, ["Queued", "plain"]],
  [State.RUNNING, ["Running", "busy"]],
  [State.SUCCEEDED, ["Finished", "good"]],
  [State.FAILED, ["Failed", "bad"]],
  [State.CANCELLED, ["Cancelled", "warning"]],
]);

export function JobState({ job }: { job: Job }) {
  const [label, tone] = jobStates.get(job.state) ?? ["Unknown", "plain"];
  const fraction = job.state === State.RUNNING ? (job.progress?.fraction ?? 0) : 0;
  return <Badge tone={tone}>{fraction > 0 ? `${label} ${Math.floor(100 * fraction)}%` : label}</Badge>;
}

export function timeTaken({ startTime, endTime }: Job): string {
  return startTime && endTime ? formatSeconds(Math.max(timestampMs(endTime) - timestampMs(startTime), 1) / 1000) : "";
}

/** Such as "Plan hit.yaml", without the file's folders. */
export const titleOf = ({ kind, title }: Job) => `${capitalised(kind)} ${title.replace(/^.*\//, "")}`;

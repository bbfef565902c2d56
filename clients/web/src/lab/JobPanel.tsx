// A job from the queue to its result, wherever it is shown.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { ApiError, call } from "@/api/client";
import { startJob, watchJob, type JobKind, type Watched } from "@/api/jobs";
import { Job_State as State, Jobs, ResultView, type Job, type JobResult } from "@/gen/understudy/v1/jobs_pb";
import { path, setQuery, useQuery } from "@/shell/router";
import { useAction, useLoad, type Action } from "@/ui/load";
import { Notice, Problem } from "@/ui/Page";
import { ReportView } from "@/ui/ReportView";
import { PlanPlayer } from "@/views/flights/PlanPlayer";

import { JobState, timeTaken, titleOf } from "./JobState";
import { LiveProgress } from "./LiveProgress";

export function useJob(id: string) {
  const [live, setLive] = useState<{ job?: Job; lost?: boolean }>({});
  const load = useLoad(
    async (signal) => {
      if (!/^\d{1,18}$/.test(id)) throw new Error(`there is no job '${id}'`);
      const onLost = () => setLive((last) => ({ ...last, lost: true }));
      return watchJob(BigInt(id), ResultView.SUMMARY, { signal, onJob: (job) => setLive({ job }), onLost });
    },
    [id],
  );
  return { ...live, ended: load.value, error: load.error };
}

export function CancelButton({ job, onDone }: { job: Job; onDone?(): void }) {
  const cancel = useAction(() => call(Jobs.method.cancelJob, { id: job.id }).then(onDone));
  return (
    <>
      <button aria-label={`Cancel job ${job.id}`} aria-busy={cancel.busy} onClick={cancel.run}>
        Cancel
      </button>
      <Problem error={cancel.error} />
    </>
  );
}

/** What the job stored. */
function Products({ result: { recording, saved, policy } }: { result: JobResult }) {
  const products = [
    recording && ["recording", recording.name, path`/recordings/${recording.name}`],
    saved && ["plant", saved.savedPlant, path`/plants/${saved.savedPlant}?revision=${saved.savedRevision}`],
    policy && ["policy", policy.name, path`/policies/${policy.name}?revision=${policy.revision}`],
  ];
  return (
    <>
      {products
        .filter((product) => product !== undefined)
        .map(([kind, name, href]) => (
          <Notice key={kind} tone="good">
            Stored the {kind} <a href={href}>{name}</a>.
          </Notice>
        ))}
    </>
  );
}

function Outcome({ job, result }: Watched) {
  if (job.state === State.CANCELLED) return <Notice tone="warning">This job was cancelled.</Notice>;
  if (job.error) return <Problem error={ApiError.from(job.error)} />;
  const recording = result.simulate ? undefined : result.plan && "Plans as CSV";
  return (
    <>
      <Products result={result} />
      <ReportView
        of={{ job: job.id }}
        name={`${job.kind}-${job.id}`}
        recording={recording}
        movement={result.plan && <PlanPlayer job={job.id} plans={result.plan.plans.length} />}
      />
    </>
  );
}

export function JobBody({ job, lost, ended, error }: ReturnType<typeof useJob>) {
  if (error) return <Problem error={error} />;
  if (ended) return <Outcome {...ended} />;
  return (
    <>
      {lost && <Notice tone="warning">The server cannot be reached. The job is kept, and this view will go on.</Notice>}
      {job && !job.done && <LiveProgress job={job} />}
    </>
  );
}

function JobPanel({ id }: { id: string }) {
  const watch = useJob(id);
  const { job } = watch;
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => top.current?.scrollIntoView({ block: "nearest" }), [watch.ended]);
  return (
    <section class="stack job-panel" aria-label="Job">
      <div class="heading" ref={top}>
        <h2>
          <a href={path`/jobs/${id}`}>Job {id}</a> {job && `· ${titleOf(job)}`}
        </h2>
        {job && (
          <div class="row">
            <span class="muted">{timeTaken(job)}</span>
            <JobState job={job} />
            {!job.done && <CancelButton job={job} />}
          </div>
        )}
      </div>
      <JobBody {...watch} />
    </section>
  );
}

/** Starts a job and puts it in the URL, from where LaunchedJob shows it. */
export function useLauncher<Arguments extends unknown[]>(kind: (...values: Arguments) => JobKind): Action<Arguments> {
  return useAction(async (...values) => setQuery({ job: String((await startJob(kind(...values))).id) }));
}

/** Shows its children until there is a job. */
export function LaunchedJob({ children }: { children?: ComponentChildren }) {
  const id = useQuery().get("job");
  return id ? <JobPanel key={id} id={id} /> : <>{children}</>;
}

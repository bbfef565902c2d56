import { create, merge, mergeFromBinary, type MessageInitShape } from "@bufbuild/protobuf";

import {
  JobResultSchema,
  Jobs,
  ResultView,
  type Job,
  type JobRequestSchema,
  type JobResult,
} from "@/gen/understudy/v1/jobs_pb";

import { ApiError, call, Code, stream } from "./client";

export type JobKind = NonNullable<MessageInitShape<typeof JobRequestSchema>["kind"]>;

export const startJob = (kind: JobKind) => call(Jobs.method.startJob, { kind });

export async function runAgain(id: bigint): Promise<Job> {
  const { request } = await call(Jobs.method.getJob, { id, includeRequest: true });
  return call(Jobs.method.startJob, { ...request!, requestId: "" });
}

export interface Watched {
  job: Job;
  /** Empty unless the job succeeded. */
  result: JobResult;
}

interface Watching {
  signal?: AbortSignal;
  onJob?(job: Job): void;
  /** Called before each new try, since the job outlives a lost connection and a restart of the server. */
  onLost?(): void;
}

async function watchOnce(id: bigint, view: ResultView, { signal, onJob }: Watching): Promise<Watched> {
  const result = create(JobResultSchema);
  let job: Job | undefined;
  let fragments: Uint8Array[] = [];
  for await (const event of stream(Jobs.method.watchJob, { id, view }, signal)) {
    job = event.job ?? job;
    if (event.job) onJob?.(event.job);
    if (event.result) merge(JobResultSchema, result, event.result);
    fragments.push(event.fragment);
    if (!event.lastFragment) continue;
    mergeFromBinary(JobResultSchema, result, new Uint8Array(await new Blob(fragments as BlobPart[]).arrayBuffer()));
    fragments = [];
  }
  return { job: job!, result };
}

/** Follows a job to its end, however that goes. */
export async function watchJob(id: bigint, view: ResultView, watching: Watching = {}): Promise<Watched> {
  for (;;) {
    try {
      return await watchOnce(id, view, watching);
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== Code.unavailable) throw error;
      watching.onLost?.();
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

/** The result without its arrays. Throws unless the job succeeds. */
export async function runJob(kind: JobKind, watching?: Watching): Promise<JobResult> {
  const { job, result } = await watchJob((await startJob(kind)).id, ResultView.SUMMARY, watching);
  if (job.error) throw ApiError.from(job.error);
  return result;
}

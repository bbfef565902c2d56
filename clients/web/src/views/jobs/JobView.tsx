import { call } from "@/api/client";
import { Jobs, type Job } from "@/gen/understudy/v1/jobs_pb";
import { CancelButton, JobBody, useJob } from "@/lab/JobPanel";
import { JobState, timeTaken, titleOf } from "@/lab/JobState";
import { AgainButton } from "@/lab/JobTable";
import { navigate, path, type ViewProps } from "@/shell/router";
import { ConfirmButton } from "@/ui/Form";
import { formatTime } from "@/ui/format";
import { Facts, Page } from "@/ui/Page";

function Actions({ job }: { job: Job }) {
  if (!job.done) return <CancelButton job={job} />;
  const erase = () => call(Jobs.method.deleteJob, { id: job.id }).then(() => navigate("/jobs"));
  return (
    <>
      <AgainButton job={job} />
      <ConfirmButton label="Delete" question={`Delete job ${job.id} and its result for good?`} onConfirm={erase} />
    </>
  );
}

function PlantOf({ job: { plant, plantRevision } }: { job: Job }) {
  if (plantRevision === 0) return <>{plant}, from a file</>;
  return <a href={path`/plants/${plant}?revision=${plantRevision}`}>{`${plant}, revision ${plantRevision}`}</a>;
}

export function JobView({ params }: ViewProps) {
  const watch = useJob(params.id!);
  const { job } = watch;
  return (
    <Page title={job ? titleOf(job) : `Job ${params.id}`} actions={job && <Actions job={job} />}>
      {job && (
        <Facts
          of={{
            Job: String(job.id),
            State: <JobState job={job} />,
            Plant: job.plant && <PlantOf job={job} />,
            Owner: job.owner,
            Started: formatTime(job.createTime),
            Took: timeTaken(job),
            Attempts: job.attempts > 1 && job.attempts,
          }}
        />
      )}
      <JobBody {...watch} />
    </Page>
  );
}

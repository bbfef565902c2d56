import { runAgain } from "@/api/jobs";
import type { Job } from "@/gen/understudy/v1/jobs_pb";
import { navigate, path } from "@/shell/router";
import { DataTable } from "@/ui/DataTable";
import { formatTime } from "@/ui/format";
import { useAction } from "@/ui/load";
import { Problem } from "@/ui/Page";

import { CancelButton } from "./JobPanel";
import { JobState, timeTaken, titleOf } from "./JobState";

export function AgainButton({ job }: { job: Job }) {
  const again = useAction(async () => navigate(path`/jobs/${(await runAgain(job.id)).id}`));
  // The first's files are erased once it is done, and the server starts the second for itself.
  if (job.kind === "import_recording" || job.kind === "register_scene") return null;
  return (
    <>
      <button aria-label={`Run again job ${job.id}`} aria-busy={again.busy} onClick={again.run}>
        Run again
      </button>
      <Problem error={again.error} />
    </>
  );
}

export function JobTable({ jobs, onChange }: { jobs: Job[]; onChange(): void }) {
  return (
    <DataTable
      label="Jobs"
      rows={jobs}
      rowKey={(job) => String(job.id)}
      columns={[
        { heading: "Job", numeric: true, cell: (job) => String(job.id) },
        {
          heading: "What",
          cell: (job) => <a href={path`/jobs/${job.id}`}>{titleOf(job)}</a>,
        },
        { heading: "Plant", cell: (job) => job.plant },
        { heading: "State", cell: (job) => <JobState job={job} /> },
        { heading: "Owner", cell: (job) => job.owner },
        { heading: "Started", cell: (job) => formatTime(job.createTime) },
        { heading: "Took", numeric: true, cell: timeTaken },
        {
          heading: "Action",
          cell: (job) => (job.done ? <AgainButton job={job} /> : <CancelButton job={job} onDone={onChange} />),
        },
      ]}
    />
  );
}

import { call } from "@/api/client";
import { Job_State as State, Jobs } from "@/gen/understudy/v1/jobs_pb";
import { jobStates } from "@/lab/JobState";
import { JobTable } from "@/lab/JobTable";
import { path, setQuery, useQuery } from "@/shell/router";
import { useLoad } from "@/ui/load";
import { Empty, Loaded, Page } from "@/ui/Page";

const choices = [[State.STATE_UNSPECIFIED, ["All"]], ...jobStates] as const;

export function JobsView() {
  const query = useQuery();
  const [state, [label]] = choices.find(([, [name]]) => name.toLowerCase() === query.get("state")) ?? choices[0];
  const pageToken = query.get("page") ?? "";
  const list = (signal: AbortSignal) => call(Jobs.method.listJobs, { state, pageToken, pageSize: 50 }, signal);
  const load = useLoad(list, [state, pageToken], { refreshSeconds: 1 });
  const first = path`/jobs?state=${label.toLowerCase()}`;

  const filters = choices.map(([one, [name]]) => (
    <button key={one} aria-pressed={one === state} onClick={() => setQuery({ state: name.toLowerCase(), page: "" })}>
      {name}
    </button>
  ));
  return (
    <Page title="Jobs" lead="Newest first. A job goes on when you close the page." actions={filters}>
      <Loaded load={load}>
        {({ jobs, nextPageToken }) => (
          <>
            {jobs.length > 0 ? (
              <JobTable jobs={jobs} onChange={load.reload} />
            ) : (
              <Empty title={state ? `No jobs are ${label.toLowerCase()}` : "There are no jobs yet"}>
                Planning, learning and importing all run as jobs. To start one, <a href="/tasks">plan a task</a>.
              </Empty>
            )}
            <nav class="heading" aria-label="Pages">
              {pageToken ? <a href={first}>← Newest</a> : <span />}
              {nextPageToken && <a href={first + path`&page=${nextPageToken}`}>Older →</a>}
            </nav>
          </>
        )}
      </Loaded>
    </Page>
  );
}

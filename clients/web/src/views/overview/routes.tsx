import "./overview.css";

import { call } from "@/api/client";
import { Jobs } from "@/gen/understudy/v1/jobs_pb";
import { JobTable } from "@/lab/JobTable";
import type { Route } from "@/shell/router";
import { useLoad } from "@/ui/load";
import { Loaded, Page } from "@/ui/Page";

const ways = [
  ["/fly", "Fly a lander", "Take the keys or a gamepad, and feel what the safety filter does. It takes a minute."],
  ["/tasks", "Plan a movement", "Start from an example task, change its costs, and watch the best movement."],
  [
    "/recordings",
    "Learn from a person",
    "Drop in a recording, learn the goal behind it, and transfer that to a robot.",
  ],
  ["/studies", "Run a study", "Enrol participants, follow their progress, and see the statistics."],
];

function RecentJobs() {
  const load = useLoad((signal) => call(Jobs.method.listJobs, { pageSize: 6 }, signal), [], { refreshSeconds: 2 });
  return (
    <Loaded load={load}>
      {({ jobs }) =>
        jobs.length > 0 && (
          <>
            <div class="heading">
              <h2>Recent jobs</h2>
              <a href="/jobs">All jobs</a>
            </div>
            <JobTable jobs={jobs} onChange={load.reload} />
          </>
        )
      }
    </Loaded>
  );
}

function Overview() {
  return (
    <Page title="Overview" lead="Understudy lets robots learn from people, safely. Start anywhere.">
      <div class="ways">
        {ways.map(([href, title, text]) => (
          <a key={href} class="card way" href={href}>
            <h2>{title} →</h2>
            <p class="muted">{text}</p>
          </a>
        ))}
      </div>
      <RecentJobs />
    </Page>
  );
}

export const routes: Route[] = [{ path: "/", title: "Overview", view: Overview }];

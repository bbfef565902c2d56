import type { Route } from "@/shell/router";

import { JobsView } from "./JobsView";
import { JobView } from "./JobView";

export const routes: Route[] = [
  { path: "/jobs", title: "Jobs", view: JobsView, nav: { label: "Jobs", order: 60 } },
  { path: "/jobs/:id", title: "Job", view: JobView },
];

import type { Route } from "@/shell/router";

import { TasksView } from "./TasksView";
import { TaskView } from "./TaskView";

export const routes: Route[] = [
  { path: "/tasks", title: "Tasks", view: TasksView, nav: { label: "Tasks", order: 24 } },
  { path: "/tasks/:name", title: "Task", view: TaskView },
];

import type { Route } from "@/shell/router";

import { RecordingsView } from "./RecordingsView";
import { RecordingView } from "./RecordingView";

export const routes: Route[] = [
  { path: "/recordings", title: "Recordings", view: RecordingsView, nav: { label: "Recordings", order: 30 } },
  { path: "/recordings/:name", title: "Recording", view: RecordingView },
];

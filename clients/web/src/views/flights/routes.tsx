import type { Route } from "@/shell/router";

import { FreeFlight } from "./FreeFlight";
import { ReplayView } from "./ReplayView";

export const routes: Route[] = [
  { path: "/fly", title: "Free flight", view: FreeFlight, nav: { label: "Free flight", order: 10 } },
  { path: "/replay/:name", title: "Replay", view: ReplayView },
];

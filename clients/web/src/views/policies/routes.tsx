import type { Route } from "@/shell/router";

import { CloneView } from "./CloneView";
import { PoliciesView, PolicyView } from "./PoliciesView";

export const routes: Route[] = [
  { path: "/clone", title: "Clone", view: CloneView, nav: { label: "Clone", order: 45 } },
  { path: "/policies", title: "Policies", view: PoliciesView, nav: { label: "Policies", order: 32 } },
  { path: "/policies/:name", title: "Policy", view: PolicyView },
];

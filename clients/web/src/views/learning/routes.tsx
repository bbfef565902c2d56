import type { Route } from "@/shell/router";

import { EvaluateView } from "./EvaluateView";
import { IdentifyView } from "./IdentifyView";
import { KoopmanView } from "./KoopmanView";
import { LearnView, TransferView } from "./LearnView";

export const routes: Route[] = [
  { path: "/learn", title: "Learn", view: LearnView, nav: { label: "Learn", order: 40 } },
  { path: "/transfer", title: "Transfer", view: TransferView, nav: { label: "Transfer", order: 41 } },
  { path: "/identify", title: "Identify", view: IdentifyView, nav: { label: "Identify", order: 42 } },
  { path: "/koopman", title: "Koopman model", view: KoopmanView, nav: { label: "Koopman model", order: 43 } },
  { path: "/evaluate", title: "Evaluate", view: EvaluateView, nav: { label: "Evaluate", order: 52 } },
];

import "./studies.css";

import type { Route } from "@/shell/router";

import { NewStudy } from "./NewStudy";
import { StudyList } from "./StudyList";
import { StudyView } from "./StudyView";

export const routes: Route[] = [
  { path: "/studies", title: "Studies", view: StudyList, nav: { label: "Studies", order: 80 } },
  { path: "/studies/new/protocol", title: "New study", view: NewStudy },
  { path: "/studies/:name", title: "Study", view: StudyView },
];

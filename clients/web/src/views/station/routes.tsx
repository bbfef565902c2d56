import type { Route } from "@/shell/router";

import { Station } from "./Station";

export const routes: Route[] = [{ path: "/station", title: "Study", view: Station, bare: true }];

import type { Route } from "@/shell/router";

import { plants } from "./plants";
import { RevisionsView, RevisionView, NewView, type Kind, type Revision } from "./Revisions";
import { scenes } from "./scenes";

function routesOf<Model extends Revision>(kind: Kind<Model>, order: number): Route[] {
  const { plural: label, noun, url } = kind;
  return [
    { path: url, title: label, view: () => <RevisionsView kind={kind} />, nav: { label, order } },
    // No name has a "+".
    { path: `${url}/+new`, title: `New ${noun}`, view: () => <NewView kind={kind} /> },
    { path: `${url}/:name`, title: label, view: ({ params }) => <RevisionView kind={kind} name={params.name!} /> },
  ];
}

export const routes: Route[] = [...routesOf(plants, 20), ...routesOf(scenes, 22)];

import type { ComponentChildren } from "preact";

import type { JobKind } from "@/api/jobs";
import { Form } from "@/ui/Form";
import { Page, Problem } from "@/ui/Page";

import { LaunchedJob, useLauncher } from "./JobPanel";

interface Props {
  title: string;
  lead: ComponentChildren;
  /** Of the button. */
  verb: string;
  /** May throw what the form should say. */
  request(): JobKind;
  /** Fields that few need, which are folded away. */
  more?: ComponentChildren;
  children: ComponentChildren;
}

/** A view whose form starts a job, and shows it underneath. */
export function JobForm({ title, lead, verb, request, more, children }: Props) {
  const launch = useLauncher(request);
  return (
    <Page title={title} lead={lead}>
      <div class="card">
        <Form onSubmit={launch.run}>
          {children}
          {more && (
            <details>
              <summary>More options</summary>
              <div class="fields">{more}</div>
            </details>
          )}
          <Problem error={launch.error} />
          <div class="row">
            <button class="primary" aria-busy={launch.busy}>
              {verb}
            </button>
          </div>
        </Form>
      </div>
      <LaunchedJob />
    </Page>
  );
}

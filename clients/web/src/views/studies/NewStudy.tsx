import { useState } from "preact/hooks";

import { call } from "@/api/client";
import { Jobs } from "@/gen/understudy/v1/jobs_pb";
import { Studies } from "@/gen/understudy/v1/studies_pb";
import { navigate, path, setQuery, useQuery } from "@/shell/router";
import { Editor } from "@/ui/Editor";
import { Field, Form, NumberField } from "@/ui/Form";
import { useAction } from "@/ui/load";
import { Card, Page } from "@/ui/Page";

import example from "../../../../../examples/studies/safe-shared-control.yaml?raw";
import { DryRun } from "./DryRun";

const file = "protocol.yaml";
const draft = "understudy.protocol";

export function NewStudy() {
  const [text, setText] = useState(() => sessionStorage.getItem(draft) ?? example);
  const [participants, setParticipants] = useState("20");
  const job = useQuery().get("dry-run");
  const protocol = { file: { name: file, content: new TextEncoder().encode(text) } };

  function edit(changed: string) {
    setText(changed);
    sessionStorage.setItem(draft, changed);
  }
  async function dryRun() {
    const value = { protocol, participants: Number(participants) };
    setQuery({ "dry-run": String((await call(Jobs.method.startJob, { kind: { case: "dryRun", value } })).id) });
  }
  async function create() {
    const study = await call(Studies.method.createStudy, { protocol });
    sessionStorage.removeItem(draft);
    navigate(path`/studies/${study.name}`);
  }
  // One action for both, so that the editor shows whichever failed last.
  const action = useAction((work: () => Promise<void>) => work());

  return (
    <Page title="New study" lead="A protocol says what every participant goes through.">
      <div class="study-draft">
        <Editor label="Protocol" file={file} value={text} onChange={edit} error={action.error} />
        <div class="stack">
          <Card title="1. Write the protocol">
            <Field label="Open a file" hint="Or edit the example.">
              <input
                type="file"
                accept=".yaml,.yml"
                onChange={(event) => void event.currentTarget.files?.[0]?.text().then(edit)}
              />
            </Field>
          </Card>
          <Card title="2. Try it">
            <Form onSubmit={() => void action.run(dryRun)}>
              <NumberField
                label="Simulated participants"
                value={participants}
                onChange={setParticipants}
                min={1}
                step={1}
                required
              />
              <button aria-busy={action.busy}>Dry run</button>
            </Form>
          </Card>
          <Card title="3. Create the study">
            <p class="muted">It keeps the protocol and its scenes as they are now, and cannot be edited.</p>
            <button class="primary" aria-busy={action.busy} onClick={() => void action.run(create)}>
              Create study
            </button>
          </Card>
        </div>
      </div>
      {job && /^\d+$/.test(job) && <DryRun key={job} id={BigInt(job)} />}
    </Page>
  );
}

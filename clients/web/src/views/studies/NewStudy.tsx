import { useState } from "preact/hooks";

import { call } from "@/api/client";
import { startJob } from "@/api/jobs";
import { readYaml, sourceOf } from "@/api/source";
import { Studies } from "@/gen/understudy/v1/studies_pb";
import { LaunchedJob } from "@/lab/JobPanel";
import { navigate, path, setQuery, useQuery } from "@/shell/router";
import { useDraft } from "@/ui/drafts";
import { Editor } from "@/ui/Editor";
import { FileDrop } from "@/ui/FileDrop";
import { ConfirmButton, Form, NumberField } from "@/ui/Form";
import { useAction } from "@/ui/load";
import { Card, Page } from "@/ui/Page";

import example from "../../../../../examples/studies/safe-shared-control.yaml?raw";
import { Exports } from "./Exports";

const file = "protocol.yaml";

export function NewStudy() {
  const draft = useDraft("protocol", example);
  const [participants, setParticipants] = useState("20");
  const job = useQuery().get("job") ?? "";
  const protocol = { file: sourceOf(file, draft.text) };

  async function dryRun() {
    const { id } = await startJob({ case: "dryRun", value: { protocol, participants: Number(participants) } });
    setQuery({ job: String(id) });
  }
  async function create() {
    const study = await call(Studies.method.createStudy, { protocol });
    draft.discard();
    navigate(path`/studies/${study.name}`);
  }
  // One action for all, so that the editor shows whichever failed last.
  const action = useAction((work: () => Promise<void>) => work());

  return (
    <Page title="New study" lead="A protocol says what every participant goes through.">
      <div class="study-draft">
        <Editor label="Protocol" file={file} value={draft.text} onChange={draft.set} error={action.error} />
        <div class="stack">
          <Card title="1. Write the protocol">
            <FileDrop
              label="Drop a protocol here"
              onFiles={([dropped]) => void action.run(() => readYaml(dropped!).then(draft.set))}
            >
              Or edit the example.
            </FileDrop>
            {draft.edited && (
              <ConfirmButton label="Back to the example" question="Discard your edits?" onConfirm={draft.discard} />
            )}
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
      <LaunchedJob />
      {/^\d+$/.test(job) && <Exports of={{ job: BigInt(job) }} name={`dry-run-${job}`} />}
    </Page>
  );
}

// A study's pinned protocol, its members, and its deletion.
import { useState } from "preact/hooks";

import { call } from "@/api/client";
import { textOf } from "@/api/source";
import type { SceneChoice } from "@/gen/understudy/v1/scenes_pb";
import { Studies, type Study } from "@/gen/understudy/v1/studies_pb";
import { DataTable, type TableColumn } from "@/ui/DataTable";
import { ConfirmButton, Form, TextField } from "@/ui/Form";
import { useAction } from "@/ui/load";
import { Card, Problem } from "@/ui/Page";

const pinned = ({ name, revision }: { name: string; revision: number }) =>
  revision > 0 ? `${name}, revision ${revision}` : `${name}, from a file`;

const sceneColumns: TableColumn<SceneChoice>[] = [
  { heading: "Scene", cell: pinned },
  { heading: "Plant", cell: ({ plant }) => plant && pinned(plant) },
];

interface Props {
  study: Study;
  changed: () => void;
}

function Members({ study, changed }: Props) {
  const [name, setName] = useState("");
  const change = useAction(async (how: { add: string[] } | { remove: string[] }) => {
    await call(Studies.method.changeMembers, { study: study.name, ...how });
    setName("");
    changed();
  });
  const role = (member: string) =>
    member === study.owner ? (
      "Owner"
    ) : (
      <button aria-label={`Remove ${member}`} onClick={() => void change.run({ remove: [member] })}>
        Remove
      </button>
    );
  const columns: TableColumn<string>[] = [
    { heading: "Name", cell: (member) => member },
    { heading: "Membership", cell: role, numeric: true },
  ];
  return (
    <Card title="Members">
      <DataTable label="Members" columns={columns} rows={study.members} />
      <Form onSubmit={() => void change.run({ add: [name.trim()] })}>
        <TextField
          label="A researcher’s name"
          hint="Members read all of the study’s data, and may enrol and withdraw participants."
          value={name}
          onChange={setName}
          required
        />
        <div>
          <button aria-busy={change.busy}>Add member</button>
        </div>
      </Form>
      <Problem error={change.error} />
    </Card>
  );
}

export function Settings({ study, changed, remove }: Props & { remove: () => Promise<void> }) {
  return (
    <>
      <div class="columns">
        <div class="stack">
          <Card title="Pinned scenes">
            <DataTable label="Pinned scenes" columns={sceneColumns} rows={study.protocol?.scenes ?? []} />
          </Card>
          <Card title="Deleting the study">
            <p class="muted">This withdraws every participant. Export what you need first.</p>
            <div>
              <ConfirmButton
                label="Delete study"
                question={`Erase ${study.name} and the data of its ${study.enrolled} participants? This cannot be undone.`}
                onConfirm={remove}
              />
            </div>
          </Card>
        </div>
        <Members study={study} changed={changed} />
      </div>
      <Card title="Protocol">
        <pre tabIndex={0}>{textOf(study.protocol?.file)}</pre>
      </Card>
    </>
  );
}

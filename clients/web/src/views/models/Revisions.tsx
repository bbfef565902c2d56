// Plants and scenes: files that the server keeps by name, in revisions.
import type { ComponentChildren } from "preact";

import { readYaml, sourceOf, textOf } from "@/api/source";
import type { Plant } from "@/gen/understudy/v1/plants_pb";
import { navigate, path, setQuery, useQuery } from "@/shell/router";
import { DataTable, type TableColumn } from "@/ui/DataTable";
import { download } from "@/ui/download";
import { useDraft } from "@/ui/drafts";
import { Editor } from "@/ui/Editor";
import { FileDrop } from "@/ui/FileDrop";
import { ConfirmButton, Form, Options } from "@/ui/Form";
import { capitalised, formatTime } from "@/ui/format";
import { useAction, useLoad } from "@/ui/load";
import { Badge, Empty, Loaded, Page, Problem } from "@/ui/Page";

export type Revision = Pick<Plant, "name" | "revision" | "description" | "builtin" | "owner" | "createTime" | "file">;

export interface Kind<Model extends Revision> {
  noun: string;
  plural: string;
  url: string;
  lead: string;
  /** A small file to start from. */
  template: string;
  /** What saving does, beyond storing. */
  saving: string;
  list(signal: AbortSignal, name?: string): Promise<Model[]>;
  get(choice: { name: string; revision: number }, signal: AbortSignal): Promise<Model>;
  add(file: ReturnType<typeof sourceOf>): Promise<Model>;
  erase(choice: { name: string; revision: number }): Promise<unknown>;
  columns: TableColumn<Model>[];
  links(model: Model): ComponentChildren;
  details(model: Model): ComponentChildren;
}

type Props<Model extends Revision> = { kind: Kind<Model> };

const authorOf = ({ builtin, owner }: Revision) => (builtin ? "built in" : owner);

export function RevisionsView<Model extends Revision>({ kind }: Props<Model>) {
  const load = useLoad((signal) => kind.list(signal), [kind]);
  const add = (
    <a class="button primary" href={`${kind.url}/+new`}>
      New {kind.noun}
    </a>
  );
  const columns: TableColumn<Model>[] = [
    {
      heading: "Name",
      cell: ({ name }) => (
        <a class="nowrap" href={kind.url + path`/${name}`}>
          {name}
        </a>
      ),
    },
    { heading: "Description", cell: (model) => model.description },
    ...kind.columns,
    { heading: "Revision", numeric: true, cell: (model) => `${model.revision}, ${authorOf(model)}` },
  ];
  return (
    <Page title={kind.plural} lead={kind.lead} actions={add}>
      <Loaded load={load}>
        {(models) =>
          models.length > 0 ? (
            <DataTable label={kind.plural} rows={models} columns={columns} />
          ) : (
            <Empty title={`There are no ${kind.noun}s`}>“New {kind.noun}” starts from a small example.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

interface Editing<Model extends Revision> extends Props<Model> {
  draft: ReturnType<typeof useDraft>;
  name: string;
  verb: string;
}

function FileForm<Model extends Revision>({ kind, draft, name, verb }: Editing<Model>) {
  const file = `${name}.yaml`;
  const save = useAction(async () => {
    const saved = await kind.add(sourceOf(file, draft.text));
    draft.discard();
    navigate(kind.url + path`/${saved.name}?revision=${saved.revision}`);
  });
  return (
    <Form onSubmit={save.run}>
      <div class="row">
        <button class="primary" aria-busy={save.busy}>
          {verb}
        </button>
        <button type="button" onClick={() => download(file, draft.text)}>
          Download
        </button>
        {draft.edited && (
          <ConfirmButton label="Discard edits" question="Discard your edits?" onConfirm={draft.discard} />
        )}
        <span role="status">
          {save.busy ? (
            <Badge tone="busy">{kind.saving}</Badge>
          ) : (
            draft.edited && <Badge tone="warning">Not saved</Badge>
          )}
        </span>
      </div>
      <Editor label={capitalised(kind.noun)} file={file} value={draft.text} onChange={draft.set} error={save.error} />
    </Form>
  );
}

export function NewView<Model extends Revision>({ kind }: Props<Model>) {
  const draft = useDraft(`${kind.noun}/+new`, kind.template);
  const open = useAction(async ([file]: File[]) => draft.set(await readYaml(file!)));
  return (
    <Page
      title={`New ${kind.noun}`}
      lead="It is stored under the name in its text. A name that exists gets a new revision."
    >
      <FileForm kind={kind} draft={draft} name={kind.noun} verb="Save" />
      <Problem error={open.error} />
      <FileDrop label={`Drop a ${kind.noun} file here`} onFiles={open.run} />
    </Page>
  );
}

function Shown<Model extends Revision>({ kind, model, all }: Props<Model> & { model: Model; all: Model[] }) {
  const { name, revision } = model;
  const draft = useDraft(`${kind.noun}/${name}/${revision}`, textOf(model.file));
  const erase = () => kind.erase({ name, revision }).then(() => navigate(kind.url));
  const label = (one: Model) =>
    `Revision ${one.revision}, ${one.builtin ? "built in" : `${one.owner}, ${formatTime(one.createTime)}`}`;
  const actions = (
    <>
      {kind.links(model)}
      <select
        aria-label="Revision"
        value={revision}
        onChange={(event) => setQuery({ revision: event.currentTarget.value })}
      >
        <Options of={all.map((one) => [String(one.revision), label(one)])} />
      </select>
      <ConfirmButton label="Delete" question={`Delete revision ${revision} of '${name}' for good?`} onConfirm={erase} />
    </>
  );
  return (
    <Page title={name} actions={actions}>
      <p class="muted">{model.description}</p>
      <div class="workbench wide">
        <FileForm kind={kind} draft={draft} name={name} verb="Save as a new revision" />
        <div class="stack">{kind.details(model)}</div>
      </div>
    </Page>
  );
}

export function RevisionView<Model extends Revision>({ kind, name }: Props<Model> & { name: string }) {
  const revision = Number(useQuery().get("revision")) | 0;
  const load = useLoad(
    (signal) => Promise.all([kind.get({ name, revision }, signal), kind.list(signal, name)]),
    [name, revision],
  );
  return <Loaded load={load}>{([model, all]) => <Shown kind={kind} model={model} all={all} />}</Loaded>;
}

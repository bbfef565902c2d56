import { useState } from "preact/hooks";

import { listRecordings } from "@/api/lists";
import { ColumnNames } from "@/lab/choices";
import { navigate, path } from "@/shell/router";
import { DataTable } from "@/ui/DataTable";
import { FileDrop } from "@/ui/FileDrop";
import { Form } from "@/ui/Form";
import { formatCount, formatTime } from "@/ui/format";
import { useLoad } from "@/ui/load";
import { Card, Empty, Loaded, Page, Problem } from "@/ui/Page";

import { useImport } from "./importing";
import { defaultSettings, optionsOf, ReadingFields, type Settings } from "./settings";

function Importer() {
  const [files, setFiles] = useState<File[]>([]);
  const [settings, setSettings] = useState(defaultSettings);
  const read = useImport(
    (inputs: File[], settings: Settings) => ({
      origin: { inputs, columns: [], settings },
      options: optionsOf(settings),
    }),
    ({ name }) => location.pathname === "/recordings" && navigate(path`/recordings/${name}`),
  );
  const take = (dropped: File[]) => {
    if (read.busy) return;
    setFiles(dropped);
    setSettings(defaultSettings);
    read.run(dropped, defaultSettings);
  };
  return (
    <>
      <FileDrop label="Drop a recording's files here" multiple onFiles={take}>
        CSV or other text, OpenSim, Vicon, Delsys or MAT. Several files become one recording.
      </FileDrop>
      {read.progress}
      {read.error && (
        <Card title={`${files.map(({ name }) => name).join(", ")} could not be read`}>
          <Form onSubmit={() => read.run(files, settings)}>
            <Problem error={read.error} />
            <ReadingFields settings={settings} onChange={setSettings} />
            <div class="row">
              <button class="primary">Try again</button>
            </div>
          </Form>
        </Card>
      )}
    </>
  );
}

export function RecordingsView() {
  const load = useLoad(async (signal) => (await listRecordings(signal)).sort((a, b) => Number(b.id - a.id)), []);
  return (
    <Page title="Recordings" lead="Measured movements, to learn from, identify a plant by, or clone.">
      <Importer />
      <Loaded load={load}>
        {(recordings) =>
          recordings.length === 0 ? (
            <Empty title="There are no recordings yet">
              No file at hand? <a href="/tasks/hit-sea">Plan an example</a>, download its plans as CSV, and drop that
              in.
            </Empty>
          ) : (
            <DataTable
              label="Recordings"
              rows={recordings}
              columns={[
                { heading: "Name", cell: ({ name }) => <a href={path`/recordings/${name}`}>{name}</a> },
                { heading: "Trials", numeric: true, cell: ({ summary }) => formatCount(summary?.trials ?? 0) },
                { heading: "Rows", numeric: true, cell: ({ summary }) => formatCount(summary?.rows ?? 0) },
                { heading: "Columns", cell: ({ summary }) => <ColumnNames of={summary?.columns ?? []} /> },
                { heading: "Owner", cell: ({ owner }) => owner },
                { heading: "Stored", cell: ({ createTime }) => <span class="nowrap">{formatTime(createTime)}</span> },
              ]}
            />
          )
        }
      </Loaded>
    </Page>
  );
}

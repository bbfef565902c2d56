import type { ComponentChildren } from "preact";

import { getReport, type Report, type ReportRequest } from "@/api/report";
import type { Table, Table_Row, Verdict } from "@/gen/understudy/v1/report_pb";
import { setQuery, useQuery } from "@/shell/router";

import { DataTable, type TableColumn } from "./DataTable";
import { download } from "./download";
import { FigureView } from "./FigureView";
import { capitalised, formatNumber, withUnit } from "./format";
import { useAction, useLoad } from "./load";
import { Card, Loaded, Notice, Problem } from "./Page";

interface Props {
  /** Such as `{ job: id }` or `{ recording: name }`. */
  of: ReportRequest;
  /** Begins the names of downloaded files. It must change when `of` does. */
  name: string;
  /** The label of a button that downloads the report's recording as CSV, if it has one. */
  recording?: string;
  /** Loads it again when this changes. */
  version?: unknown;
  /** An animation, to be chosen like one of the figures. */
  movement?: ComponentChildren;
  /** Shown between the figures and the tables. */
  children?: ComponentChildren;
}

function DownloadButton({ label, request, file }: { label: string; request: ReportRequest; file: string }) {
  const save = useAction(async () => download(file, ...(await getReport(request)).file));
  return (
    <>
      <button aria-busy={save.busy} aria-label={`Download ${label}`} onClick={save.run}>
        ↓ {label}
      </button>
      <Problem error={save.error} />
    </>
  );
}

export function VerdictView({ verdict }: { verdict: Verdict }) {
  return (
    <>
      {verdict.failures.map((text) => (
        <Notice key={text} tone="bad">
          {text}
        </Notice>
      ))}
      {verdict.summary.length > 0 && <p class="verdict">{verdict.summary.join("\n")}</p>}
      {verdict.warnings.map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
    </>
  );
}

export function TableView({ table }: { table: Table }) {
  const columns = table.headings.map((heading, index): TableColumn<Table_Row> => ({
    heading: withUnit(heading.name.replaceAll("_", " "), heading.unit),
    numeric: table.rows.some((row) => row.cells[index]?.value.case === "number"),
    cell(row) {
      const { value } = row.cells[index]?.value ?? {};
      return typeof value === "number" ? formatNumber(value, heading.digits || undefined) : value;
    },
  }));
  return (
    <DataTable
      label={table.title || table.name}
      columns={columns}
      rows={table.rows}
      firstRows={table.rows.length > 20 ? 10 : 20}
    />
  );
}

function Figures({ report: { figures }, of, name, recording, movement }: Props & { report: Report }) {
  const wanted = useQuery().get("figure");
  const figure = figures.find((one) => one.name === wanted) ?? figures[0];
  if (!figure) return null;
  const names = [...figures.map((one) => one.name), ...(movement ? ["movement"] : [])];
  const shown = movement && wanted === "movement" ? wanted : figure.name;
  const svg = { ...of, svg: true, figureNames: [figure.name] };
  return (
    <section class="card stack" aria-label="Figures">
      <div class="heading">
        {names.length === 1 ? (
          <h2>{capitalised(figure.name)}</h2>
        ) : (
          <div class="row" role="group" aria-label="Figure">
            {names.map((one) => (
              <button key={one} aria-pressed={one === shown} onClick={() => setQuery({ figure: one })}>
                {capitalised(one)}
              </button>
            ))}
          </div>
        )}
        <div class="row">
          {shown === figure.name && (
            <DownloadButton label="Figure as SVG" request={svg} file={`${name}-${figure.name}.svg`} />
          )}
          {recording && (
            <DownloadButton label={recording} request={{ ...of, recordingCsv: true }} file={`${name}.csv`} />
          )}
        </div>
      </div>
      {shown === figure.name ? <FigureView figure={figure} /> : movement}
    </section>
  );
}

/** Any report of the server: its verdict, figures and tables, with downloads. */
export function ReportView(props: Props) {
  const { of, name, version, children } = props;
  const load = useLoad(
    (signal) => getReport({ ...of, tables: true, figures: true, figureNames: ["all"] }, signal),
    [name, version],
  );
  const csv = (table: Table) => (
    <DownloadButton label="Table as CSV" request={{ ...of, tableCsv: true }} file={`${name}-${table.name}.csv`} />
  );
  return (
    <Loaded load={load}>
      {(report) => (
        <div class="stack">
          {report.verdict && <VerdictView verdict={report.verdict} />}
          <Figures {...props} report={report} />
          {children}
          {report.tables.map((table, index) => (
            <Card key={table.name} title={table.title || capitalised(table.name)} actions={index === 0 && csv(table)}>
              <TableView table={table} />
            </Card>
          ))}
        </div>
      )}
    </Loaded>
  );
}

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

export interface TableColumn<Row> {
  heading: string;
  cell(row: Row): ComponentChildren;
  numeric?: boolean;
}

interface Props<Row> {
  label: string;
  columns: TableColumn<Row>[];
  rows: Row[];
  /** Keeps a row's focus when rows come and go. */
  rowKey?(row: Row): string;
  /** How many it shows at first. */
  firstRows?: number;
}

export function DataTable<Row>({ label, columns, rows, rowKey, firstRows = 100 }: Props<Row>) {
  const [shown, setShown] = useState(firstRows);
  const align = (column: TableColumn<Row>) => (column.numeric ? "numeric" : undefined);
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index} scope="col" class={align(column)}>
                {column.heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, place) => (
            <tr key={rowKey?.(row) ?? place}>
              {columns.map((column, index) => (
                <td key={index} class={align(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <p class="row more muted">
          {shown.toLocaleString("en")} of {rows.length.toLocaleString("en")} rows
          <button type="button" onClick={() => setShown(shown + 500)}>
            Show more
          </button>
        </p>
      )}
    </div>
  );
}

import { Fragment } from "preact";

import { stream } from "@/api/client";
import { Studies } from "@/gen/understudy/v1/studies_pb";
import { download } from "@/ui/download";
import { useAction } from "@/ui/load";
import { Card, Problem } from "@/ui/Page";

const tables = {
  trials: "A row for each attempt at a trial, with practice and interruptions marked.",
  answers: "A row for each answer to a question.",
  summary: "Each measure’s mean and 95% interval, by scene and condition.",
  tests: "Each comparison of two conditions, with its effect sizes and p-values.",
};

export function Exports({ of, name }: { of: { study: string } | { job: bigint }; name: string }) {
  const save = useAction(async (table: string) => {
    const pieces = [];
    for await (const { csv } of stream(Studies.method.exportStudy, { ...of, table })) pieces.push(csv);
    download(`${name}-${table}.csv`, ...pieces);
  });
  return (
    <Card title="Tidy CSV for R and pandas">
      <div class="study-exports">
        {Object.entries(tables).map(([table, meaning]) => (
          <Fragment key={table}>
            <button aria-label={`Download ${table}`} aria-busy={save.busy} onClick={() => void save.run(table)}>
              ↓ {table}.csv
            </button>
            <span>{meaning}</span>
          </Fragment>
        ))}
      </div>
      {"study" in of && (
        <p class="muted">Each export is logged. A withdrawal cannot reach a file that you have saved.</p>
      )}
      <Problem error={save.error} />
    </Card>
  );
}

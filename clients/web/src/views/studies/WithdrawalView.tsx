import type { Withdrawal, Withdrawal_Product } from "@/gen/understudy/v1/studies_pb";
import { path } from "@/shell/router";
import { DataTable, type TableColumn } from "@/ui/DataTable";
import { capitalised } from "@/ui/format";
import { Badge, Card } from "@/ui/Page";

const columns: TableColumn<Withdrawal_Product>[] = [
  {
    heading: "Made from the data",
    cell: ({ kind, name }) => (kind === "result" ? `Result of “${name}”` : `${capitalised(kind)} ${name}`),
  },
  { heading: "Job", cell: ({ job }) => <a href={path`/jobs/${job}`}>{String(job)}</a> },
  {
    heading: "Now",
    cell: ({ erased }) =>
      erased ? <Badge tone="good">Erased</Badge> : <Badge tone="warning">Kept: delete it, or make it again</Badge>,
  },
];

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function WithdrawalView({ withdrawal }: { withdrawal: Withdrawal }) {
  const { participants, trials, recordings, answers, products } = withdrawal;
  return (
    <Card title={`Withdrawn: ${participants.join(", ") || "nobody"}`}>
      <p role="status">
        Erased {counted(trials, "trial")}, {counted(recordings, "recording")} and {counted(answers, "answer")}.
        {products.length === 0 && " No job had made anything from them."} Exports and backups are not changed.
      </p>
      {products.length > 0 && <DataTable label="Made from the data" columns={columns} rows={products} />}
    </Card>
  );
}

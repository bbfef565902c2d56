import { listAll } from "@/api/client";
import { listParticipants } from "@/api/lists";
import type { Trial } from "@/gen/understudy/v1/protocols_pb";
import { Studies, type Study } from "@/gen/understudy/v1/studies_pb";
import { path, setQuery, useQuery } from "@/shell/router";
import { DataTable, type TableColumn } from "@/ui/DataTable";
import { SelectField } from "@/ui/Form";
import { capitalised } from "@/ui/format";
import { useLoad } from "@/ui/load";
import { Badge, Empty, Loaded, type Tone } from "@/ui/Page";

const tones: Record<string, Tone> = {
  success: "good",
  crash: "bad",
  timeout: "warning",
  flying: "busy",
  interrupted: "plain",
};

const measure = (show: (trial: Trial) => string) => (trial: Trial) =>
  trial.outcome === "flying" || trial.outcome === "interrupted" ? "" : show(trial);

const columns: TableColumn<Trial>[] = [
  { heading: "Participant", cell: (trial) => trial.participant },
  { heading: "Trial", cell: (trial) => trial.number, numeric: true },
  { heading: "Condition", cell: (trial) => (trial.practice ? <span class="muted">practice</span> : trial.condition) },
  { heading: "Scene", cell: (trial) => trial.scene },
  {
    heading: "Outcome",
    cell: (trial) => (
      <>
        <Badge tone={tones[trial.outcome] ?? "plain"}>{capitalised(trial.outcome)}</Badge> {trial.interruption}
      </>
    ),
  },
  { heading: "Time (s)", cell: measure((trial) => trial.seconds.toFixed(2)), numeric: true },
  { heading: "Intervention (%)", cell: measure((trial) => (100 * trial.intervention).toFixed(1)), numeric: true },
  { heading: "Least clearance", cell: measure((trial) => trial.clearance.toPrecision(3)), numeric: true },
  { heading: "Episode", cell: ({ recording }) => recording && <a href={path`/replay/${recording}`}>Replay</a> },
];

export function Trials({ study }: { study: Study }) {
  const query = useQuery();
  const [participant, condition, scene, outcome] = ["participant", "condition", "scene", "outcome"].map(
    (name) => query.get(name) ?? "",
  );
  const filter = { study: study.name, participant, condition, scene, outcome };
  const load = useLoad(
    (signal) => listAll(Studies.method.listTrials, filter, (page) => page.trials, signal),
    Object.values(filter),
    { refreshSeconds: 3 },
  );
  const people = useLoad((signal) => listParticipants(signal, study.name), [study.name, study.enrolled]);
  const choice = (name: string, options: string[]) => (
    <SelectField
      label={capitalised(name)}
      value={query.get(name) ?? ""}
      options={[["", "All"], ...options]}
      onChange={(value) => setQuery({ [name]: value })}
    />
  );
  return (
    <>
      <div class="fields">
        {choice("participant", people.value?.map(({ code }) => code) ?? [])}
        {choice(
          "condition",
          study.conditions.map(({ name }) => name),
        )}
        {choice("scene", study.scenes)}
        {choice("outcome", Object.keys(tones))}
      </div>
      <Loaded load={load}>
        {(trials) =>
          trials.length > 0 ? (
            <DataTable label="Trials" columns={columns} rows={[...trials].reverse()} rowKey={({ id }) => String(id)} />
          ) : (
            <Empty title="No such trials yet">They appear here, newest first, as participants fly them.</Empty>
          )
        }
      </Loaded>
    </>
  );
}

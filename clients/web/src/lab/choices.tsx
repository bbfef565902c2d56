// Fields that choose among what the server and this browser hold.
import { listPlants, listRecordings, listScenes } from "@/api/lists";
import { path } from "@/shell/router";
import { DataTable } from "@/ui/DataTable";
import { Check, SelectField, type Option } from "@/ui/Form";
import { formatCount } from "@/ui/format";
import { useLoad, type Load } from "@/ui/load";
import { Empty, Loaded } from "@/ui/Page";
import { listOf, toggled } from "@/ui/values";

import { taskNames } from "./tasks";

export const plantChoice = (name: string) => (name ? { name } : undefined);

export function recordingSet(names: string) {
  if (!names) throw new Error("choose at least one recording");
  return { inputs: listOf(names).map((name) => ({ name })) };
}

interface Choice {
  value: string;
  onChange(value: string): void;
  label?: string;
  hint?: string;
  /** What choosing nothing means. Without it, something must be chosen. */
  none?: string;
}

function NameField({ load, none, hint, label = "", ...field }: Choice & { load: Load<{ name: string }[]> }) {
  const names = load.value?.map(({ name }) => name) ?? (field.value ? [field.value] : []);
  const options: Option[] = [["", none ?? "Choose…"], ...names];
  return <SelectField label={label} hint={load.error?.message ?? hint} options={options} required={!none} {...field} />;
}

export function PlantField(choice: Choice) {
  return <NameField label="Plant" load={useLoad(listPlants, [])} {...choice} />;
}

export function SceneField(choice: Choice) {
  return <NameField label="Scene" load={useLoad(listScenes, [])} {...choice} />;
}

export function TaskField({ hint, ...field }: Choice) {
  const edit = field.value && <a href={path`/tasks/${field.value}`}>Edit it</a>;
  const options: Option[] = [["", "Choose…"], ...taskNames()];
  return (
    <SelectField
      label="Task"
      hint={
        <>
          {hint} {edit}
        </>
      }
      options={options}
      required
      {...field}
    />
  );
}

/** Its value is their names, with commas between. */
export function RecordingsField({ value, onChange, label = "Recordings" }: Choice) {
  const chosen = listOf(value);
  const load = useLoad(async (signal) => {
    const all = await listRecordings(signal);
    // Those that a link has chosen come first, and then the newest.
    return all.sort((a, b) => +chosen.includes(b.name) - +chosen.includes(a.name) || Number(b.id - a.id));
  }, []);
  return (
    <fieldset>
      <legend>{label}</legend>
      <Loaded load={load}>
        {(recordings) =>
          recordings.length === 0 ? (
            <Empty title="There are no recordings yet">
              <a href="/recordings">Drop in a file</a> first.
            </Empty>
          ) : (
            <DataTable
              label={label}
              rows={recordings}
              firstRows={Math.max(5, chosen.length)}
              columns={[
                {
                  heading: "Name",
                  cell: ({ name }) => (
                    <Check
                      label={name}
                      checked={chosen.includes(name)}
                      onChange={(on) => onChange(toggled(value, name, on))}
                    />
                  ),
                },
                { heading: "Trials", numeric: true, cell: ({ summary }) => formatCount(summary?.trials ?? 0) },
                { heading: "Columns", cell: ({ summary }) => <ColumnNames of={summary?.columns ?? []} /> },
              ]}
            />
          )
        }
      </Loaded>
    </fieldset>
  );
}

export function ColumnNames({ of }: { of: { name: string }[] }) {
  const names = of.slice(0, 8).map(({ name }) => name);
  return <span class="muted">{names.join(", ") + (of.length > 8 ? ` and ${of.length - 8} more` : "")}</span>;
}

import { useState } from "preact/hooks";

import { call } from "@/api/client";
import type { Column } from "@/gen/understudy/v1/common_pb";
import { Plants, type Plant } from "@/gen/understudy/v1/plants_pb";
import { RecordingName_IfTaken as IfTaken, type Recording } from "@/gen/understudy/v1/recordings_pb";
import { PlantField } from "@/lab/choices";
import { DataTable } from "@/ui/DataTable";
import { Form, Options } from "@/ui/Form";
import { withUnit } from "@/ui/format";
import { useLoad } from "@/ui/load";
import { Loaded, Problem } from "@/ui/Page";

import { origins, useImport, type Origin } from "./importing";
import {
  defaultSettings,
  optionsOf,
  ReadingFields,
  TreatmentFields,
  unmapped,
  type Mapping,
  type SettingsProps,
} from "./settings";

function Signals({ plant, columns, settings, onChange }: SettingsProps & Pick<Origin, "columns"> & { plant: Plant }) {
  const [outputs, setOutputs] = useState(plant.outputs.some(({ name }) => Object.hasOwn(settings.mappings, name)));
  const of = ({ name }: Column) => (Object.hasOwn(settings.mappings, name) ? settings.mappings[name]! : unmapped);
  const set = (signal: Column, change: Partial<Mapping>) =>
    onChange({ ...settings, mappings: { ...settings.mappings, [signal.name]: { ...of(signal), ...change } } });
  const choices = columns.map(({ name, unit }): [string, string] => [name, withUnit(name, unit)]);
  const input = (signal: Column, field: "column" | "unit" | "scale", label: string) => ({
    "aria-label": `${label} ${signal.name}`,
    value: of(signal)[field],
    onInput: (event: { currentTarget: { value: string } }) => set(signal, { [field]: event.currentTarget.value }),
  });
  return (
    <>
      <DataTable
        label="Mapping"
        rows={[...plant.states, ...plant.controls, ...(outputs ? plant.outputs : [])]}
        columns={[
          { heading: "The plant's signal", cell: ({ name, unit }) => withUnit(name, unit) },
          {
            heading: "Comes from the column",
            cell: (signal) => (
              <select {...input(signal, "column", "Column for")}>
                <Options of={[["", "Found by name, or derived"], ...choices]} />
              </select>
            ),
          },
          {
            heading: "Whose unit is",
            cell: (signal) => <input size={12} placeholder="as in the file" {...input(signal, "unit", "Unit of")} />,
          },
          {
            heading: "Multiplied by",
            cell: (signal) => (
              <input type="number" step="any" placeholder="1" {...input(signal, "scale", "Scale of")} />
            ),
          },
          {
            heading: "Raw EMG",
            cell: (signal) => (
              <input
                type="checkbox"
                aria-label={`${signal.name} is raw EMG`}
                checked={of(signal).emg}
                onChange={(event) => set(signal, { emg: event.currentTarget.checked })}
              />
            ),
          },
        ]}
      />
      {!outputs && plant.outputs.length > 0 && (
        <div class="row">
          <button type="button" onClick={() => setOutputs(true)}>
            Map its outputs too
          </button>
        </div>
      )}
    </>
  );
}

/** Reads a recording's inputs again. It only ever replaces a recording that this tab made, and so can make again. */
export function MappingForm({ recording, onDone }: { recording: Recording; onDone(made: Recording): void }) {
  const known = origins.get(recording.id);
  const origin = known ?? { inputs: recording.name, columns: recording.summary!.columns, settings: defaultSettings };
  const [settings, setSettings] = useState(origin.settings);
  const name = settings.plant;
  const plant = useLoad(async (signal) => (name ? call(Plants.method.getPlant, { name }, signal) : undefined), [name]);
  const storeAs = known
    ? { name: recording.name, ifTaken: IfTaken.REPLACE }
    : { name: `${recording.name.slice(0, 85)}-mapped`, ifTaken: IfTaken.NUMBER };
  const apply = useImport(() => ({ origin: { ...origin, settings }, options: optionsOf(settings), storeAs }), onDone);
  const fields = { settings, onChange: setSettings };
  return (
    <Form onSubmit={apply.run}>
      <div class="fields">
        <PlantField
          none="None"
          hint="Whose names and units it gets."
          value={name}
          onChange={(plant) => setSettings({ ...settings, plant, mappings: {} })}
        />
      </div>
      <Loaded load={plant}>{(plant) => plant && <Signals plant={plant} columns={origin.columns} {...fields} />}</Loaded>
      <details>
        <summary>Filter and cut</summary>
        <TreatmentFields {...fields} />
      </details>
      <details>
        <summary>Time, trials and gaps</summary>
        <ReadingFields {...fields} />
      </details>
      <Problem error={apply.error} />
      {apply.progress}
      <div class="row">
        <button class="primary" aria-busy={apply.busy}>
          Apply
        </button>
        <span class="muted">
          {known ? "Reads it again from the start." : "Makes a new recording, and keeps this one."}
        </span>
      </div>
    </Form>
  );
}

import { useState } from "preact/hooks";

import { call } from "@/api/client";
import { Plants } from "@/gen/understudy/v1/plants_pb";
import { PlantField, plantChoice, recordingSet, RecordingsField } from "@/lab/choices";
import { JobForm } from "@/lab/JobForm";
import { setQuery } from "@/shell/router";
import { Check, NumberField, TextField } from "@/ui/Form";
import { formatNumber } from "@/ui/format";
import { useLoad } from "@/ui/load";
import { Loaded } from "@/ui/Page";
import { listOf, numberOf, numbersByName, toggled, useFields, useQueryField } from "@/ui/values";

function Parameters({ plant: name, value, onChange }: { plant: string } & ReturnType<typeof useQueryField>) {
  const load = useLoad((signal) => call(Plants.method.getPlant, { name }, signal), [name]);
  return (
    <fieldset>
      <legend>Parameters to fit</legend>
      <Loaded load={load}>
        {({ parameters }) => (
          <div class="checks">
            {parameters.length === 0 && <span class="muted">This plant has none.</span>}
            {parameters.map((parameter) => (
              <Check
                key={parameter.name}
                label={`${parameter.name} (${formatNumber(parameter.value)})`}
                checked={listOf(value).includes(parameter.name)}
                onChange={(on) => onChange(toggled(value, parameter.name, on))}
              />
            ))}
          </div>
        )}
      </Loaded>
    </fieldset>
  );
}

export function IdentifyView() {
  const [plant, recordings, fit] = [useQueryField("plant"), useQueryField("recordings"), useQueryField("fit")];
  const [values, bind] = useFields({ measured: "", values: "", holdOut: "" });
  const [save, setSave] = useState(false);
  const request = () => ({
    plant: plantChoice(plant.value),
    recordings: recordingSet(recordings.value),
    fit: listOf(fit.value),
    measured: listOf(values.measured),
    values: numbersByName(values.values, "Values"),
    holdOut: numberOf(values.holdOut),
    save,
  });
  const more = (
    <>
      <TextField
        label="Measured parameters"
        hint="Those known to be right, with commas between."
        {...bind("measured")}
      />
      <TextField label="Values" hint="To start from, as in mass=2" {...bind("values")} />
      <NumberField label="Share held out" hint="For testing predictions." placeholder="A third" {...bind("holdOut")} />
    </>
  );
  return (
    <JobForm
      title="Identify"
      lead="Fits a plant's parameters to recordings, and says how well the data fix each."
      verb="Identify"
      request={() => ({ case: "identify", value: request() })}
      more={more}
    >
      <RecordingsField {...recordings} />
      <div class="fields">
        <PlantField value={plant.value} onChange={(plant) => setQuery({ plant, fit: "" })} />
      </div>
      {plant.value && <Parameters plant={plant.value} {...fit} />}
      <Check label="Save the result as a new revision of the plant" checked={save} onChange={setSave} />
    </JobForm>
  );
}

import { PlantField, plantChoice, recordingSet, RecordingsField } from "@/lab/choices";
import { JobForm } from "@/lab/JobForm";
import { NumberField, TextField } from "@/ui/Form";
import { listOf, numberOf, useFields, useQueryField } from "@/ui/values";

export function KoopmanView() {
  const [plant, recordings] = [useQueryField("plant"), useQueryField("recordings")];
  const [values, bind] = useFields({ name: "", states: "", controls: "", angles: "", basis: "", horizon: "" });
  const request = () => ({
    recordings: recordingSet(recordings.value),
    name: values.name,
    plant: plantChoice(plant.value),
    states: plant.value ? [] : listOf(values.states),
    controls: plant.value ? [] : listOf(values.controls),
    angles: listOf(values.angles),
    basis: listOf(values.basis, ";"),
    horizon: numberOf(values.horizon),
  });
  const more = (
    <>
      <TextField label="Angles" hint="States that are angles, but not in rad." {...bind("angles")} />
      <TextField label="More basis functions" hint="As in v*abs(v); max(u, 0)" {...bind("basis")} />
      <NumberField label="Test horizon (s)" placeholder="1" min={0} {...bind("horizon")} />
    </>
  );
  return (
    <JobForm
      title="Koopman model"
      lead="Learns a plant's equations from recordings alone, and stores them as a plant like any other."
      verb="Learn the model"
      request={() => ({ case: "koopman", value: request() })}
      more={more}
    >
      <RecordingsField {...recordings} />
      <div class="fields">
        <TextField
          label="Name of the new plant"
          hint="One that exists gets a new revision."
          required
          {...bind("name")}
        />
        <PlantField label="Signals and limits" hint="Its dynamics are not used." none="From these columns" {...plant} />
        {!plant.value && (
          <>
            <TextField label="States" hint="Columns, with commas between." required {...bind("states")} />
            <TextField label="Controls" {...bind("controls")} />
          </>
        )}
      </div>
    </JobForm>
  );
}

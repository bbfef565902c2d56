import { listPolicies } from "@/api/lists";
import { RecordingName_IfTaken as IfTaken } from "@/gen/understudy/v1/recordings_pb";
import { SceneField } from "@/lab/choices";
import { JobForm } from "@/lab/JobForm";
import type { Route } from "@/shell/router";
import { NumberField, SelectField, TextField, type Option } from "@/ui/Form";
import { useLoad } from "@/ui/load";
import { numberOf, useFields, useQueryField } from "@/ui/values";

const pilots = ["reckless", "gentle", "competent", "noisy", "laggy", "novice"];
const methods: Option[] = [
  ["filter", "Safety filter"],
  ["mda", "Maxwell's demon, as in the paper"],
  ["none", "None"],
];

function TrialsView() {
  const scene = useQueryField("scene");
  const [pilot, assist] = [useQueryField("pilot", "reckless"), useQueryField("assist", "filter")];
  const [values, bind] = useFields({ episodes: "100", seed: "", delay: "", modelError: "", record: "" });
  const policies = useLoad(listPolicies, []).value ?? [];
  const request = () => ({
    scene: { name: scene.value },
    options: {
      pilot: pilot.value,
      assist: assist.value,
      episodes: Number(values.episodes),
      seed: BigInt(Number(values.seed)),
      delay: numberOf(values.delay),
      modelError: numberOf(values.modelError),
    },
    record: values.record ? { name: values.record, ifTaken: IfTaken.NUMBER } : undefined,
  });
  const more = (
    <>
      <TextField label="Record as" hint="The name of a recording to keep every tick in." {...bind("record")} />
      <NumberField label="Seed" placeholder="0" min={0} step={1} {...bind("seed")} />
      <NumberField label="Delay (s)" placeholder="The scene's" min={0} {...bind("delay")} />
      <NumberField
        label="Model error"
        hint="A share of each parameter."
        placeholder="The scene's"
        {...bind("modelError")}
      />
    </>
  );
  return (
    <JobForm
      title="Trials"
      lead="Flies a scene many times with a simulated pilot or a policy, and counts the successes and crashes."
      verb="Run trials"
      request={() => ({ case: "trials", value: request() })}
      more={more}
    >
      <div class="fields">
        <SceneField {...scene} />
        <SelectField
          label="Pilot"
          options={[...pilots, ...policies.map(({ name }): Option => [name, `${name} (policy)`])]}
          {...pilot}
        />
        <SelectField label="Assistance" options={methods} {...assist} />
        <NumberField label="Episodes" required min={1} step={1} {...bind("episodes")} />
      </div>
    </JobForm>
  );
}

export const routes: Route[] = [
  { path: "/trials", title: "Trials", view: TrialsView, nav: { label: "Trials", order: 50 } },
];

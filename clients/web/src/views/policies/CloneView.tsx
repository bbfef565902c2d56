import { useState } from "preact/hooks";

import { recordingSet, RecordingsField, SceneField } from "@/lab/choices";
import { JobForm } from "@/lab/JobForm";
import { Check, NumberField, TextField } from "@/ui/Form";
import { numberOf, useFields, useQueryField } from "@/ui/values";

export function CloneView() {
  const [scene, recordings] = [useQueryField("scene"), useQueryField("recordings")];
  const [values, bind] = useFields({ name: "", epochs: "", episodes: "", seed: "" });
  const [supervised, setSupervised] = useState(false);
  const [allEpisodes, setAllEpisodes] = useState(false);
  const request = () => ({
    scene: { name: scene.value },
    recordings: recordingSet(recordings.value),
    name: values.name,
    options: {
      ...{ supervised, allEpisodes },
      epochs: numberOf(values.epochs),
      episodes: numberOf(values.episodes),
      seed: BigInt(Number(values.seed)),
    },
  });
  const more = (
    <>
      <NumberField label="Most epochs" placeholder="Default" min={1} step={1} {...bind("epochs")} />
      <NumberField label="Episodes to try it in" placeholder="Default" min={1} step={1} {...bind("episodes")} />
      <NumberField label="Seed" placeholder="0" min={0} step={1} {...bind("seed")} />
      <Check label="Learn from failed episodes too" checked={allEpisodes} onChange={setAllEpisodes} />
    </>
  );
  return (
    <JobForm
      title="Clone"
      lead="Trains a neural policy to fly as the recorded episodes do, and tries it with and without the safety filter."
      verb="Clone"
      request={() => ({ case: "clone", value: request() })}
      more={more}
    >
      <RecordingsField label="Episodes" {...recordings} />
      <div class="fields">
        <SceneField {...scene} />
        <TextField label="Name of the policy" hint="One that exists gets a new revision." required {...bind("name")} />
      </div>
      <Check
        label="Go on training with the safety filter as its teacher"
        checked={supervised}
        onChange={setSupervised}
      />
    </JobForm>
  );
}

import { useState } from "preact/hooks";

import { LearnOptions_Method as Method } from "@/gen/understudy/v1/learning_pb";
import { PlantField, plantChoice, recordingSet, RecordingsField, TaskField } from "@/lab/choices";
import { JobForm } from "@/lab/JobForm";
import { taskMessage } from "@/lab/tasks";
import { Check, Field, NumberField, SelectField, TextField } from "@/ui/Form";
import { numberOf, numbersByName, useFields, useQueryField } from "@/ui/values";

/** What learning and transfer share. */
function useLearning() {
  const [task, plant, recordings] = [useQueryField("task"), useQueryField("plant"), useQueryField("recordings")];
  const method = useQueryField("method", "fit");
  const [values, bind] = useFields({ iterations: "", parameters: "" });
  return {
    request: () => ({
      task: { ...taskMessage(task.value, plant.value), parameters: numbersByName(values.parameters, "Parameters") },
      recordings: recordingSet(recordings.value),
      options: { method: method.value === "mwal" ? Method.MWAL : Method.FIT, iterations: numberOf(values.iterations) },
    }),
    recordings: <RecordingsField label="Demonstrations" {...recordings} />,
    fields: (
      <>
        <TaskField hint="Its cost terms are the candidates." {...task} />
        <PlantField label="Expert" hint="The body that was recorded." none="The task's own plant" {...plant} />
        <SelectField
          label="Method"
          options={[
            ["fit", "Trajectory fit"],
            ["mwal", "MWAL, as in the paper"],
          ]}
          {...method}
        />
      </>
    ),
    more: (
      <>
        <NumberField label="Iterations" placeholder="Default" min={1} step={1} {...bind("iterations")} />
        <TextField label="Parameters" hint="As in target=0.5, mass=2" {...bind("parameters")} />
      </>
    ),
  };
}

export function LearnView() {
  const { request, recordings, fields, more } = useLearning();
  return (
    <JobForm
      title="Learn"
      lead="Finds the weights of a task's costs under which the demonstrations are the best movements."
      verb="Learn"
      request={() => ({ case: "learn", value: request() })}
      more={more}
    >
      {recordings}
      <div class="fields">{fields}</div>
    </JobForm>
  );
}

function termsOf(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  const terms = lines.map((line) => {
    const [, name, expression] = /^\s*([^=]+?)\s*=(.+)$/.exec(line) ?? [];
    if (!name) throw new Error(`The learner's terms: write NAME=EXPRESSION, not '${line}'`);
    return [name, expression];
  });
  return Object.fromEntries(terms);
}

export function TransferView() {
  const learning = useLearning();
  const to = useQueryField("to");
  const [values, bind] = useFields({ timeScale: "", parameters: "" });
  const [terms, setTerms] = useState("");
  const [executable, setExecutable] = useState(false);
  const request = () => ({
    learn: learning.request(),
    to: plantChoice(to.value),
    terms: termsOf(terms),
    timeScale: numberOf(values.timeScale),
    parameters: numbersByName(values.parameters, "The learner's parameters"),
    executable,
  });
  const more = (
    <>
      {learning.more}
      <TextField label="The learner's parameters" {...bind("parameters")} />
      <NumberField
        label="Time scale"
        hint="The learner takes this many times as long."
        placeholder="1"
        {...bind("timeScale")}
      />
      <Field label="The learner's terms" hint="NAME=EXPRESSION, one a line, where its names differ.">
        <textarea spellcheck={false} value={terms} onInput={(event) => setTerms(event.currentTarget.value)} />
      </Field>
      <Check label="With a verified stop, for a robot" checked={executable} onChange={setExecutable} />
    </>
  );
  return (
    <JobForm
      title="Transfer"
      lead="Learns the goal behind demonstrations on one body, and plans it on another."
      verb="Learn and transfer"
      request={() => ({ case: "transfer", value: request() })}
      more={more}
    >
      {learning.recordings}
      <div class="fields">
        {learning.fields}
        <PlantField label="Learner" hint="The body to plan on." {...to} />
      </div>
    </JobForm>
  );
}

import { useState } from "preact/hooks";

import { PlantField } from "@/lab/choices";
import { LaunchedJob, useLauncher } from "@/lab/JobPanel";
import { exampleTasks, taskKey, taskMessage, taskText } from "@/lab/tasks";
import { navigate, path, type ViewProps } from "@/shell/router";
import { download } from "@/ui/download";
import { useDraft } from "@/ui/drafts";
import { Editor } from "@/ui/Editor";
import { Check, ConfirmButton, Form, NumberField } from "@/ui/Form";
import { Empty, Page } from "@/ui/Page";
import { numberOf, useFields, useQueryField } from "@/ui/values";

import { openTask } from "./TasksView";

function Workbench({ name }: { name: string }) {
  const example = exampleTasks.get(name);
  const draft = useDraft(taskKey(name), example);
  const plant = useQueryField("plant");
  const [values, bind] = useFields({ tolerance: "", iterations: "", rollouts: "" });
  const [executable, setExecutable] = useState(false);
  const launch = useLauncher(() => {
    const options = { tolerance: numberOf(values.tolerance), maxIterations: numberOf(values.iterations) };
    const plan = { task: taskMessage(name, plant.value), options, executable };
    const rollouts = numberOf(values.rollouts);
    return rollouts ? { case: "simulate", value: { plan, options: { rollouts } } } : { case: "plan", value: plan };
  });

  const erase = () => {
    draft.discard();
    if (example === undefined) navigate("/tasks");
  };
  const actions = (
    <>
      <a class="button" href={path`/learn?task=${name}`}>
        Learn its weights
      </a>
      <button onClick={() => openTask(name, draft.text)}>Copy</button>
      <button onClick={() => download(`${name}.yaml`, draft.text)}>Download</button>
      {draft.edited && (
        <ConfirmButton
          label={example === undefined ? "Delete" : "Discard edits"}
          question={example === undefined ? `Delete '${name}' from this browser?` : "Go back to the example?"}
          onConfirm={erase}
        />
      )}
    </>
  );
  return (
    <Page title={name} lead="Edits are kept in this browser. Ctrl+Enter plans." actions={actions}>
      <div class="workbench">
        <Form onSubmit={launch.run}>
          <div class="row">
            <button class="primary" aria-busy={launch.busy}>
              {values.rollouts ? "Plan and simulate" : "Plan"}
            </button>
          </div>
          <Editor label="Task" file={`${name}.yaml`} value={draft.text} onChange={draft.set} error={launch.error} />
          <details open={plant.value !== "" || undefined}>
            <summary>Options</summary>
            <div class="fields">
              <PlantField none="The task's own" {...plant} />
              <NumberField label="Roll-outs" hint="Of the plan under noise." min={2} step={1} {...bind("rollouts")} />
              <NumberField label="Tolerance" placeholder="Default" min={0} {...bind("tolerance")} />
              <NumberField label="Most iterations" placeholder="Default" min={1} step={1} {...bind("iterations")} />
              <Check label="With a verified stop, for a robot" checked={executable} onChange={setExecutable} />
            </div>
          </details>
        </Form>
        <LaunchedJob>
          <Empty title="No plan yet">Press Plan to see the trajectories, the convergence and the movement.</Empty>
        </LaunchedJob>
      </div>
    </Page>
  );
}

export function TaskView({ params }: ViewProps) {
  const name = params.name!;
  if (taskText(name) !== undefined) return <Workbench name={name} />;
  return (
    <Page title={name}>
      <Empty title="This browser has no such task">
        Tasks stay in the browser that made them. Ask for its file, and <a href="/tasks">drop that in</a>.
      </Empty>
    </Page>
  );
}

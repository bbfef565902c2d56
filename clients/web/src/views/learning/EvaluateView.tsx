import { PlantField, recordingSet, RecordingsField, TaskField } from "@/lab/choices";
import { JobForm } from "@/lab/JobForm";
import { taskMessage } from "@/lab/tasks";
import { NumberField } from "@/ui/Form";
import { useQueryField } from "@/ui/values";

export function EvaluateView() {
  const [task, plant] = [useQueryField("task"), useQueryField("plant")];
  const [recordings, plan] = [useQueryField("recordings"), useQueryField("plan")];
  const request = () => ({
    task: taskMessage(task.value, plant.value),
    recordings: recordingSet(recordings.value),
    planJob: BigInt(Number(plan.value)),
  });
  return (
    <JobForm
      title="Evaluate"
      lead="Scores what a robot really did under a task's costs, and compares that with the plan."
      verb="Evaluate"
      request={() => ({ case: "evaluate", value: request() })}
    >
      <RecordingsField label="Runs" {...recordings} />
      <div class="fields">
        <TaskField {...task} />
        <PlantField none="The task's or the job's" {...plant} />
        <NumberField
          label="Job of the plans"
          hint="Without one, each run is planned anew."
          min={1}
          step={1}
          {...plan}
        />
      </div>
    </JobForm>
  );
}

// The server stores no tasks. The console has the repository's examples, and this browser keeps the rest.
import { sourceOf } from "@/api/source";
import { draftsUnder, readDraft } from "@/ui/drafts";

export const taskNameOf = (file: string) => file.replace(/^.*\/|\.ya?ml$/gi, "");

const files = import.meta.glob<string>("../../../../examples/tasks/*.yaml", {
  eager: true,
  query: "?raw",
  import: "default",
});
export const exampleTasks = new Map(Object.entries(files).map(([file, text]) => [taskNameOf(file), text]));

export const taskKey = (name: string) => `task/${name}`;
export const taskNames = () => [...new Set([...draftsUnder(taskKey("")), ...exampleTasks.keys()])].sort();
export const taskText = (name: string) => readDraft(taskKey(name)) ?? exampleTasks.get(name);

/** With `plant` in place of the task's own, unless that is empty. */
export function taskMessage(name: string, plant: string) {
  const text = taskText(name);
  if (text === undefined) throw new Error(`this browser has no task '${name}'; choose another, or add it under Tasks`);
  return { file: sourceOf(`${name}.yaml`, text), plant: plant ? { name: plant } : undefined };
}

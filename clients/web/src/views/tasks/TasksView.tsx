import { readYaml } from "@/api/source";
import { exampleTasks, taskKey, taskNameOf, taskNames, taskText } from "@/lab/tasks";
import { navigate, path } from "@/shell/router";
import { DataTable } from "@/ui/DataTable";
import { readDraft, writeDraft } from "@/ui/drafts";
import { FileDrop } from "@/ui/FileDrop";
import { useAction } from "@/ui/load";
import { Page, Problem } from "@/ui/Page";

/** Opens the text as a task, under a name that takes no other's place. */
export function openTask(wanted: string, text: string): void {
  let name = wanted;
  for (let number = 2; taskText(name) !== undefined; ++number) name = `${wanted}-${number}`;
  writeDraft(taskKey(name), text);
  navigate(path`/tasks/${name}`);
}

// Only hints for the list. The server is what reads a task.
const plantOf = (name: string) => /^plant: *(\S+)/m.exec(taskText(name)!)?.[1];
const costsOf = (name: string) => [...taskText(name)!.matchAll(/^ *- \{?name: *(\w+)/gm)].map((found) => found[1]);

function originOf(name: string): string {
  if (!exampleTasks.has(name)) return "Yours";
  return readDraft(taskKey(name)) === undefined ? "Example" : "Example, edited";
}

export function TasksView() {
  const open = useAction(async ([file]: File[]) => openTask(taskNameOf(file!.name) || "task", await readYaml(file!)));
  return (
    <Page title="Tasks" lead="A task says what a good movement is, as costs. Open one to change it and plan it.">
      <DataTable
        label="Tasks"
        rows={taskNames()}
        columns={[
          { heading: "Name", cell: (name) => <a href={path`/tasks/${name}`}>{name}</a> },
          { heading: "Plant", cell: plantOf },
          { heading: "Costs", cell: (name) => costsOf(name).join(", ") },
          { heading: "Origin", cell: originOf },
        ]}
      />
      <Problem error={open.error} />
      <FileDrop label="Drop a task file here" onFiles={open.run}>
        Your tasks and edits are kept in this browser. Download one to keep or share it.
      </FileDrop>
    </Page>
  );
}

import { listAll } from "@/api/client";
import { Studies, type Study } from "@/gen/understudy/v1/studies_pb";
import { path } from "@/shell/router";
import { DataTable, type TableColumn } from "@/ui/DataTable";
import { formatTime } from "@/ui/format";
import { useLoad } from "@/ui/load";
import { Empty, Loaded, Page } from "@/ui/Page";

const columns: TableColumn<Study>[] = [
  { heading: "Name", cell: (study) => <a href={path`/studies/${study.name}`}>{study.name}</a> },
  { heading: "Conditions", cell: (study) => study.conditions.map((condition) => condition.name).join(", ") },
  { heading: "Enrolled", cell: (study) => study.enrolled, numeric: true },
  { heading: "Finished", cell: (study) => study.finished, numeric: true },
  { heading: "Owner", cell: (study) => study.owner },
  { heading: "Created", cell: (study) => formatTime(study.createTime) },
];

export function StudyList() {
  const load = useLoad((signal) => listAll(Studies.method.listStudies, {}, (page) => page.studies, signal), []);
  const add = (
    <a class="button primary" href="/studies/new/protocol">
      New study
    </a>
  );
  return (
    <Page title="Studies" lead="Experiments with people. Only a study’s members see it." actions={add}>
      <Loaded load={load}>
        {(studies) =>
          studies.length > 0 ? (
            <DataTable label="Studies" columns={columns} rows={studies} />
          ) : (
            <Empty title="You are a member of no study">
              A new study starts from an example protocol, which you can try on simulated participants before you
              recruit anyone. To see a colleague’s study, ask them to add you to its members.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

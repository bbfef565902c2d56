import { useState } from "preact/hooks";

import { call } from "@/api/client";
import { Studies, type Study, type Withdrawal } from "@/gen/understudy/v1/studies_pb";
import { path, useQuery, navigate, type ViewProps } from "@/shell/router";
import { capitalised } from "@/ui/format";
import { useLoad } from "@/ui/load";
import { Facts, Loaded, Page } from "@/ui/Page";
import { ReportView } from "@/ui/ReportView";

import { Exports } from "./Exports";
import { Participants } from "./Participants";
import { Settings } from "./Settings";
import { Trials } from "./Trials";
import { WithdrawalView } from "./WithdrawalView";

const tabs = ["participants", "trials", "results", "export", "protocol"] as const;

function Tabs({ study, reload, remove }: { study: Study; reload: () => void; remove: () => Promise<void> }) {
  const wanted = useQuery().get("tab");
  const tab = tabs.find((one) => one === wanted) ?? tabs[0];
  return (
    <>
      <div class="row" role="group" aria-label="Part of the study">
        {tabs.map((one) => (
          <button
            key={one}
            aria-pressed={one === tab}
            onClick={() => navigate(path`/studies/${study.name}?tab=${one}`)}
          >
            {capitalised(one)}
          </button>
        ))}
      </div>
      {tab === "participants" && <Participants study={study} changed={reload} />}
      {tab === "trials" && <Trials study={study} />}
      {tab === "results" && (
        <ReportView of={{ study: study.name }} name={study.name} version={`${study.finished} ${study.withdrawn}`} />
      )}
      {tab === "export" && <Exports of={{ study: study.name }} name={study.name} />}
      {tab === "protocol" && <Settings study={study} changed={reload} remove={remove} />}
    </>
  );
}

export function StudyView({ params }: ViewProps) {
  const name = params.name!;
  const load = useLoad((signal) => call(Studies.method.getStudy, { study: name }, signal), [name], {
    refreshSeconds: 5,
  });
  const [deleted, setDeleted] = useState<Withdrawal>();
  const remove = async () => setDeleted(await call(Studies.method.deleteStudy, { study: name }));
  if (deleted) {
    return (
      <Page title={`${name} is deleted`} actions={<a href="/studies">All studies</a>}>
        <WithdrawalView withdrawal={deleted} />
      </Page>
    );
  }
  return (
    <Page title={name} lead={load.value?.description}>
      <Loaded load={load}>
        {(study) => (
          <>
            <Facts
              of={{
                Conditions: study.conditions.map((condition) => condition.name).join(", "),
                Scenes: study.scenes.join(", "),
                "Trials of each": study.trials,
                Enrolled: study.enrolled,
                Finished: study.finished,
                Withdrawn: study.withdrawn,
              }}
            />
            <Tabs study={study} reload={load.reload} remove={remove} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

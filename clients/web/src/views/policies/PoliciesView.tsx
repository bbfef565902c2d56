import { call } from "@/api/client";
import { listPolicies } from "@/api/lists";
import type { Policy, Policy_Score as Score } from "@/gen/understudy/v1/cloning_pb";
import { Policies } from "@/gen/understudy/v1/policies_pb";
import { navigate, path, useQuery, type ViewProps } from "@/shell/router";
import { DataTable } from "@/ui/DataTable";
import { download } from "@/ui/download";
import { ConfirmButton } from "@/ui/Form";
import { formatPercent, formatTime } from "@/ui/format";
import { useAction, useLoad } from "@/ui/load";
import { Card, Empty, Facts, Loaded, Page, Problem } from "@/ui/Page";

const scoreOf = (score?: Score) =>
  score?.episodes ? `${formatPercent(score.success)} success, ${formatPercent(score.crash)} crash` : "";

function PolicyTable({ policies }: { policies: Policy[] }) {
  return (
    <DataTable
      label="Policies"
      rows={policies}
      columns={[
        {
          heading: "Name",
          cell: ({ name, revision }) => <a href={path`/policies/${name}?revision=${revision}`}>{name}</a>,
        },
        { heading: "Revision", numeric: true, cell: (policy) => policy.revision },
        { heading: "Scene", cell: (policy) => policy.scene },
        { heading: "Under the filter", cell: (policy) => scoreOf(policy.assisted) },
        { heading: "Alone", cell: (policy) => scoreOf(policy.alone) },
        { heading: "Trained", cell: (policy) => `${policy.owner}, ${formatTime(policy.createTime)}` },
      ]}
    />
  );
}

export function PoliciesView() {
  const load = useLoad(listPolicies, []);
  return (
    <Page title="Policies" lead="Neural networks that fly as someone was recorded to.">
      <Loaded load={load}>
        {(policies) =>
          policies.length > 0 ? (
            <PolicyTable policies={policies} />
          ) : (
            <Empty title="There are no policies yet">
              Record some episodes, as <a href="/trials">trials</a> can, and then <a href="/clone">clone them</a>.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Shown({ policy, all }: { policy: Policy; all: Policy[] }) {
  const { name, revision, scene, job } = policy;
  const save = useAction(async () => {
    download(`${name}.onnx`, (await call(Policies.method.exportPolicy, { name, revision })).content);
  });
  const erase = () => call(Policies.method.deletePolicy, { name, revision }).then(() => navigate("/policies"));
  const actions = (
    <>
      <a class="button" href={path`/trials?scene=${scene}&pilot=${name}`}>
        Run trials
      </a>
      <button aria-busy={save.busy} onClick={save.run}>
        Download ONNX
      </button>
      <ConfirmButton label="Delete" question={`Delete revision ${revision} of '${name}' for good?`} onConfirm={erase} />
    </>
  );
  return (
    <Page title={name} actions={actions}>
      <Problem error={save.error} />
      <Card title={`Revision ${revision}`}>
        <Facts
          of={{
            Plant: policy.plant,
            "Learnt from": policy.origins.map((origin) => origin.name).join(", "),
            Training: <a href={path`/jobs/${job}`}>{`Job ${job}, with its figures`}</a>,
            Inputs: policy.inputs.join(", "),
            Controls: policy.controls.map((control) => control.name).join(", "),
          }}
        />
      </Card>
      <PolicyTable policies={all} />
    </Page>
  );
}

export function PolicyView({ params: { name } }: ViewProps) {
  const revision = Number(useQuery().get("revision")) | 0;
  const load = useLoad(
    (signal) => Promise.all([call(Policies.method.getPolicy, { name, revision }, signal), listPolicies(signal, name)]),
    [name, revision],
  );
  return <Loaded load={load}>{([policy, all]) => <Shown policy={policy} all={all} />}</Loaded>;
}

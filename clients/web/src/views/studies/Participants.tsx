import { useState } from "preact/hooks";

import { call } from "@/api/client";
import { listParticipants } from "@/api/lists";
import { Studies, type Enrolment, type Participant, type Study, type Withdrawal } from "@/gen/understudy/v1/studies_pb";
import { path } from "@/shell/router";
import { DataTable, type TableColumn } from "@/ui/DataTable";
import { ConfirmButton } from "@/ui/Form";
import { useAction, useLoad } from "@/ui/load";
import { Badge, Card, Empty, Loaded, Problem } from "@/ui/Page";

import { WithdrawalView } from "./WithdrawalView";

function LinkView({ enrolment }: { enrolment: Enrolment }) {
  const [copied, setCopied] = useState(false);
  const copy = useAction(() => navigator.clipboard.writeText(enrolment.link).then(() => setCopied(true)));
  return (
    <Card title={`The link of ${enrolment.participant?.code}`}>
      <div class="row">
        <input
          class="study-link"
          aria-label="Participant’s link"
          readOnly
          value={enrolment.link}
          onFocus={(event) => event.currentTarget.select()}
        />
        <button onClick={copy.run}>{copied ? "Copied" : "Copy"}</button>
        <a class="button" href={enrolment.link} target="_blank" rel="noreferrer">
          Open the station
        </a>
      </div>
      <Problem error={copy.error} />
      <p class="muted">
        The link is shown only now. The server never learns who has this code, so keep that list elsewhere.
      </p>
    </Card>
  );
}

function Progress({ participant: { finished, trialsDone, trials } }: { participant: Participant }) {
  if (finished) return <Badge tone="good">Finished</Badge>;
  return (
    <span class="study-progress">
      <progress aria-hidden value={trialsDone} max={trials} />
      {trialsDone} of {trials} trials
    </span>
  );
}

export function Participants({ study: { name, orders }, changed }: { study: Study; changed: () => void }) {
  const load = useLoad((signal) => listParticipants(signal, name), [name], { refreshSeconds: 2 });
  const [latest, setLatest] = useState<{ enrolment?: Enrolment; withdrawal?: Withdrawal }>({});
  function show(outcome: typeof latest) {
    setLatest(outcome);
    load.reload();
    changed();
  }
  const enrol = useAction(async () => show({ enrolment: await call(Studies.method.enrol, { study: name }) }));

  function actions({ code }: Participant) {
    const who = { study: name, participant: code };
    return (
      <div class="row study-actions">
        <ConfirmButton
          label="Replace link"
          question={`Give ${code} a new link? The old one stops working, and they go on from where they are.`}
          onConfirm={async () => show({ enrolment: await call(Studies.method.renewLink, who) })}
        />
        <ConfirmButton
          label="Withdraw"
          question={`Erase the trials, recordings and answers of ${code}, and the results of jobs that read them? This cannot be undone.`}
          onConfirm={async () => show({ withdrawal: await call(Studies.method.withdraw, who) })}
        />
      </div>
    );
  }
  const columns: TableColumn<Participant>[] = [
    { heading: "Code", cell: ({ code }) => <a href={path`/studies/${name}?tab=trials&participant=${code}`}>{code}</a> },
    { heading: "Progress", cell: (participant) => <Progress participant={participant} /> },
    { heading: "Interruptions", cell: (participant) => participant.interruptions, numeric: true },
    { heading: "Order of conditions", cell: (participant) => participant.conditions.join(" → ") },
    { heading: "Actions", cell: actions, numeric: true },
  ];

  return (
    <>
      <div class="row">
        <button class="primary" aria-busy={enrol.busy} onClick={enrol.run}>
          + Enrol a participant
        </button>
        {orders > 1 && <span class="muted">The orders are balanced at each multiple of {orders} participants.</span>}
      </div>
      <Problem error={enrol.error} />
      {latest.enrolment && <LinkView key={latest.enrolment.token} enrolment={latest.enrolment} />}
      {latest.withdrawal && <WithdrawalView withdrawal={latest.withdrawal} />}
      <Loaded load={load}>
        {(participants) =>
          participants.length > 0 ? (
            <DataTable label="Participants" columns={columns} rows={participants} rowKey={({ code }) => code} />
          ) : (
            <Empty title="Nobody is enrolled">
              Each participant gets a random code, and a link that opens their trials and nothing else.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

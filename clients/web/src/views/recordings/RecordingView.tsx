import { call } from "@/api/client";
import { Recordings, type Recording } from "@/gen/understudy/v1/recordings_pb";
import { navigate, path, type ViewProps } from "@/shell/router";
import { ConfirmButton } from "@/ui/Form";
import { formatTime } from "@/ui/format";
import { useLoad } from "@/ui/load";
import { Loaded, Page } from "@/ui/Page";
import { ReportView } from "@/ui/ReportView";

import { origins } from "./importing";
import { MappingForm } from "./MappingForm";

function Shown({ recording, reload }: { recording: Recording; reload(): void }) {
  const { id, name, summary, owner, createTime } = recording;
  const episodes = summary?.columns.some((column) => column.name === "outcome");
  const query = path`?recordings=${name}`;
  const uses = episodes
    ? { Replay: path`/replay/${name}`, Clone: `/clone${query}`, Identify: `/identify${query}` }
    : { Learn: `/learn${query}`, Transfer: `/transfer${query}`, Identify: `/identify${query}` };
  const erase = () => call(Recordings.method.deleteRecording, { name }).then(() => navigate("/recordings"));
  const actions = (
    <>
      {Object.entries(uses).map(([label, href]) => (
        <a key={label} class="button" href={href}>
          {label}
        </a>
      ))}
      <ConfirmButton label="Delete" question={`Delete the recording '${name}' for good?`} onConfirm={erase} />
    </>
  );
  const show = (made: Recording) => (made.name === name ? reload() : navigate(path`/recordings/${made.name}`));
  return (
    <Page title={name} lead={`Stored by ${owner}, ${formatTime(createTime)}`} actions={actions}>
      <details class="card" open={origins.has(id) || undefined}>
        <summary>Map its columns to a plant</summary>
        <MappingForm recording={recording} onDone={show} />
      </details>
      <ReportView of={{ recording: name }} name={name} version={id} recording="Recording as CSV" />
    </Page>
  );
}

export function RecordingView({ params: { name } }: ViewProps) {
  const load = useLoad((signal) => call(Recordings.method.getRecording, { name }, signal), [name]);
  return <Loaded load={load}>{(recording) => <Shown recording={recording} reload={load.reload} />}</Loaded>;
}

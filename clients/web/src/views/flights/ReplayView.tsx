import { call } from "@/api/client";
import { listScenes } from "@/api/lists";
import { Recordings } from "@/gen/understudy/v1/recordings_pb";
import { path, setQuery, useQuery, type ViewProps } from "@/shell/router";
import { Options } from "@/ui/Form";
import { useLoad } from "@/ui/load";
import { Page } from "@/ui/Page";

import { ReplayPlayer } from "./ReplayPlayer";

export function ReplayView({ params }: ViewProps) {
  const name = params.name!;
  const query = useQuery();
  const trial = Number(query.get("trial")?.match(/^\d{1,9}$/)?.[0] ?? 0);
  const scene = query.get("scene") ?? "";
  const recording = useLoad((signal) => call(Recordings.method.getRecording, { name }, signal), [name]);
  const scenes = useLoad(listScenes, []);
  const trials = Number(recording.value?.summary?.trials ?? 1);
  const move = (by: number) => setQuery({ trial: String(trial + by) });
  return (
    <Page
      title="Replay"
      lead={
        <>
          <a href={path`/recordings/${name}`}>{name}</a>
          {trials > 1 && `, trial ${trial} of 0 to ${trials - 1}`}
        </>
      }
      actions={
        <>
          <select aria-label="Scene" value={scene} onChange={(event) => setQuery({ scene: event.currentTarget.value })}>
            <Options of={[["", "Its own scene"], ...(scenes.value ?? []).map((each) => each.name)]} />
          </select>
          <button hidden={trials < 2} disabled={trial <= 0} onClick={() => move(-1)}>
            Previous
          </button>
          <button hidden={trials < 2} disabled={trial >= trials - 1} onClick={() => move(1)}>
            Next
          </button>
        </>
      }
    >
      <ReplayPlayer recording={name} trial={trial} scene={scene} />
    </Page>
  );
}

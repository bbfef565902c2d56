import type { MessageInitShape } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";

import { runJob } from "@/api/jobs";
import { upload } from "@/api/upload";
import type {
  ImportOptionsSchema,
  Recording,
  RecordingName_IfTaken,
  RecordingSummary_Column,
} from "@/gen/understudy/v1/recordings_pb";
import { plantChoice } from "@/lab/choices";
import { capitalised } from "@/ui/format";
import { useAction } from "@/ui/load";

import type { Settings } from "./settings";

/** What a recording was made from, and how. */
export interface Origin {
  /** Files, or the name of a stored recording. */
  inputs: File[] | string;
  /** Those of the inputs, once they have been read. */
  columns: RecordingSummary_Column[];
  settings: Settings;
}

/** By the recording's id. The server erases files once it has read them, but this tab can send them again. */
export const origins = new Map<bigint, Origin>();

interface Request {
  origin: Origin;
  options: MessageInitShape<typeof ImportOptionsSchema>;
  storeAs?: { name: string; ifTaken: RecordingName_IfTaken };
}

export function useImport<Arguments extends unknown[]>(
  request: (...values: Arguments) => Request,
  onDone: (recording: Recording) => void,
) {
  const [{ stage, fraction }, setProgress] = useState({ stage: "", fraction: 0 });
  async function send(files: File[]) {
    const inputs = [];
    for (const file of files) {
      const onSent = (bytes: number) => setProgress({ stage: `sending ${file.name}`, fraction: bytes / file.size });
      inputs.push({ name: file.name, upload: await upload(file, onSent) });
    }
    return inputs;
  }
  const action = useAction(async (...values: Arguments) => {
    const { origin, options, storeAs } = request(...values);
    setProgress({ stage: "", fraction: 0 });
    const inputs = typeof origin.inputs === "string" ? [{ name: origin.inputs }] : await send(origin.inputs);
    const value = { recordings: { inputs, options }, plant: plantChoice(origin.settings.plant), storeAs };
    const { recording } = await runJob(
      { case: "importRecording", value },
      { onJob: ({ progress }) => setProgress(progress ?? { stage: "", fraction: 0 }) },
    );
    origins.set(recording!.id, {
      ...origin,
      columns: origin.columns.length ? origin.columns : recording!.summary!.columns,
    });
    onDone(recording!);
  });
  const progress = action.busy && (
    <div role="status">
      {capitalised(stage || "reading")}…
      <progress aria-label="Progress" value={fraction} />
    </div>
  );
  return { ...action, progress };
}

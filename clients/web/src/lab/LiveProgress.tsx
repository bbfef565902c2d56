import { create } from "@bufbuild/protobuf";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Matrix } from "@/gen/understudy/v1/common_pb";
import { Job_State as State, type Job, type Job_Progress as Progress } from "@/gen/understudy/v1/jobs_pb";
import { FigureSchema, type Figure } from "@/gen/understudy/v1/report_pb";
import { FigureView } from "@/ui/FigureView";
import { capitalised } from "@/ui/format";

/** A line for each label, from the column `first` on. */
function linesOf({ rows, columns, values }: Matrix, labels: string[], first: number) {
  const x = Array.from({ length: rows }, (_, row) => row);
  return labels.map((label, colour) => ({
    label,
    colour,
    x,
    y: x.map((row) => values[row * columns + first + colour]!),
  }));
}

function figureOf({ weights, terms, losses }: Progress): Figure | undefined {
  if (weights?.rows) {
    const series = linesOf(weights, terms, 0);
    return create(FigureSchema, {
      panels: [{ x: { label: "iteration", whole: true }, y: { label: "weight" }, series }],
    });
  }
  if (!losses?.rows) return undefined;
  const series = linesOf(losses, ["training", "validation"], 1);
  const y = { label: "loss", logarithmic: true };
  return create(FigureSchema, { panels: [{ x: { label: "epoch", whole: true }, y, series }] });
}

/** Follows a value, but no more often than is worth drawing. */
function useCalmed<T>(value: T): T {
  const [calmed, setCalmed] = useState(value);
  const newest = useRef(value);
  newest.current = value;
  useEffect(() => {
    const timer = setInterval(() => setCalmed(newest.current), 300);
    return () => clearInterval(timer);
  }, []);
  return calmed;
}

export function LiveProgress({ job: { state, progress } }: { job: Job }) {
  const drawn = useCalmed(progress);
  const figure = useMemo(() => drawn && figureOf(drawn), [drawn]);
  return (
    <div class="card stack">
      <p role="status">
        {state === State.QUEUED ? "Waiting for a worker" : capitalised(progress?.stage || "working")}…
      </p>
      <progress aria-label="Progress" value={progress?.fraction ?? 0} />
      {figure && <FigureView figure={figure} />}
    </div>
  );
}

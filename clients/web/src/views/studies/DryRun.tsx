import { useEffect, useRef, useState } from "preact/hooks";

import { ApiError, stream } from "@/api/client";
import { Jobs, ResultView } from "@/gen/understudy/v1/jobs_pb";
import { path } from "@/shell/router";
import { useLoad } from "@/ui/load";
import { Loaded } from "@/ui/Page";
import { ReportView } from "@/ui/ReportView";

import { Exports } from "./Exports";

export function DryRun({ id }: { id: bigint }) {
  const [fraction, setFraction] = useState(0);
  const section = useRef<HTMLElement>(null);
  const load = useLoad(
    async (signal) => {
      for await (const { job } of stream(Jobs.method.watchJob, { id, view: ResultView.NO_RESULT }, signal)) {
        if (job?.error) throw ApiError.from(job.error);
        if (job?.progress) setFraction(job.progress.fraction);
      }
    },
    [id],
  );
  useEffect(() => section.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <section class="stack" aria-label="Dry run" ref={section}>
      <h2>
        Dry run with simulated participants (<a href={path`/jobs/${id}`}>job {String(id)}</a>)
      </h2>
      {load.loading ? (
        <progress aria-label="Progress of the dry run" value={fraction} />
      ) : (
        <Loaded load={load}>
          {() => (
            <>
              <ReportView of={{ job: id }} name={`dry-run-${id}`} />
              <Exports of={{ job: id }} name={`dry-run-${id}`} />
            </>
          )}
        </Loaded>
      )}
    </section>
  );
}

import { useRef } from "preact/hooks";

import { call } from "@/api/client";
import { Robots } from "@/gen/understudy/v1/robots_pb";
import type { Route } from "@/shell/router";
import { useLoad } from "@/ui/load";
import { Empty, Loaded, Page } from "@/ui/Page";

import { RobotCard, type Sample } from "./RobotCard";

const keptSeconds = 30;

function RobotsView() {
  const past = useRef(new Map<bigint, Sample[]>());
  async function look(signal: AbortSignal) {
    const { robots } = await call(Robots.method.listRobots, {}, signal);
    const time = performance.now() / 1000;
    const recent = (id: bigint) => past.current.get(id)?.filter((sample) => sample.time > time - keptSeconds) ?? [];
    past.current = new Map(robots.map((robot) => [robot.id, [...recent(robot.id), { time, robot }]]));
    return [...past.current];
  }
  const load = useLoad(look, [], { refreshSeconds: 0.2 });
  return (
    <Page title="Live robots" lead="Every robot that is connected to this server. Watching does not slow them.">
      <Loaded load={load}>
        {(robots) =>
          robots.length > 0 ? (
            robots.map(([id, samples]) => <RobotCard key={String(id)} samples={samples} seconds={keptSeconds} />)
          ) : (
            <Empty title="No robot is connected">
              One appears here as soon as it opens a stream. To try it with a simulated one, run{" "}
              <code>python examples/python/control_loop.py</code>.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

export const routes: Route[] = [
  { path: "/robots", title: "Live robots", view: RobotsView, nav: { label: "Live robots", order: 70 } },
];

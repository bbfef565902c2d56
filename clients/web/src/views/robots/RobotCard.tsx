import "./robots.css";

import {
  Answer_Authority as Authority,
  Answer_Fault as Fault,
  Answer_Reason as Reason,
  OpenStream_Method as Method,
} from "@/gen/understudy/v1/control_pb";
import type { Robot } from "@/gen/understudy/v1/robots_pb";
import { formatCount, formatNumber, formatPercent, formatSeconds, formatTime } from "@/ui/format";
import { Badge, Card, Facts, Notice } from "@/ui/Page";

/** A robot as it was at a time, in seconds. */
export interface Sample {
  time: number;
  robot: Robot;
}

const methods: Record<Method, string> = {
  [Method.FILTER]: "Safety filter",
  [Method.NONE]: "None",
  [Method.MDA]: "Maxwell's demon",
  [Method.MDA_ILQG]: "Maxwell's demon with iLQG",
};

const inWords = (name = "") => name.toLowerCase().replaceAll("_", " ");

function Holder({ samples }: { samples: Sample[] }) {
  const { time, robot } = samples.at(-1)!;
  const silent = time - samples.find((sample) => sample.robot.ticks === robot.ticks)!.time;
  if (robot.ticks === 0n) return <Badge tone="plain">Waiting for its first tick</Badge>;
  if (silent > Math.max(1, 3 / robot.rate)) return <Badge tone="plain">Silent: these values are old</Badge>;
  const why = inWords(Reason[robot.reason]);
  if (robot.authority === Authority.AUTONOMY) return <Badge tone="warning">The autonomy has authority: {why}</Badge>;
  if (robot.authority === Authority.NOBODY) return <Badge tone="warning">Nobody has authority: {why}</Badge>;
  const pilot = robot.planJob ? "plan" : robot.policy ? "policy" : "pilot";
  return <Badge tone="good">The {pilot} has authority</Badge>;
}

interface TraceProps {
  label: string;
  /** Times, from -seconds to 0, and values. */
  points: [number, number][];
  seconds: number;
  format(value: number): string;
  /** A level to draw, and what it is. */
  level?: [number, string];
  /** The least value that the top stands for. */
  top?: number;
}

function Trace({ label, points, seconds, format, level, top = 1e-9 }: TraceProps) {
  const finite = points.filter(([, value]) => Number.isFinite(value));
  const values = [0, top, level?.[0] ?? 0, ...finite.map(([, value]) => value)];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const y = (value: number) => (high - value) / (high - low);
  const now = points.at(-1)?.[1] ?? NaN;
  return (
    <div class="trace">
      <span class="muted">{label}</span>
      <strong>{Number.isNaN(now) ? "–" : format(now)}</strong>
      <svg viewBox={`${-seconds} -0.08 ${seconds} 1.16`} preserveAspectRatio="none" aria-hidden>
        {level && <line x1={-seconds} x2={0} y1={y(level[0])} y2={y(level[0])} />}
        <polyline points={finite.map(([time, value]) => `${time},${y(value)}`).join(" ")} />
      </svg>
      <small class="muted">
        The last {seconds} s, up to {format(high)}. {level && `Dashed: ${level[1]}, ${format(level[0])}.`}
      </small>
    </div>
  );
}

export function RobotCard({ samples, seconds }: { samples: Sample[]; seconds: number }) {
  const { time: now, robot } = samples.at(-1)!;
  const trace = (value: (robot: Robot, before: Robot) => number) => ({
    seconds,
    points: samples.map(({ time, robot }, index): [number, number] => [
      time - now,
      robot.ticks > 0n ? value(robot, samples[index - 1]?.robot ?? robot) : NaN,
    ]),
  });
  // From the counts, so that no intervention falls between two looks.
  const overruled = (robot: Robot, before: Robot) =>
    Number(robot.interventions - before.interventions) / Number(robot.ticks - before.ticks);
  return (
    <Card title={`${robot.owner} · ${robot.scene || robot.plant}`} actions={<Holder samples={samples} />}>
      {robot.fault !== Fault.NO_FAULT && <Notice tone="warning">Its last tick: {inWords(Fault[robot.fault])}.</Notice>}
      <div class="traces">
        <Trace
          label="Latency"
          format={formatSeconds}
          level={[1 / robot.rate, "a period"]}
          {...trace((one) => one.delay)}
        />
        <Trace
          label="Clearance"
          format={(value) => formatNumber(value, 3)}
          level={[robot.margin, "the margin"]}
          {...trace((one) => one.clearance)}
        />
        <Trace label="Ticks overruled" format={formatPercent} top={1} {...trace(overruled)} />
      </div>
      <Facts
        of={{
          Assistance: robot.scene && methods[robot.method],
          Flies: robot.planJob ? `the plan of job ${robot.planJob}` : robot.policy,
          Rate: robot.lockstep ? "lock-step" : `${formatNumber(robot.rate)} Hz`,
          Decision: formatSeconds(robot.decisionSeconds),
          Ticks: formatCount(robot.ticks),
          Overruled: formatCount(robot.interventions),
          "Not certified": formatCount(robot.uncertified),
          "Missed deadlines": formatCount(robot.missedDeadlines),
          "Least clearance": Number.isFinite(robot.leastClearance) && formatNumber(robot.leastClearance, 3),
          Connected: formatTime(robot.openTime),
        }}
      />
    </Card>
  );
}

import { useState } from "preact/hooks";

import { ApiError, call } from "@/api/client";
import { listScenes } from "@/api/lists";
import { Scenes, type Scene } from "@/gen/understudy/v1/scenes_pb";
import { path } from "@/shell/router";
import { formatNumber, formatPercent } from "@/ui/format";
import { useAction } from "@/ui/load";
import { Card, Facts, Notice, Problem } from "@/ui/Page";

import type { Kind } from "./Revisions";
import example from "../../../../../server/model/scenes/lander-gap.yaml?raw";

const plantLink = ({ plant }: Scene) => (
  <a class="nowrap" href={path`/plants/${plant}`}>
    {plant}
  </a>
);

function Rehearsal({ scene: { name, revision, registration: stored } }: { scene: Scene }) {
  const [registration, setRegistration] = useState(stored);
  const rehearse = useAction(async () => {
    setRegistration((await call(Scenes.method.checkScene, { name, revision })).registration);
  });
  if (!registration) {
    const button = (
      <button aria-busy={rehearse.busy} onClick={rehearse.run}>
        Rehearse now
      </button>
    );
    return (
      <Card title="Safety filter" actions={button}>
        <p class="muted">It rehearses a scene before its first use, and refuses one that it cannot keep safe.</p>
        <Problem error={rehearse.error} />
      </Card>
    );
  }
  return (
    <Card title="Safety filter">
      <Notice tone="good">It kept a reckless pilot safe in {registration.episodes} simulated episodes.</Notice>
      <Facts
        of={{
          "Least clearance": formatNumber(registration.leastClearance, 3),
          "Ticks not certified": formatPercent(registration.uncertified),
          "Time scale": `${formatNumber(registration.timeScale, 3)} s`,
        }}
      />
      {registration.warnings.map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
    </Card>
  );
}

function Details({ scene }: { scene: Scene }) {
  const { details, fault } = scene;
  if (!details) return <Problem error={fault && ApiError.from(fault)} />;
  return (
    <>
      <Card title="What it says">
        <Facts
          of={{
            Plant: plantLink(scene),
            Rate: `${details.rate} Hz`,
            Margin: details.margin,
            Obstacles: details.obstacles,
            Limits: details.limits.join(", "),
            Goal: details.hasGoal ? "yes" : "none",
            "Time limit": `${details.timeLimit} s`,
            Delay: `${details.delay} s`,
            "Model error": formatPercent(details.modelError),
          }}
        />
      </Card>
      <Rehearsal scene={scene} />
    </>
  );
}

export const scenes: Kind<Scene> = {
  noun: "scene",
  plural: "Scenes",
  url: "/scenes",
  lead: "A scene says what is safe for a plant, and what counts as success.",
  template: example.replace("name: lander-gap", "name: my-scene"),
  saving: "Rehearsing with the safety filter",
  list: listScenes,
  get: (choice, signal) => call(Scenes.method.getScene, choice, signal),
  add: (file) => call(Scenes.method.addScene, { file }),
  erase: (choice) => call(Scenes.method.deleteScene, choice),
  columns: [{ heading: "Plant", cell: plantLink }],
  links: ({ name }) => (
    <>
      <a class="button" href={path`/fly?scene=${name}`}>
        Fly it
      </a>
      <a class="button" href={path`/trials?scene=${name}`}>
        Run trials
      </a>
    </>
  ),
  details: (scene) => <Details scene={scene} />,
};

import { call } from "@/api/client";
import { listPlants } from "@/api/lists";
import type { Column } from "@/gen/understudy/v1/common_pb";
import { Plants, type Plant } from "@/gen/understudy/v1/plants_pb";
import { path } from "@/shell/router";
import { DataTable } from "@/ui/DataTable";
import { formatNumber } from "@/ui/format";
import { Facts } from "@/ui/Page";

import type { Kind } from "./Revisions";

const template = `name: my-pendulum
description: A pendulum with a motor at its hinge.
parameters: {mass: 1, length: 0.5, damping: 0.05, g: 9.81}
states:
  - {name: q, unit: rad}
  - {name: qd, unit: rad/s}
controls:
  - {name: torque, unit: N m, min: -3, max: 3}
outputs:
  tip_x: length*sin(q)
  tip_y: -length*cos(q)
dynamics:
  q: qd
  qd: (torque - damping*qd - mass*g*tip_x) / (mass*length^2)
`;

function Signals({ heading, of }: { heading: string; of: Column[] }) {
  const limit = (value?: number) => value !== undefined && formatNumber(value);
  if (of.length === 0) return null;
  return (
    <DataTable
      label={`${heading}s`}
      rows={of}
      columns={[
        { heading, cell: (column) => column.name },
        { heading: "Unit", cell: (column) => column.unit },
        { heading: "Least", numeric: true, cell: (column) => limit(column.min) },
        { heading: "Most", numeric: true, cell: (column) => limit(column.max) },
      ]}
    />
  );
}

export const plants: Kind<Plant> = {
  noun: "plant",
  plural: "Plants",
  url: "/plants",
  lead: "A plant is a body, a robot's or a person's, written as equations.",
  template,
  saving: "Saving",
  list: listPlants,
  get: (choice, signal) => call(Plants.method.getPlant, choice, signal),
  add: (file) => call(Plants.method.addPlant, { file }),
  erase: (choice) => call(Plants.method.deletePlant, choice),
  columns: [
    { heading: "States", numeric: true, cell: (plant) => plant.states.length },
    { heading: "Controls", numeric: true, cell: (plant) => plant.controls.length },
  ],
  links: ({ name }) => (
    <a class="button" href={path`/identify?plant=${name}`}>
      Identify its parameters
    </a>
  ),
  details: (plant) => (
    <>
      <Signals heading="State" of={plant.states} />
      <Signals heading="Control" of={plant.controls} />
      <Facts
        of={{
          Outputs: plant.outputs.map(({ name }) => name).join(", "),
          Parameters: plant.parameters
            .map(({ name, value }) => `${name}\u00a0=\u00a0${formatNumber(value)}`)
            .join(", "),
          "Sources of noise": plant.noiseProcesses,
        }}
      />
    </>
  ),
};

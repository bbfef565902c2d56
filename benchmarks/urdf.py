#!/usr/bin/env python3
"""Checks URDFs against Pinocchio on random states, and times reaches of a UR5 and of 15 joints beside Crocoddyl.

Give it a folder of URDFs, such as those of the example-robot-data project. benchmarks/peers/README.md says how to make
the peers' environment.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from lab import Lab, print_table
from service import ROOT, serving

WEIGHTS = {"miss": 100, "still": 1, "effort": 1, "slow": 0.1}
DURATION, STEPS = 1, 50


class Reach(NamedTuple):
    urdf: Path
    pose: list[float]
    target: list[float]  # For `ee_link`.
    starts: int


def peer(python: Path, what: str, **request: Any) -> list[dict[str, float]]:
    command = [str(python), str(ROOT / "benchmarks" / "peers" / "arm.py"), what]
    return list(json.loads(subprocess.check_output(command, input=json.dumps(request).encode())))


def worst_difference(lab: Lab, python: Path, urdf: Path, random: np.random.Generator) -> list[str]:
    """A plan of one short step, which wants a random torque, reports every output at its start."""
    plant = lab.run("plants", "add", urdf)

    def draw(signal: dict[str, Any]) -> float:
        low, high = (-2, 2) if signal["min"] is None else (signal["min"], signal["max"])
        return float(low + (high - low) * random.uniform(0.1, 0.9))

    starts = [{state["name"]: draw(state) for state in plant["states"]} for _ in range(100)]
    wanted = " + ".join(f"({control['name']} - {draw(control)})^2" for control in plant["controls"])
    task = {"duration": 1e-6, "steps": 1, "integrator": "euler", "costs": [{"name": "a", "running": wanted}]}
    lab.must(
        "plan", lab.write("step.yaml", json.dumps(task | {"starts": starts})), "--plant", urdf, "--out", "step.csv"
    )
    columns = lab.load("step.csv")
    points = [{name: float(values[row]) for name, values in columns.items()} for row in range(0, 200, 2)]
    mimics = {
        joint.attrib["name"]: [mimic.attrib["joint"], float(mimic.get("multiplier", 1))]
        for joint in ElementTree.parse(urdf).findall("joint")
        for mimic in joint.findall("mimic")
    }
    theirs = peer(python, "dynamics", urdf=str(urdf), points=points, mimics=mimics)
    errors = [(name, abs(a[name] - value)) for a, b in zip(points, theirs, strict=True) for name, value in b.items()]
    return [
        urdf.name,
        *(f"{max(e for name, e in errors if name.endswith('ation') == kind):.1e}" for kind in (True, False)),
    ]


def chain(links: int) -> str:
    """A planar arm that hangs from its base, with links of 0.1 m and 0.5 kg."""
    names = ["base", *(f"link{i}" for i in range(1, links)), "ee_link"]
    inertia = '<inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>'
    parts = [
        f'<link name="{child}"><inertial><origin xyz="0 0 -0.05"/><mass value="0.5"/>{inertia}</inertial></link>'
        f'<joint name="to_{child}" type="revolute"><parent link="{parent}"/><child link="{child}"/>'
        '<origin xyz="0 0 -0.1"/><axis xyz="0 1 0"/><limit lower="-3" upper="3" effort="100" velocity="100"/></joint>'
        for parent, child in pairwise(names)
    ]
    return f'<robot name="chain"><link name="base"/>{"".join(parts)}</robot>'


def reach_task(reach: Reach, starts: list[list[float]]) -> str:
    joints = ElementTree.parse(reach.urdf).findall("joint[@type='revolute']")
    efforts = {joint.attrib["name"]: limit.attrib["effort"] for joint in joints for limit in joint.findall("limit")}
    rates = " + ".join(f"{joint}_rate^2" for joint in efforts)
    terms = {
        "miss": {"final": " + ".join(f"(ee_link_{axis} - {x})^2" for axis, x in zip("xyz", reach.target, strict=True))},
        "still": {"final": rates},
        "effort": {"running": " + ".join(f"({j}_torque/{most})^2" for j, most in efforts.items())},
        "slow": {"running": rates},
    }
    costs = [{"name": name, "weight": WEIGHTS[name], **term} for name, term in terms.items()]
    named = [dict(zip(efforts, start, strict=True)) for start in starts]
    return json.dumps({"duration": DURATION, "steps": STEPS, "integrator": "rk4", "costs": costs, "starts": named})


def time_reach(lab: Lab, python: Path, reach: Reach, random: np.random.Generator) -> None:
    def plan(starts: list[list[float]], *options: str) -> dict[str, Any]:
        """From one first guess, as the peer does."""
        return lab.must(
            "plan", lab.write("reach.yaml", reach_task(reach, starts)), "--plant", reach.urdf, "--guesses=1", *options
        )

    def costs(result: dict[str, Any]) -> Any:
        return np.array([each["cost"] for each in result["plans"]])

    starts = (reach.pose + random.uniform(-0.3, 0.3, (reach.starts, len(reach.pose)))).tolist()
    first = plan(starts)
    options = (f"--tolerance=1e-{exponent}" for exponent in range(2, 10))
    option = next(option for option in options if all(costs(plan(starts, option)) <= costs(first) * (1 + 1e-4)))
    batch = min(plan(starts, option)["solve_seconds"] for _ in range(3))
    single = statistics.median(min(plan([start], option)["solve_seconds"] for _ in range(2)) for start in starts)
    problem = {"tip": "ee_link", "target": reach.target, "weights": WEIGHTS, "duration": DURATION, "steps": STEPS}
    theirs = peer(python, "reach", urdf=str(reach.urdf), starts=starts, **problem)
    seconds = [row["seconds"] for row in theirs]
    pairs = ("one start", single, statistics.median(seconds)), (f"{reach.starts} starts", batch, sum(seconds))
    gaps = costs(first) / [row["cost"] for row in theirs] - 1
    print_table(
        f"{reach.urdf.name} at {option}, compiled in {first['compile_seconds']:.1f} s; "
        f"our costs are {gaps.min():+.1e} to {gaps.max():+.1e} above the peer's (median {np.median(gaps):+.1e})",
        ["", "ours (ms)", "Crocoddyl (ms)", "ratio"],
        [[name, f"{1e3 * ours:.2f}", f"{1e3 * peers:.1f}", f"{peers / ours:.1f}"] for name, ours, peers in pairs],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the reach needs ur5_robot.urdf in it")
    parser.add_argument("--peers", type=Path, default=ROOT / ".cache/peers-env/bin/python", metavar="PYTHON")
    arguments = parser.parse_args()
    files, random = sorted(arguments.folder.resolve().glob("*.urdf")), np.random.default_rng()
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        rows = [worst_difference(Lab(server), arguments.peers, file, random) for file in files]
        print_table("Largest difference from Pinocchio", ["file", "accelerations", "link positions"], rows)
        lab = Lab(server)
        ur5 = Reach(arguments.folder.resolve() / "ur5_robot.urdf", [0, -1.2, 1.4, -1, -1, 0], [0.4, 0.4, 0.5], 32)
        long = Reach(server.folder / lab.write("chain.urdf", chain(15)), [0] * 15, [0.5, 0, -1.2], 32)
        for reach in (ur5, long):
            time_reach(lab, arguments.peers, reach, random)


if __name__ == "__main__":
    main()

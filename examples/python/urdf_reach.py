"""Learns a reach from the muscle arm, transfers it to a URDF arm with variable stiffness, and runs it under the filter.

The demonstrations are synthetic, and the robot is simulated here.
"""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import understudy
from understudy import Text

Array = NDArray[np.float64]

JOINTS = ("shoulder", "elbow", "wrist")
REACH = """\
plant: muscle-arm
duration: 1
steps: 100
integrator: rk4
costs:
  - {name: accuracy, weight: 0.7, final: 1000*((tip_x - 0.3)^2 + (tip_y - 0.4)^2)}
  - {name: still, weight: 0.2, final: 10*(tip_vx^2 + tip_vy^2)}
  - {name: effort, weight: 0.1, running: torque1^2 + torque2^2}
starts: [{q1: 0.5, q2: 1.6}, {q1: 0.9, q2: 1.2}, {q1: 0.2, q2: 1.0}]
"""
DESK = """\
name: desk
plant: soft-arm
rate: 100
body: [{at: [tip_x, tip_y], radius: 0.02}]
margin: 0.02
start: {elbow: 1.3}
"""
LENGTHS, CENTRES = np.array([0.28, 0.24, 0.14]), np.array([0.14, 0.12, 0.08])
MASSES, INERTIAS, DAMPING = np.array([1.2, 0.8, 0.5]), np.array([0.008, 0.004, 0.002]), np.array([0.3, 0.15, 0.05])


def advance(state: Array, control: Array, seconds: float, substeps: int = 20) -> Array:
    """Lagrange's equations for three rods, in their headings. Each joint has an equilibrium and a stiffness."""
    levers = np.tril(np.tile(LENGTHS, (3, 1)), -1) + np.diag(CENTRES)
    coupling, to_headings = levers.T @ np.diag(MASSES) @ levers + np.diag(INERTIAS), np.tri(3)
    angles, rates = state[:3].copy(), state[3:].copy()
    for _ in range(substeps):
        between = np.subtract.outer(angles.cumsum(), angles.cumsum())
        torques = control[1::2] * (control[::2] - angles) - DAMPING * rates
        torques -= to_headings.T @ (coupling * np.sin(between)) @ rates.cumsum() ** 2
        rates += (
            seconds / substeps * np.linalg.solve(to_headings.T @ (coupling * np.cos(between)) @ to_headings, torques)
        )
        angles += seconds / substeps * rates
    return np.concatenate([angles, rates])


def main() -> None:
    client = understudy.connect()
    urdf = Path(__file__).parents[1] / "urdf" / "desk-arm.urdf"
    client.plants.add(urdf, name="soft-arm", actuators={"all": "variable-stiffness"})
    # The robot has a joint more than the person, so its version of the effort also keeps its joints calm.
    effort = " + ".join(f"{joint}_torque^2 + 0.1*{joint}_rate^2 + 1e-3*({joint}_q0 - {joint})^2" for joint in JOINTS)
    with tempfile.NamedTemporaryFile(suffix=".csv") as shown:
        client.plan(Text(REACH)).report.save_csv(shown.name)
        moved = client.transfer(Text(REACH), shown.name, to="soft-arm", terms={"effort": effort}, executable=True)
    print("learnt weights:", ", ".join(f"{name} {weight:.2f}" for name, weight in sorted(moved.weights.items())))

    for label, obstacles in ("clear desk", []), ("cup at the target", [understudy.Obstacle((0.3, 0.4), 0.04)]):
        state, tips = moved.plans[0].states[0], []
        with client.run_plan(moved, scene=Text(DESK), lockstep=True) as stream:
            for tick in range(200):
                decision = stream.step(tick * stream.period, state, obstacles=obstacles)
                state = advance(state, decision.control, stream.period)
                tips.append(LENGTHS @ np.exp(1j * state[:3].cumsum()))
        print(f"{label}: the tip came within {np.abs(np.array(tips) - (0.3 + 0.4j)).min():.3f} m of the target")


if __name__ == "__main__":
    main()

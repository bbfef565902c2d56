"""Identifies a joint from its encoder alone, transfers a wrist's hit to it, and runs that hit on it many times.

The joint is simulated here, with other physics than the server's model. The wrist's hits are synthetic: they are plans.

python examples/python/lagging_joint.py [RUNS]
"""

import math
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from simulated_joint import Joint

import understudy
from understudy.results import IdentifyResult, TransferResult

TASK = Path(__file__).with_name("hit.yaml")
PLANT = "my-lagging-joint"
PERIOD = 0.005


def shake(trials: int = 6, seconds: float = 3) -> dict[str, list[float]]:
    """Sweeps both servos, and records the commands and the encoder."""
    rows = []
    for trial in range(trials):
        joint = Joint(0, [0, 1.5], seed=trial)
        for _ in range(round(seconds / PERIOD)):
            t = joint.time
            sweep = 0.08 * (trial + 1) * math.sin((1 + t) * t) + 0.15 * math.sin((9 + 2 * trial) * t)
            command = [sweep, 1.5 + 1.4 * math.sin((trial - 2.5) * t)]
            rows.append([trial, t, joint.encoder(), *command])
            joint.run(command, PERIOD)
    return dict(zip(["trial", "t", "q", "q0", "pretension"], np.transpose(rows).tolist(), strict=True))


def identify(client: understudy.Client) -> IdentifyResult:
    """Saves the fitted plant under a name of its own. The spring and the levers count as measured."""
    text = client.plants.get("lagging-joint").proto.file.content.decode().replace("lagging-joint", PLANT)
    fit = ["inertia", "friction", "coulomb", "backlash", "lag"]
    measured = ["kappa", "lever", "pin", "drum"]
    return client.identify(understudy.Text(text), shake(), fit=fit, measured=measured, save=True)


def transfer(client: understudy.Client) -> TransferResult:
    """The joint is weaker than a wrist, so it gets three times as long."""
    hits = client.plan(TASK).plans
    rows = [
        [trial, t, *state] for trial, hit in enumerate(hits) for t, state in zip(hit.times, hit.states, strict=True)
    ]
    demonstrations = dict(zip(["trial", "t", "q", "qd"], np.transpose(rows), strict=True))
    return client.transfer(TASK, demonstrations, to=PLANT, time_scale=3, executable=True)


@dataclass
class Hit:
    angle: float
    """At the impact, as is the speed."""
    speed: float
    furthest: float
    final_speed: float


def hit(
    step: Callable[[float, float], tuple[Sequence[float], bool]],
    idle: Sequence[float],
    plan: understudy.Plan,
    seed: int,
) -> Hit:
    """`step` takes the time and the encoder, and gives the command and whether the plan has begun."""
    assert plan.executable is not None
    joint, ticks = Joint(plan.states[0, 0] + random.Random(seed).uniform(-0.01, 0.01), idle, seed), 0
    while ticks * PERIOD < plan.executable.rest_time + 1.3:
        if ticks == round(plan.executable.impact_time / PERIOD):
            impact = joint.angle, joint.speed
        command, begun = step(joint.time, joint.encoder())
        joint.run(command, PERIOD)
        ticks += begun
        if joint.time > 2 and not begun:
            raise SystemExit("the joint was never found at the plan's start")
    return Hit(*impact, joint.furthest, joint.speed)


def main(runs: int) -> bool:
    with understudy.connect() as client:
        print(", ".join(f"{name} {value:.3g}" for name, value in identify(client).parameters.items()))
        result = transfer(client)
        plan, hits = result.plans[0], []
        idle = plan.states[0, 2:].tolist()  # The servos stay where they start.
        with client.run_plan(result, idle_control=idle, lockstep=True) as stream:

            def step(t: float, encoder: float) -> tuple[Sequence[float], bool]:
                decision = stream.step(t, [encoder])
                return decision.control.tolist(), decision.answer is not None and decision.answer.phase != "no_plan"

            for seed in range(runs):
                stream.report_applied(idle)
                hits.append(hit(step, idle, plan, seed))
                stream.end_episode()

    angle, speed = plan.states[-1, :2]
    miss = max(abs(math.degrees(each.angle - angle)) for each in hits)
    slip = max(abs(each.speed / speed - 1) for each in hits)
    furthest, final_speed = max(each.furthest for each in hits), max(abs(each.final_speed) for each in hits)
    print(f"planned impact: {math.degrees(angle):.1f} degrees at {speed:.2f} rad/s")
    print(f"worst of {runs} runs: {miss:.2f} degrees and {slip:.1%} of the speed off")
    print(f"furthest {math.degrees(furthest):.1f} degrees, final speed {final_speed:.3f} rad/s")
    return bool(miss <= 2 and slip <= 0.1 and furthest < math.pi / 2 and final_speed < 0.1)


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if len(sys.argv) > 1 else 100) else 1)

"""The simulated robot of docs/tutorial-transfer.md.

python examples/python/tutorial_joint.py shake FILE     # Sweeps its servos, and saves the commands and the encoder.
python examples/python/tutorial_joint.py run JOB NAME   # Runs that job's first plan, and records it as NAME.
"""

import csv
import math
import sys
from pathlib import Path

from lagging_joint import PERIOD, shake
from simulated_joint import Joint

import understudy

TICKS = 600  # Time to be found at the start, to hit and to stop.


def save_sweeps(file: Path) -> None:
    columns = shake()
    with file.open("w", newline="") as out:
        csv.writer(out).writerows([list(columns), *zip(*columns.values(), strict=True)])


def run(job: int, name: str) -> None:
    with understudy.connect() as client:
        angle, _, *servos = client.download_plan(job).table.states[:4].tolist()  # The first row.
        joint = Joint(angle, servos, seed=0)
        # Lock-step suits a simulator, which waits for each answer. Leave it out on a real robot.
        with client.run_plan(job, idle_control=servos, lockstep=True, record=name) as stream:
            for _ in range(TICKS):
                decision = stream.step(joint.time, [joint.encoder()])
                joint.run(decision.control.tolist(), PERIOD)
    print(f"furthest {math.degrees(joint.furthest):.1f} degrees, final speed {joint.speed:.3f} rad/s")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["shake", file]:
            save_sweeps(Path(file))
        case ["run", job, name] if job.isdigit():
            run(int(job), name)
        case _:
            sys.exit(__doc__)

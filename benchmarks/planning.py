#!/usr/bin/env python3
"""Times the planner on the example tasks through the CLI and a real server with one worker, beside its peers.

Each task runs at the loosest tolerance at which every start ends within 1e-4 of its best known cost, as each peer
does. A time is the least of several runs. benchmarks/peers/README.md says how the peers are set up and timed.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from service import BIN, ROOT, Server, serving

COST_TOLERANCE = 1e-4
TOLERANCES = [float(f"{digit}e-{exponent}") for exponent in range(1, 8) for digit in (3, 1)]
PASSES = 7


@dataclass
class Row:
    task: str
    starts: int
    compile_ms: float
    default_ms: float  # all starts with default options, which try several first guesses
    tolerance: float
    batch_ms: float
    single_ms: float  # the median over the starts
    peer: str = ""
    peer_batch_ms: float = 0.0
    peer_single_ms: float = 0.0


def plan(server: Server, task: str, *options: str) -> dict[str, Any]:
    file = server.folder / "task.yaml"
    file.write_text(task)
    command = [str(BIN / "understudy"), "plan", str(file), "--json", *options]
    return dict(json.loads(subprocess.run(command, env=server.env, capture_output=True, check=False).stdout))


def reaches(result: dict[str, Any], best_costs: list[float]) -> bool:
    pairs = zip(result["plans"], best_costs, strict=True)
    return all(plan["converged"] and plan["cost"] <= best + COST_TOLERANCE * abs(best) for plan, best in pairs)


def least_ms(server: Server, task: str, *options: str) -> float:
    return 1e3 * min(float(plan(server, task, *options)["solve_seconds"]) for _ in range(PASSES))


def measure(server: Server, file: Path, best_costs: list[float]) -> Row:
    task = file.read_text()
    first = plan(server, task)
    if not reaches(first, best_costs):
        raise SystemExit(f"{file.stem}: the default options miss the best known cost")
    tolerance = next(t for t in TOLERANCES if reaches(plan(server, task, f"--tolerance={t}"), best_costs))
    option = f"--tolerance={tolerance}"
    head, starts = task.split("starts:\n")
    return Row(
        task=file.stem,
        starts=len(best_costs),
        compile_ms=1e3 * first["compile_seconds"],
        default_ms=least_ms(server, task),
        tolerance=tolerance,
        batch_ms=least_ms(server, task, option),
        single_ms=statistics.median(least_ms(server, f"{head}starts:\n{line}", option) for line in starts.splitlines()),
    )


def add_fastest_peer(row: Row, file: Path, python: Path) -> None:
    command = [str(python), str(ROOT / "benchmarks" / "peers" / "peers.py"), str(file), "--json"]
    peers = json.loads(subprocess.check_output([*command, "--peers", "crocoddyl-boxfddp", "fatrop"]))["peers"]
    row.peer = min(peers, key=lambda peer: peer["total_ms"])["peer"]
    row.peer_batch_ms = min(peer["total_ms"] for peer in peers)
    row.peer_single_ms = min(peer["median_ms"] for peer in peers)


def print_table(rows: list[Row]) -> None:
    print(f"{'task':20} starts  compile ms  default ms  tolerance  batch ms  single ms  batch ratio  single ratio")
    for row in rows:
        text = f"{row.task:20} {row.starts:6} {row.compile_ms:11.0f} {row.default_ms:11.2f} {row.tolerance:10.0e}"
        text += f" {row.batch_ms:9.3f} {row.single_ms:10.3f}"
        if row.peer:
            text += f" {row.peer_batch_ms / row.batch_ms:12.1f} {row.peer_single_ms / row.single_ms:13.1f}"
            text += f"  {row.peer}: {row.peer_batch_ms:.1f} and {row.peer_single_ms:.2f} ms"
        print(text)
    if rows[0].peer:
        batch = statistics.geometric_mean(row.peer_batch_ms / row.batch_ms for row in rows)
        single = statistics.geometric_mean(row.peer_single_ms / row.single_ms for row in rows)
        print(f"geometric means: {batch:.1f} times the fastest peer in batches, {single:.1f} for one start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, metavar="PYTHON", help="the Python of the peers' environment")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    arguments = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        for name, best_costs in json.loads((ROOT / "examples" / "best-costs.json").read_text()).items():
            file = ROOT / "examples" / "tasks" / f"{name}.yaml"
            rows.append(measure(server, file, best_costs))
            if arguments.peers:
                add_fastest_peer(rows[-1], file, arguments.peers)
        width = plan(server, file.read_text())["vector_width"]
    if arguments.json:
        print(json.dumps({"vector_width": width, "tasks": [asdict(row) for row in rows]}))
    else:
        print_table(rows)
        print(f"{width} doubles in a vector")


if __name__ == "__main__":
    main()

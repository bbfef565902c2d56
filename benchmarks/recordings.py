#!/usr/bin/env python3
"""Times `understudy recordings import` of synthetic files, from the command's start to the stored recording.

Run `scripts/build` first. Each file gets a new server with one worker, whose data folder is under build/.
"""

import argparse
import json
import math
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from service import BIN, ROOT, serving

BLOCK_ROWS = 2000


@dataclass
class Case:
    name: str
    heading: str
    cell: Callable[[float], str]
    separator: str = ","
    options: tuple[str, ...] = ()


@dataclass
class Result:
    case: str
    megabytes: float
    import_megabytes_per_second: float
    peak_megabytes: float  # The server's and the worker's peak resident sets together, idle memory included.
    export_megabytes_per_second: float


CHANNELS = ",".join(f"c{i}" for i in range(16))
WRIST = ("--plant", "muscle-wrist", "--lowpass", "30", "--emg", "u1,u2")
CASES = [
    Case("16 columns at full precision", f"t,{CHANNELS}", repr),
    Case("16 columns of 6 decimals", f"t,{CHANNELS}", lambda x: f"{x:.6f}"),
    Case("16 columns of 4-digit counts", f"t,{CHANNELS}", lambda x: f"{5000 + 3000 * x:.0f}"),
    Case("decimal commas", f"t,{CHANNELS}", lambda x: f"{x:.6f}".replace(".", ","), ";"),
    Case("every cell in quotes", f"t,{CHANNELS}", lambda x: f'"{x:.6f}"'),
    Case("angle and EMG, filtered for a plant", "t,q (deg),u1 (V),u2 (V)", lambda x: f"{x:.6f}", ",", WRIST),
]


def write(case: Case, file: Path, megabytes: float) -> None:
    """Noisy sines at 2 kHz. One second of them is repeated under a clock that goes on."""
    noise = random.Random(0)
    mark = "," if case.separator == ";" else "."
    block = []
    for row in range(BLOCK_ROWS):
        phase = 2 * math.pi * row / BLOCK_ROWS
        cells = [case.cell(math.sin(phase + i) + noise.gauss(0, 0.05)) for i in range(case.heading.count(","))]
        block.append(case.separator.join([f"@{mark}{5 * row:04d}", *cells]) + "\n")
    text = "".join(block)
    with file.open("w") as out:
        out.write(case.heading.replace(",", case.separator) + "\n")
        second = 0
        while out.tell() < megabytes * 1e6:
            out.write(text.replace("@", str(second)))
            second += 1


def measure(case: Case, megabytes: float) -> Result:
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder) / "data") as server:
        file = Path(folder) / "synthetic.csv"
        write(case, file, megabytes)
        subprocess.run(["sync", str(file)], check=True)
        size = file.stat().st_size / 1e6
        recordings = [str(BIN / "understudy"), "recordings"]

        began = time.perf_counter()
        subprocess.check_output([*recordings, "import", str(file), *case.options], env=server.env)
        imported = time.perf_counter()
        peak = server.memory("peak").value
        subprocess.check_output([*recordings, "export", "synthetic", "--out", str(file)], env=server.env)
        exported = file.stat().st_size / 1e6 / (time.perf_counter() - imported)
        return Result(case.name, size, size / (imported - began), peak, exported)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, nargs="+", default=[50, 500], help="the files' sizes")
    parser.add_argument("--case", default="", help="only the cases that match this regular expression")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    cases = [case for case in CASES if re.search(arguments.case, case.name)]
    results = [measure(case, megabytes) for case in cases for megabytes in arguments.megabytes]
    if arguments.json:
        print(json.dumps({"results": [asdict(result) for result in results]}))
        return
    print(f"{'synthetic file':<38}{'MB':>6}{'import MB/s':>13}{'peak MB':>9}{'export MB/s':>13}")
    for result in results:
        print(
            f"{result.case:<38}{result.megabytes:>6.0f}{result.import_megabytes_per_second:>13.0f}"
            f"{result.peak_megabytes:>9.0f}{result.export_megabytes_per_second:>13.0f}"
        )


if __name__ == "__main__":
    main()

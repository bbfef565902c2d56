"""Times dry runs of the paper's study, and their statistics, at its size and at ten times that."""

import tempfile
import time
from pathlib import Path

from lab import Lab, print_table
from service import ROOT, serving

PROTOCOL = ROOT / "examples" / "studies" / "three-methods.yaml"


def measure(lab: Lab, participants: int) -> list[str]:
    start = time.perf_counter()
    result = lab.must("studies", "dry-run", PROTOCOL, "--participants", str(participants))
    flown = time.perf_counter()
    lab.run("studies", "export", str(result["job"]), "--job", "--table", "tests", "--out", "tests.csv")
    analysed = time.perf_counter()
    return [
        str(participants),
        str(len(result["trials"])),
        f"{flown - start:.1f} s",
        f"{1e3 * (analysed - flown):.0f} ms",
    ]


def main() -> None:
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder), workers=2) as server:
        lab = Lab(server)
        rows = [["first: " + cell if i == 0 else cell for i, cell in enumerate(measure(lab, 20))]]
        rows += [measure(lab, participants) for participants in (20, 200)]
    print_table(
        "Three methods in three scenes, two workers", ["simulated participants", "trials", "dry run", "tests"], rows
    )


if __name__ == "__main__":
    main()

"""Times dry runs of the paper's study, at its size and at ten times that, and a withdrawal."""

import tempfile
import time
from pathlib import Path

from lab import Lab, Result, print_table
from service import ROOT, serving

PROTOCOL = ROOT / "examples" / "studies" / "three-methods.yaml"


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder), workers=2) as server:

        def timed(what: str, *arguments: str | Path) -> Result:
            start = time.perf_counter()
            result = Lab(server).run("studies", *arguments)
            if "error" in result:
                raise SystemExit(result["error"])
            rows.append([what, f"{time.perf_counter() - start:.3g} s"])
            return result

        timed("create, which registers three scenes", "create", PROTOCOL)
        for participants in ("20", "200"):
            job = timed(f"dry run of {participants}", "dry-run", PROTOCOL, "--participants", participants)["job"]
            timed("  its statistics", "export", str(job), "--job", "--table", "tests", "--out", "tests.csv")
        timed("dry run of 20, with every tick recorded", "dry-run", PROTOCOL, "--record", "all")
        code = timed("enrol", "enrol", "three-methods")["enrolments"][0]["participant"]["code"]
        megabytes = (Path(folder) / "understudy.db").stat().st_size / 1e6
        timed(f"withdraw, from a store of {megabytes:.0f} MB", "withdraw", "three-methods", code, "--yes")
    print_table("Three methods in three scenes, with simulated participants and two workers", ["", "time"], rows)


if __name__ == "__main__":
    main()

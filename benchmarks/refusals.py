#!/usr/bin/env python3
"""Times the refusal of oversized and deeply nested files, with the server and its worker capped at 1 GB each."""

import resource
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from lab import Lab, print_table
from service import ROOT, serving

CAP = 1 << 30
PLANT = "name: a\nstates: [{name: x}]\n"


def files() -> Iterator[tuple[str, list[str], str]]:
    """What each is, the command that reads it, and its text."""
    laughs = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 12))
    for command in (["plants", "add"], ["plan"], ["scenes", "add"], ["studies", "create"]):
        yield "aliases that expand to 10^11 values", command, laughs
        yield "a million nested lists", command, "name: " + "[" * 10**6
        yield "40 MB of text", command, "description: " + "x" * 40_000_000
    add = ["plants", "add"]
    yield "two million values", add, PLANT + "noise: [" + "1," * 2_000_000 + "1]"
    yield "100,000 nested parentheses", add, PLANT + "dynamics: {x: " + "(" * 10**5 + "x" + ")" * 10**5 + "}"
    outputs = "".join(f"  o{n}: {'+'.join(f'sin({n}.{k}+x)' for k in range(100))}\n" for n in range(9000))
    yield "two million operations", add, PLANT + "dynamics: {x: x}\noutputs:\n" + outputs
    used = "{states: [{name: x}], parameters: {p: 1}, dynamics: {x: p}}"
    for _ in range(7):
        used = f"{{name: a, parameters: {{p: 1}}, use: [{{plant: {used}, with: {{p: {'p*' * 300}p}}}}]}}"
    yield "uses that multiply", add, used
    yield "a million nested XML elements", add, "<robot name='a'>" + "<a>" * 10**6
    yield "500,000 links", add, "<robot name='a'>" + "<link name='a'/>" * 500_000 + "</robot>"
    task = "{plant: link, duration: 1, steps: 100000, integrator: euler, costs: [{name: a, final: q}], starts: ["
    yield "10^10 numbers to plan", ["plan"], task + "{}," * 99_999 + "{}]}"
    yield "a million columns", ["recordings", "import"], "t" + ",a" * 10**6 + "\n0" + ",1" * 10**6 + "\n"
    yield "a cell of 50 MB", ["recordings", "import"], "t,a\n0," + "1" * 50_000_000 + "\n"


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        lab = Lab(server)
        lab.must("plan", ROOT / "examples" / "tasks" / "hit-wrist.yaml")
        workers = server.workers()
        for pid in [server.pid, *workers]:
            resource.prlimit(pid, resource.RLIMIT_DATA, (CAP, CAP))
        for what, command, text in files():
            file = lab.write("input.txt", text)
            began = time.perf_counter()
            error = lab.run(*command, file)["error"]
            rows.append([what, " ".join(command), f"{time.perf_counter() - began:.2f}", error[:60] + error[60:][-50:]])
        if server.workers() != workers:
            raise SystemExit("a worker died")
        peak = server.memory("")
    print_table(f"The peak of memory was {peak.value:.0f} MB", ["file", "command", "seconds", "error"], rows)


if __name__ == "__main__":
    main()

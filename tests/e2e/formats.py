"""What the stored database of each format holds. As a program, it makes one: scripts/keep-format runs it."""

import lzma
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from calls import CART, park, park_cost, plan, run, source, watch
from harness import BIN, ROOT, Server, api
from test_access import invite
from test_streams import Link

FOLDER = ROOT / "tests" / "formats"


def fill(server):
    server.plants.AddPlant(api.AddPlantRequest(file=source(CART)))
    run(server, plan(park(plant=None), request_id="parking"))
    invite(server, api.Token.ROBOT, "rover")
    with Link(server, record={"name": "flight"}) as link:
        for _ in range(3):
            link.step(applied={"control": [0.5, 0]})
        assert link.end().rows == 3


def check(server):
    """Only add checks that the oldest stored format can pass."""
    [parking] = [job for job in server.jobs.ListJobs(api.ListJobsRequest()).jobs if job.request_id == "parking"]
    assert watch(server, parking).plans[0].cost == park_cost()
    again = run(server, plan(park(plant=None)))
    assert again.job.id > parking.id and again.plans[0].cost == park_cost()
    assert "rover" in [
        token.name for token in api.AccessStub(server.channel).ListTokens(api.ListTokensRequest()).tokens
    ]
    pieces = list(api.RecordingsStub(server.channel).ExportRecording(api.GetRecordingRequest(name="flight")))
    assert pieces[0].summary.rows == 3 and len(pieces) > 1


def schema(file):
    with closing(sqlite3.connect(file)) as database:
        return sorted(database.execute("SELECT name, COALESCE(sql, '') FROM sqlite_master"))


def current_schema(home):
    server = Server(home, home / "current", workers=0, backend="sqlite").start()
    server.stop()
    return schema(server.data / "understudy.db")


def keep(name):
    with tempfile.TemporaryDirectory() as home:
        server = Server(home, Path(home) / "data", backend="sqlite").start()
        try:
            fill(server)
        finally:
            server.stop()
        backup = subprocess.check_output([BIN / "understudy-server", "backup", home, *server.store], text=True)
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / f"{name}.db.xz").write_bytes(lzma.compress(Path(backup.strip()).read_bytes()))


if __name__ == "__main__":
    keep(sys.argv[1])

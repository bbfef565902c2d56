"""Backups, restoring, moving to PostgreSQL, stored formats and full disks."""

import lzma
import os
import resource
import sqlite3
import struct
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import formats
import grpc
import pytest
from calls import matrix, park, park_cost, plan, refused, run, watch
from harness import BIN, Server, api, postgres, wait_for
from test_access import invite, revoke
from test_streams import Link
from test_study_data import robot_study

both_databases = pytest.mark.both_databases


def command(server, *arguments, status=0):
    """Runs one of the server's commands on its store, and returns what that said."""
    done = subprocess.run([BIN / "understudy-server", *arguments, *server.store], env=server.env, capture_output=True)
    assert done.returncode == status, done.stderr
    return (done.stderr if status else done.stdout).decode().strip()


def job_ids(server):
    return {number for (number,) in server.sql("SELECT id FROM jobs")}


def rows(file):
    """Of every table of a SQLite file."""
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        database.text_factory = bytes  # An empty BLOB may be stored as empty text.
        return {table: sorted(database.execute(f"SELECT * FROM {table}")) for (table,) in tables}


@both_databases
def test_a_backup_under_load_restores_one_moment(server, tmp_path):
    acknowledged, stop = {}, threading.Event()

    def load():
        while not stop.wait(0.005):
            x = 1 + len(acknowledged) / 1000
            acknowledged[server.jobs.StartJob(plan(park(starts=matrix([[x]] * 64)))).id] = x

    thread = threading.Thread(target=load)
    thread.start()
    try:
        wait_for(lambda: len(acknowledged) > 10)
        before = set(acknowledged)
        backup = Path(command(server, "backup", tmp_path / "new" / "backups"))
    finally:
        stop.set()
        thread.join()
    assert backup.stat().st_mode & 0o077 == 0
    later = server.jobs.StartJob(plan())
    assert "stop" in command(server, "restore", backup, status=1)

    server.stop()
    said = command(server, "restore", backup)
    restored = job_ids(server)
    assert before <= restored and later.id not in restored
    server.start()
    for number in restored:
        plans = watch(server, api.Job(id=number), api.SUMMARY).plans
        assert [each.cost for each in plans] == [park_cost(acknowledged[number])] * 64
    assert server.jobs.StartJob(plan()).id > later.id

    server.stop()
    [replaced] = (server.data / "backups").iterdir()
    assert str(replaced) in said
    command(server, "restore", replaced)
    assert later.id in job_ids(server)


@both_databases
def test_a_restore_revives_no_token_but_gives_a_new_store_the_backups(start_server, tmp_path):
    def knows(server, token):
        try:
            return bool(api.PlantsStub(server.connect(token)).ListPlants(api.ListPlantsRequest()).plants)
        except grpc.RpcError:
            return False

    server, new = start_server(), start_server()
    kept, revoked = (invite(server, api.Token.RESEARCHER, name).token for name in ("kept", "revoked"))
    backup = command(server, "backup", tmp_path)
    revoke(server, "revoked")
    for each in (server, new):
        each.stop()
        command(each, "restore", backup)
        each.start()
    assert (knows(server, kept), knows(server, revoked), knows(new, kept)) == (True, False, True)


@both_databases
def test_a_restore_brings_back_no_withdrawn_participant_or_removed_member(server, tmp_path):
    study, robot = robot_study(server)
    leaving, staying = study.enrol(), study.enrol()
    marks = {leaving: (0.123456789, "my knee hurts"), staying: (0.987654321, "all was well")}
    for person, (x, remark) in marks.items():
        person.go_through(robot, x=x, answers=[{"effort": "1", "remark": remark}] * 2)

    def traces(*files):
        content = b"".join(Path(file).read_bytes() for file in files)
        return [mark in content for x, remark in marks.values() for mark in (struct.pack("<d", x), remark.encode())]

    colleague = invite(server, "RESEARCHER").name
    study.call("ChangeMembers", api.ChangeMembersRequest, add=[colleague])
    backup = command(server, "backup", tmp_path)
    assert traces(backup) == [True] * 4
    study.call("ChangeMembers", api.ChangeMembersRequest, remove=[colleague])
    study.withdraw(leaving)
    server.stop()
    for _ in range(2):  # The store must still know after the first time.
        command(server, "restore", backup)
    left = [command(server, "backup", tmp_path), *server.data.rglob("*.db*")]
    assert traces(*left) == [False, False, True, True]
    assert server.sql("SELECT code FROM participants") == [(staying.code,)]
    assert server.sql("SELECT member FROM study_members") == [("admin",)]


@both_databases
def test_what_is_no_backup_is_refused_and_changes_nothing(server, tmp_path):
    job = run(server, plan()).job
    backup = Path(command(server, "backup", tmp_path))
    server.stop()
    whole = backup.read_bytes()
    with closing(sqlite3.connect(backup)) as database, database:
        database.execute("UPDATE schema_version SET version = 1000")
    cases = [(backup.read_bytes(), "newer server"), (whole[: len(whole) // 2], "malformed"), (b"", "holds no data")]
    for content, cause in [*cases, (b"some notes\n" * 999, "not a database")]:
        backup.write_bytes(content)
        said = command(server, "restore", backup, status=1)
        assert cause in said and backup.name in said
    assert "no such file" in command(server, "restore", tmp_path / "missing.db", status=1)
    assert job_ids(server) == {job.id}


def test_scheduled_backups_keep_the_newest_and_touch_nothing_else(start_server, tmp_path):
    folder = tmp_path / "backups"
    folder.mkdir()
    others = {folder / "notes.db", folder / "understudy-20200101T000000.000Z-before-restore.db"}
    for file in others:
        file.touch()
    arguments = ["backup", folder, "--data", tmp_path / "data", "--every", "0.05", "--keep", "2"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([BIN / "understudy-server", *arguments], **output) as schedule:
        files = (line.strip() for line in schedule.stdout if line.startswith("/"))
        try:
            assert "no such file" in schedule.stdout.readline()
            start_server(data=tmp_path / "data", backend="sqlite")
            made = [next(files) for _ in range(4)]
        finally:
            schedule.terminate()
        made += files
    assert schedule.returncode == 0
    assert set(folder.iterdir()) == others | {Path(file) for file in made[-2:]}


def test_a_move_to_postgresql_keeps_every_row(start_server, tmp_path):
    old = start_server(backend="sqlite")
    formats.fill(old)
    new = Server(tmp_path, old.data, database=postgres().new_database())
    assert "another server is using" in command(new, "move", status=1)
    old.stop()
    assert postgres().password not in command(new, "move")
    assert rows(command(new, "backup", tmp_path)) == rows(old.data / "understudy.db")
    assert "holds a store already" in command(new, "move", status=1)
    formats.check(start_server(database=new.database))


@both_databases
@pytest.mark.parametrize("stored", sorted(formats.FOLDER.glob("*.db.xz")), ids=lambda file: file.name)
def test_a_store_of_each_format_opens(start_server, backend, tmp_path, stored):
    file = tmp_path / "data" / "understudy.db"
    file.parent.mkdir()
    file.write_bytes(lzma.decompress(stored.read_bytes()))
    if stored.name.startswith("unreleased") and formats.schema(file) != formats.current_schema(tmp_path):
        pytest.skip("the unreleased format has changed: run scripts/keep-format")
    if backend == "postgres":
        command(Server(tmp_path, file.parent, backend=backend), "restore", file)
    formats.check(start_server(data=file.parent))


def test_a_newer_or_foreign_file_is_refused_untouched(start_server):
    server = start_server(backend="sqlite")
    server.stop()
    file = server.data / "understudy.db"
    server.sql("UPDATE schema_version SET version = 1000")
    for content, cause in [(file.read_bytes(), "schema version 1000"), (b"some notes\n" * 999, "not a database")]:
        file.write_bytes(content)
        with pytest.raises(RuntimeError, match=cause):
            server.start()
        assert file.read_bytes() == content


def test_a_disk_that_fails_refuses_jobs_and_loses_none(start_server):
    server = start_server(backend="sqlite")
    before = run(server, plan()).job
    unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited[1]))
    with refused("UNAVAILABLE", "STORAGE_FAILED"):
        server.jobs.StartJob(plan())
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert run(server, plan()).job.id == before.id + 1


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 32 MB in a mount namespace of its own: its folder, and the command that enters there."""
    folder = tmp_path / "disk"
    folder.mkdir()
    script = 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && read -r _'
    with subprocess.Popen(
        ["unshare", "--mount", "sh", "-c", script, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("mounting a small disk needs root")
        yield folder, ["nsenter", f"--target={holder.pid}", "--mount", "--wd"], Path(f"/proc/{holder.pid}/root{folder}")


def test_on_a_full_disk_assistance_goes_on_and_all_else_fails_loudly(small_disk, tmp_path):
    folder, enter, seen = small_disk
    server = Server(tmp_path, folder, backend="sqlite")
    server.command = [*enter, *server.command]
    server.start()
    try:
        kept = [run(server, plan()).job]
        with Link(server, record={"name": "flight"}) as link:
            with (seen / "filler").open("wb", buffering=0) as filler:
                space = os.statvfs(seen)
                filler.write(bytes(space.f_bavail * space.f_frsize))
            # The log may have room left from before.
            with refused("RESOURCE_EXHAUSTED", "DISK_FULL"):
                for _ in range(5000):
                    kept.append(server.jobs.StartJob(plan()))
            assert all(link.step().certified for _ in range(2000))
            ended = link.end()
            assert (ended.error.details[0].info.reason, ended.rows, ended.dropped) == ("DISK_FULL", 0, 2000)
            assert "2000 rows of the recording flight are lost" in server.log()
            arguments = [*enter, BIN / "understudy-server", "backup", folder, *server.store]
            assert "disk is full" in subprocess.run(arguments, capture_output=True, text=True).stderr
            assert not list(seen.glob("understudy-*"))

            (seen / "filler").unlink()
            link.step()
            assert list(link.end().recordings) == ["flight"]
        server.stop()
        assert watch(server.start(), kept[0]).plans[0].cost == park_cost()
    finally:
        server.stop()
    for file in seen.glob("*.db*"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    assert {job.id for job in kept} <= {row[0] for row in rows(tmp_path / "understudy.db")["jobs"]}

"""A real server process, and a gRPC client for it with default settings."""

import atexit
import functools
import os
import re
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

# Otherwise gRPC restarts its threads in a child between fork and exec, where they can fail and print.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

import grpc
import psycopg
from postgres import Postgres

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("UNDERSTUDY_BUILD", ROOT / "build")) / "bin"
TASKS = ROOT / "examples" / "tasks"
PLANTS = ROOT / "server" / "model" / "plants"
TOKEN = "token-of-the-end-to-end-tests"
BACKEND = os.environ.get("UNDERSTUDY_TEST_BACKEND", "sqlite")  # Or "postgres".

# Every message, enum value and stub of the API, such as `api.JobRequest` and `api.JobsStub`.
api = SimpleNamespace()
for proto in sorted((ROOT / "proto").glob("understudy/v1/*.proto")):
    for module in grpc.protos_and_services(str(proto.relative_to(ROOT / "proto"))):
        vars(api).update({name: value for name, value in vars(module).items() if name[0].isupper()})


def wait_for(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value


@functools.cache
def postgres():
    """Started when a test first needs it."""
    started = Postgres(["fsync=off"])
    atexit.register(started.close)
    return started


@functools.cache
def database_for(data):
    """The URL of the PostgreSQL database that stands in for a data folder."""
    return postgres().new_database()


def ask(env, *arguments, status=0, program=BIN / "understudy"):
    """What a command of the CLI prints, or its error if it is to fail."""
    done = subprocess.run([program, *arguments], env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


class Bearer(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamUnaryClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    """Adds the token, and a deadline so that no test can hang."""

    def __init__(self, token, seconds=120):
        self.seconds = seconds
        self.metadata = [] if token is None else [("authorization", f"Bearer {token}")]

    def intercept_unary_unary(self, continuation, details, request):
        return continuation(details._replace(metadata=self.metadata, timeout=details.timeout or self.seconds), request)

    intercept_unary_stream = intercept_stream_unary = intercept_stream_stream = intercept_unary_unary


class Server:
    """`token=None` lets the server make its own. `env` is the environment in which a client reaches it.

    Its store is at the URL `database`, or else that of the data folder in `backend`.
    """

    def __init__(self, home, data, workers=1, token=TOKEN, arguments=(), backend=BACKEND, database=None):
        self.data = data
        self.database = database or (database_for(data) if backend == "postgres" else None)
        self.store = ["--data", data, *(["--database", self.database] if self.database else [])]
        self.token = token
        self.command = [BIN / "understudy-server", *self.store, "--workers", str(workers), *arguments]
        for option in ("--listen", "--http"):
            if option not in arguments:
                self.command += [option, "127.0.0.1:0"]
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("UNDERSTUDY_", "XDG_"))}
        self.env["HOME"] = str(home)
        if token is not None:
            self.env["UNDERSTUDY_TOKEN"] = token
        self.process = None

    def launch(self, ready):
        """Returns the match of `ready` in the log, once there is one."""
        if self.database and self.process and self.process.returncode == -signal.SIGKILL:
            # As if the killed server's lease had passed.
            holder = f"%:{self.process.pid}"
            self.sql("UPDATE parts SET lease_end = 1 WHERE holder LIKE ?", holder)
            self.sql("DELETE FROM processes WHERE name LIKE ?", holder)
        with tempfile.NamedTemporaryFile(dir=self.env["HOME"], suffix=".log", delete=False) as log:
            self.log_file = Path(log.name)
            self.process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log)

        def found():
            if self.process.poll() is not None:
                raise RuntimeError(f"exit status {self.process.returncode}: {self.log()}")
            return re.search(ready, self.log())

        return wait_for(found)

    def start(self):
        """Also starts it again, on the same data and new ports. Raises RuntimeError with the log if it refuses."""
        self.address, self.http = self.launch(r"gRPC on (\S+), HTTP on (\S+)\n").groups()
        self.env["UNDERSTUDY_SERVER"] = self.address
        self.channel = self.connect(self.token)
        self.jobs = api.JobsStub(self.channel)
        self.plants = api.PlantsStub(self.channel)
        return self

    def connect(self, token):
        channel = grpc.insecure_channel(self.address, options=[("grpc.enable_http_proxy", 0)])
        return grpc.intercept_channel(channel, Bearer(token))

    def stop(self, how=signal.SIGTERM):
        """Fails the test if SIGTERM does not end it cleanly, which is also how sanitizers' findings show."""
        if self.process is None or self.process.poll() is not None:
            return
        self.process.send_signal(how)
        try:
            status = self.process.wait(20)
        finally:
            self.process.kill()
        assert how == signal.SIGKILL or status == 0, self.log()

    def sql(self, statement, *values):
        """Runs a statement straight on its database, and returns any rows."""
        if self.database:
            with psycopg.connect(self.database) as database:
                cursor = database.execute(statement.replace("%", "%%").replace("?", "%s"), values)
                return cursor.fetchall() if cursor.description else []
        with closing(sqlite3.connect(self.data / "understudy.db", timeout=60)) as database, database:
            return database.execute(statement, values).fetchall()

    def stored_bytes(self):
        """Those of its SQLite file, or of a backup of its PostgreSQL database."""
        if not self.database:
            return (self.data / "understudy.db").read_bytes()
        file = subprocess.check_output([BIN / "understudy-server", "backup", self.env["HOME"], *self.store], text=True)
        return Path(file.strip()).read_bytes()

    def log(self):
        return self.log_file.read_text()

    def workers(self):
        """The ids of its worker processes."""
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        pids = []
        for thread in threads:
            try:
                pids += [int(pid) for pid in (thread / "children").read_text().split()]
            except OSError:
                continue  # The thread has just ended.
        return pids


class WorkerOnly(Server):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.command.append("--worker-only")

    def start(self):
        self.http = self.launch(r"(?s)HTTP on (\S+).*working on the queue")[1]
        return self

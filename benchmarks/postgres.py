"""A PostgreSQL server of one's own, from Debian's package, for tests and benchmarks."""

import itertools
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psycopg

USER = "understudy"


class Postgres:
    """Listens on a socket in its own folder, and wants a password. `settings` are like "fsync=off", and `prefix` is a
    command that starts it, such as nsenter."""

    def __init__(self, settings: Sequence[str] = (), prefix: Sequence[str] = ()) -> None:
        programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3])).parent
        self.folder = Path(tempfile.mkdtemp(prefix="understudy-postgres-"))
        self.password = secrets.token_hex(8)
        self.numbers = itertools.count()
        (self.folder / "password").write_text(self.password)
        # It ends with the thread that started it, and refuses to run as root.
        owner = ["setpriv", "--pdeathsig=QUIT"]
        if os.geteuid() == 0:
            owner += ["--reuid=postgres", "--regid=postgres", "--clear-groups"]
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "postgres")
        options = ["--no-sync", "--no-locale", "--encoding=UTF8", "--auth=scram-sha-256", "--pwfile=password"]
        initdb = [*owner, str(programs / "initdb"), *options, f"--username={USER}", "data"]
        subprocess.run(initdb, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        with (self.folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet scram-sha-256\n")
        self.command = [*prefix, *owner, str(programs / "postgres"), "-D", "data", "-k", str(self.folder)]
        self.command += [f"--{setting}" for setting in ("listen_addresses=", *settings)]
        self.start()

    def start(self) -> None:
        deadline = time.monotonic() + 120
        self.launch()
        while time.monotonic() < deadline:
            with suppress(psycopg.OperationalError):
                return psycopg.connect(self.url("postgres")).close()
            time.sleep(0.02)
            if self.process.poll() is not None:  # As it does until the sessions of one that was killed have ended.
                self.launch()
        raise RuntimeError((self.folder / "log").read_text()[-2000:])

    def launch(self) -> None:
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log)

    def stop(self, how: signal.Signals = signal.SIGQUIT) -> None:
        """SIGINT stops it in good order. After SIGQUIT or SIGKILL it must recover from its log."""
        self.process.send_signal(how)
        self.process.wait()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, database: str) -> str:
        return f"postgresql://{USER}:{self.password}@/{database}?host={self.folder}"

    def execute(self, statement: str) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement.encode())

    def new_database(self) -> str:
        """The URL of an empty one."""
        name = f"lab{next(self.numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

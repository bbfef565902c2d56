"""The client of one server."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from typing_extensions import Self

from understudy import _requests
from understudy._connection import Connection
from understudy._progress import Progress
from understudy.jobs import Job, Jobs, Request
from understudy.plants import Plants
from understudy.recordings import Recordings
from understudy.results import Result
from understudy.scenes import Scenes

P = ParamSpec("P")
R = TypeVar("R", bound=Result)


def _running(build: Callable[Concatenate[Connection, P], Request[R]]) -> Callable[Concatenate[Client, P], R]:
    @wraps(build)
    def run(client: Client, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return client.jobs.run(build(client._connection, *args, **kwargs))

    return run


def _starting(build: Callable[Concatenate[Connection, P], Request[R]]) -> Callable[Concatenate[Start, P], Job[R]]:
    @wraps(build)
    def start(starter: Start, /, *args: P.args, **kwargs: P.kwargs) -> Job[R]:
        return starter._jobs.start(build(starter._connection, *args, **kwargs))

    return start


class Start:
    """The client's jobs, started without waiting for them."""

    def __init__(self, connection: Connection, jobs: Jobs) -> None:
        self._connection, self._jobs = connection, jobs

    plan = _starting(_requests.plan)
    simulate = _starting(_requests.simulate)
    learn = _starting(_requests.learn)
    transfer = _starting(_requests.transfer)
    identify = _starting(_requests.identify)
    import_recording = _starting(_requests.import_recording)
    trials = _starting(_requests.trials)


class Client:
    """Threads may share one. A process must make its own, and must not be forked from one that has."""

    def __init__(self, connection: Connection, progress: Progress) -> None:
        self._connection = connection
        self.plants = Plants(connection)
        self.scenes = Scenes(connection)
        self.recordings = Recordings(connection)
        self.jobs = Jobs(connection, progress)
        self.start = Start(connection, self.jobs)

    plan = _running(_requests.plan)
    simulate = _running(_requests.simulate)
    learn = _running(_requests.learn)
    transfer = _running(_requests.transfer)
    identify = _running(_requests.identify)
    import_recording = _running(_requests.import_recording)
    trials = _running(_requests.trials)

    def close(self) -> None:
        """Jobs and open streams go on."""
        self._connection.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(address: str | None = None, token: str | None = None, *, progress: Progress = None) -> Client:
    """A client, which reaches the server at its first call.

    `address` is HOST:PORT: by default UNDERSTUDY_SERVER, or else 127.0.0.1:50051. `token` is by default
    UNDERSTUDY_TOKEN, or else the one that a server of this account made. `progress` is None for a bar in a terminal or
    a notebook, True for one anywhere, False for none, or a function to call with the job whenever it changes.
    """
    return Client(Connection(address, token), progress)

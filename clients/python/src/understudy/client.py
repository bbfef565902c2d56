"""The client of one server."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Self, Unpack

from understudy import _requests
from understudy._connection import Connection, find
from understudy._files import File, named, scene_choice
from understudy._progress import Progress
from understudy.errors import InvalidInput
from understudy.flights import Flight, Replay
from understudy.jobs import Job, Jobs, Request
from understudy.plants import Plants
from understudy.policies import Policies
from understudy.recordings import Recordings
from understudy.results import Result
from understudy.scenes import Scenes
from understudy.stream import Method, Stream, StreamOptions
from understudy.studies import Studies
from understudy.v1 import cloning_pb2, control_pb2, execution_pb2, flights_pb2, views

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


def _open(scene: File | None, plant: File | None, method: str, idle: ArrayLike | None) -> control_pb2.OpenStream:
    if method not in get_args(Method):
        raise InvalidInput(f"the method is {method!r}, but must be one of {get_args(Method)}", "INVALID_INPUT")
    if scene is None and plant is not None:
        raise InvalidInput("a plant replaces a scene's, so it needs a scene", "INVALID_INPUT")
    return control_pb2.OpenStream(
        scene=None if scene is None else scene_choice(scene, plant),
        method=method.upper(),
        idle_control=None if idle is None else np.asarray(idle, dtype=float).ravel().tolist(),
    )


def _plan_choice(job: int | Result, index: int) -> control_pb2.PlanChoice:
    return control_pb2.PlanChoice(job=job.job if isinstance(job, Result) else job, index=index)


class Start:
    """The client's jobs, started without waiting for them."""

    def __init__(self, connection: Connection, jobs: Jobs) -> None:
        self._connection, self._jobs = connection, jobs

    plan = _starting(_requests.plan)
    simulate = _starting(_requests.simulate)
    learn = _starting(_requests.learn)
    transfer = _starting(_requests.transfer)
    evaluate = _starting(_requests.evaluate)
    identify = _starting(_requests.identify)
    koopman = _starting(_requests.koopman)
    import_recording = _starting(_requests.import_recording)
    trials = _starting(_requests.trials)
    dry_run = _starting(_requests.dry_run)
    clone = _starting(_requests.clone)


class Client:
    """Threads may share one. A process must make its own, and must not be forked from one that has."""

    def __init__(self, connection: Connection, progress: Progress) -> None:
        self._connection = connection
        self.plants = Plants(connection)
        self.scenes = Scenes(connection)
        self.policies = Policies(connection)
        self.recordings = Recordings(connection)
        self.studies = Studies(connection)
        self.jobs = Jobs(connection, progress)
        self.start = Start(connection, self.jobs)

    plan = _running(_requests.plan)
    simulate = _running(_requests.simulate)
    learn = _running(_requests.learn)
    transfer = _running(_requests.transfer)
    evaluate = _running(_requests.evaluate)
    identify = _running(_requests.identify)
    koopman = _running(_requests.koopman)
    import_recording = _running(_requests.import_recording)
    trials = _running(_requests.trials)
    dry_run = _running(_requests.dry_run)
    clone = _running(_requests.clone)

    def assist(
        self,
        scene: File,
        method: Method = "filter",
        *,
        plant: File | None = None,
        idle_control: ArrayLike | None = None,
        policy: str | None = None,
        **options: Unpack[StreamOptions],
    ) -> Stream:
        """Opens a stream that shares control of a robot between its pilot and the server.

        `idle_control` is what the robot runs until the first answer; by default the control that holds it at rest.
        A `policy`, as NAME or NAME@REVISION, takes the pilot's place, and steps' inputs are ignored.
        """
        request = _open(scene, plant, method, idle_control)
        if policy is not None:
            request.policy.CopyFrom(cloning_pb2.PolicyChoice(**named(policy)))
        return Stream(self._connection, request, options)

    def trial(
        self, participant: str, *, idle_control: ArrayLike | None = None, **options: Unpack[StreamOptions]
    ) -> Stream:
        """Opens a stream as the next trial of a study's participant, whose scene and method the study sets.

        It counts once `end_episode` is told "success", "crash" or "timeout". Otherwise it is marked as interrupted, and
        comes again. It is never reopened: after a broken link the robot comes to rest.
        """
        request = _open(None, None, "filter", idle_control)
        request.participant = participant
        return Stream(self._connection, request, options)

    def run_plan(
        self,
        job: int | Result,
        index: int = 0,
        *,
        idle_control: ArrayLike | None = None,
        replan_budget: float = 0,
        scene: File | None = None,
        method: Method = "filter",
        plant: File | None = None,
        **options: Unpack[StreamOptions],
    ) -> Stream:
        """Opens a stream on which an executable plan, from the start numbered `index`, takes the pilot's place.

        It begins at the first step that finds the robot at its start. Until then the robot runs `idle_control`, which
        is required without a scene. With `replan_budget` seconds for each solve, it is planned again at each step.
        With a scene it runs under that scene's filter.
        """
        request = _open(scene, plant, method, idle_control)
        request.run.plan.CopyFrom(_plan_choice(job, index))
        request.run.replan_budget = replan_budget
        return Stream(self._connection, request, options)

    def fly(
        self,
        scene: File,
        assist: str = "filter",
        *,
        plant: File | None = None,
        seed: int = 0,
        time_limit: float = 0,
        record: str | None = None,
    ) -> Flight:
        """Opens one episode in the server's simulator, to be flown tick by tick with a gamepad's axes.

        `time_limit` is in seconds, and by default the scene's. `record` is the name to store the episode under.
        """
        request = flights_pb2.OpenFlight(
            scene=scene_choice(scene, plant), assist=assist, seed=seed, time_limit=time_limit, lockstep=True
        )
        if record is not None:
            request.record.name = record
        return Flight(self._connection, request)

    def replay(self, recording: str, trial: int = 0, *, scene: File | None = None) -> Replay:
        """One episode of a stored recording. Only one that was imported needs `scene`."""
        choice = None if scene is None else scene_choice(scene, None)
        return Replay(self._connection, flights_pb2.ReplayRequest(recording=recording, trial=trial, scene=choice))

    def download_plan(self, job: int | Result, index: int = 0) -> views.ExecutablePlan:
        """An executable plan, for a `Tracker`. Raises `Refused` if it must not run."""
        plan = self._connection.call("Control/DownloadPlan", _plan_choice(job, index), execution_pb2.ExecutablePlan)
        return views.ExecutablePlan(plan)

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
    return Client(Connection(find(address, token)), progress)

"""Each kind of job's arguments as its request. `Client` offers every function here, to run or to start."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Unpack

from understudy import results
from understudy._connection import Connection
from understudy._files import File, choice, listed, protocol_choice, scene_choice, source
from understudy._view import to_matrix
from understudy.jobs import Request
from understudy.recordings import Inputs, Options, recording_set
from understudy.v1 import (
    cloning_pb2,
    evaluation_pb2,
    identification_pb2,
    jobs_pb2,
    koopman_pb2,
    learning_pb2,
    planning_pb2,
    protocols_pb2,
    recordings_pb2,
    trials_pb2,
)


class JobOptions(TypedDict, total=False):
    priority: int
    """From -100 to 100; higher runs first."""
    request_id: str
    """Makes a retry safe: the same request with the same id gives the first job."""


class TaskOptions(JobOptions, total=False):
    plant: File
    """A file, NAME or NAME@REVISION, in place of the task's own plant."""
    parameters: Mapping[str, float]


class PlanOptions(TaskOptions, total=False):
    weights: Mapping[str, float]
    starts: ArrayLike | Mapping[str, ArrayLike]
    """One row a start and one column a state, or some states' values by name."""
    warm_start: ArrayLike | results.Result
    """A result, a job's number, or controls: one matrix for all starts, or one for each."""
    tolerance: float
    max_iterations: int
    time_budget_seconds: float
    ignore_noise: bool
    guesses: int


def _request(options: Mapping[str, Any], known: Any, **kind: Any) -> Request[Any]:
    if unknown := options.keys() - known.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    job = jobs_pb2.JobRequest(priority=options.get("priority"), request_id=options.get("request_id"), **kind)
    return Request(job)


def _task(file: File, options: Mapping[str, Any]) -> planning_pb2.Task:
    task = planning_pb2.Task(
        file=source(file),
        plant=choice(options.get("plant")),
        weights=options.get("weights"),
        parameters=options.get("parameters"),
    )
    if (starts := options.get("starts")) is not None:
        if hasattr(starts, "keys"):
            task.start_columns.extend(starts)
            starts = np.column_stack(np.broadcast_arrays(*(starts[name] for name in starts)))
        task.starts.CopyFrom(to_matrix(np.atleast_2d(starts), "starts"))
        if not task.starts.values:
            raise ValueError("starts is empty")
    return task


def _plan(task: File, options: Mapping[str, Any]) -> planning_pb2.PlanRequest:
    solver = {name: options.get(name) for name in planning_pb2.PlanOptions.DESCRIPTOR.fields_by_name}
    request = planning_pb2.PlanRequest(task=_task(task, options), options=solver)
    warm = options.get("warm_start")
    if isinstance(warm, results.Result | int):
        request.warm_start.job = warm if isinstance(warm, int) else warm.job
    elif warm is not None:
        each = warm if np.ndim(warm) == 3 else [warm]
        request.warm_start.controls.extend(to_matrix(controls, "warm_start") for controls in each)
    return request


def _learn(
    connection: Connection, task: File, recordings: Inputs, read: Options, options: Mapping[str, Any], **how: Any
) -> learning_pb2.LearnRequest:
    return learning_pb2.LearnRequest(
        task=_task(task, options), recordings=recording_set(connection, recordings, read), options=how
    )


def plan(
    connection: Connection, /, task: File, *, executable: bool = False, **options: Unpack[PlanOptions]
) -> Request[results.PlanResult]:
    """Plans an optimal movement from each start. An `executable` one ends in a verified stop, so a robot may run it."""
    request = _plan(task, options)
    request.executable = executable
    return _request(options, PlanOptions, plan=request)


def simulate(
    connection: Connection,
    /,
    task: File,
    rollouts: int | None = None,
    *,
    seed: int = 0,
    keep: int = 0,
    **options: Unpack[PlanOptions],
) -> Request[results.SimulateResult]:
    """Plans, then runs each feedback law under the plant's noise. `keep` roll-outs of each start come back whole."""
    how = planning_pb2.RolloutOptions(rollouts=rollouts, seed=seed, keep=keep)
    return _request(options, PlanOptions, simulate=planning_pb2.SimulateRequest(plan=_plan(task, options), options=how))


def learn(
    connection: Connection,
    /,
    task: File,
    recordings: Inputs,
    *,
    method: Literal["fit", "mwal"] = "fit",
    iterations: int = 0,
    rate: float = 0,
    read: Options = None,
    **options: Unpack[TaskOptions],
) -> Request[results.LearnResult]:
    """Learns the weights of a task's cost terms from demonstrations. `read` says how to read and prepare them."""
    request = _learn(
        connection, task, recordings, read, options, method=method.upper(), iterations=iterations, rate=rate
    )
    return _request(options, TaskOptions, learn=request)


def transfer(
    connection: Connection,
    /,
    task: File,
    recordings: Inputs,
    *,
    to: File,
    terms: Mapping[str, str] | None = None,
    time_scale: float | None = None,
    to_parameters: Mapping[str, float] | None = None,
    executable: bool = False,
    method: Literal["fit", "mwal"] = "fit",
    iterations: int = 0,
    rate: float = 0,
    read: Options = None,
    **options: Unpack[TaskOptions],
) -> Request[results.TransferResult]:
    """Learns, then plans on the plant `to` from the start of each demonstration."""
    learning = _learn(
        connection, task, recordings, read, options, method=method.upper(), iterations=iterations, rate=rate
    )
    request = learning_pb2.TransferRequest(
        learn=learning,
        to=choice(to),
        terms=terms,
        time_scale=time_scale,
        parameters=to_parameters,
        executable=executable,
    )
    return _request(options, TaskOptions, transfer=request)


def evaluate(
    connection: Connection,
    /,
    task: File,
    recordings: Inputs,
    *,
    plan: int | results.Result | None = None,
    demonstrations: Inputs | None = None,
    weights: Mapping[str, float] | None = None,
    read: Options = None,
    **options: Unpack[TaskOptions],
) -> Request[results.EvaluateResult]:
    """Scores executed runs by the task's cost terms, beside new plans from their starts.

    With `plan`, a plan or transfer job, it uses that job's plans, plant and weights. `demonstrations` are only drawn.
    """
    if plan is not None and options.get("plant") is not None:
        raise ValueError("plan brings its own plant; leave out plant")
    request = evaluation_pb2.EvaluateRequest(
        task=_task(task, {**options, "weights": weights}),
        recordings=recording_set(connection, recordings, read),
        demonstrations=None if demonstrations is None else recording_set(connection, demonstrations, None),
        plan_job=plan.job if isinstance(plan, results.Result) else plan,
    )
    return _request(options, TaskOptions, evaluate=request)


def identify(
    connection: Connection,
    /,
    plant: File,
    recordings: Inputs,
    *,
    fit: str | Sequence[str],
    measured: str | Sequence[str] = (),
    values: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    integrator: Literal["euler", "rk4"] | None = None,
    hold_out: float | None = None,
    save: bool = False,
    read: Options = None,
    **options: Unpack[JobOptions],
) -> Request[results.IdentifyResult]:
    """Fits a plant's parameters to recordings. `save` adds the fitted plant as a new revision."""
    limits = identification_pb2.IdentifyRequest.Bounds
    request = identification_pb2.IdentifyRequest(
        plant=choice(plant),
        recordings=recording_set(connection, recordings, read),
        fit=listed(fit),
        measured=listed(measured),
        values=values,
        bounds={name: limits(min=low, max=high) for name, (low, high) in (bounds or {}).items()},
        integrator=integrator and integrator.upper(),
        hold_out=hold_out,
        save=save,
    )
    return _request(options, JobOptions, identify=request)


def koopman(
    connection: Connection,
    /,
    recordings: Inputs,
    *,
    name: str,
    states: str | Sequence[str] = (),
    controls: str | Sequence[str] = (),
    plant: File | None = None,
    angles: str | Sequence[str] = (),
    basis: str | Sequence[str] = (),
    hold_out: float | None = None,
    horizon: float | None = None,
    read: Options = None,
    **options: Unpack[JobOptions],
) -> Request[results.KoopmanResult]:
    """Learns dynamics without equations, and adds them as the plant `name`. Give the columns, or a `plant`."""
    request = koopman_pb2.KoopmanRequest(
        recordings=recording_set(connection, recordings, read),
        name=name,
        plant=choice(plant),
        states=listed(states),
        controls=listed(controls),
        angles=listed(angles),
        basis=listed(basis),
        hold_out=hold_out,
        horizon=horizon,
    )
    return _request(options, JobOptions, koopman=request)


def import_recording(
    connection: Connection,
    /,
    recordings: Inputs,
    *,
    name: str = "",
    replace: bool = False,
    plant: File | None = None,
    read: Options = None,
    **options: Unpack[JobOptions],
) -> Request[results.ImportResult]:
    """Stores files or arrays as one recording. By default it is named after the first, and numbered if need be."""
    request = recordings_pb2.ImportRecordingRequest(
        recordings=recording_set(connection, recordings, read), plant=choice(plant)
    )
    if name or replace:
        request.store_as.CopyFrom(recordings_pb2.RecordingName(name=name, if_taken="REPLACE" if replace else "FAIL"))
    return _request(options, JobOptions, import_recording=request)


def dry_run(
    connection: Connection,
    /,
    protocol: File,
    *,
    participants: int = 20,
    pilots: str | Sequence[str] = (),
    scenes: Sequence[File] = (),
    seed: int = 0,
    record: str | None = None,
    recorded_participants: int | None = None,
    replace: bool = False,
    **options: Unpack[JobOptions],
) -> Request[results.DryRunResult]:
    """Runs a study's protocol with simulated participants, who get the `pilots` in turn.

    With `record`, the first `recorded_participants`, or all, are stored as the recordings RECORD-SCENE-CONDITION.
    """
    request = protocols_pb2.DryRunRequest(
        protocol=protocol_choice(protocol, scenes),
        participants=participants,
        pilots=listed(pilots),
        seed=seed,
        record=record,
        recorded_participants=recorded_participants,
        replace=replace,
    )
    return _request(options, JobOptions, dry_run=request)


def trials(
    connection: Connection,
    /,
    scene: File,
    *,
    pilot: str,
    episodes: int,
    assist: Literal["none", "mda", "filter"] = "filter",
    plant: File | None = None,
    seed: int = 0,
    delay: float | None = None,
    model_error: float | None = None,
    autonomy: Literal["sac", "ilqg"] | None = None,
    epsilon: float | None = None,
    record: str | None = None,
    **options: Unpack[JobOptions],
) -> Request[results.TrialsResult]:
    """Simulates episodes of a scene, with its own delay and model error unless they are given."""
    how = trials_pb2.TrialsOptions(
        pilot=pilot,
        assist=assist,
        episodes=episodes,
        seed=seed,
        delay=delay,
        model_error=model_error,
        autonomy=autonomy,
        epsilon=epsilon,
    )
    name = None if record is None else recordings_pb2.RecordingName(name=record)
    request = trials_pb2.TrialsRequest(scene=scene_choice(scene, plant), options=how, record=name)
    return _request(options, JobOptions, trials=request)


def clone(
    connection: Connection,
    /,
    recordings: Inputs,
    *,
    scene: File,
    name: str,
    supervised: bool = False,
    plant: File | None = None,
    seed: int = 0,
    plain: bool = False,
    all_episodes: bool = False,
    hidden: Sequence[int] = (),
    obstacles: int | None = None,
    hold_out: float | None = None,
    epochs: int | None = None,
    rounds: int | None = None,
    episodes: int | None = None,
    read: Options = None,
    **options: Unpack[JobOptions],
) -> Request[results.CloneResult]:
    """Trains a policy on the successful episodes and stores it. `supervised` goes on until it is safe alone.

    `views.CloneOptions` describes the rest.
    """
    how = cloning_pb2.CloneOptions(
        supervised=supervised,
        plain=plain,
        seed=seed,
        hidden=hidden,
        obstacles=obstacles,
        hold_out=hold_out,
        epochs=epochs,
        rounds=rounds,
        all_episodes=all_episodes,
        episodes=episodes,
    )
    request = cloning_pb2.CloneRequest(
        scene=scene_choice(scene, plant), recordings=recording_set(connection, recordings, read), name=name, options=how
    )
    return _request(options, JobOptions, clone=request)

"""Requests and calls that the server's tests share."""

import urllib.error
import urllib.request
from contextlib import contextmanager
from types import SimpleNamespace

import grpc
import numpy as np
import pytest
from harness import TASKS, api, wait_for

# x' = gain * u. Over one second in Euler steps, arrive * x_N^2 + effort * sum(dt * u^2) is least with a constant u,
# and is then x_0^2 * arrive * effort / (effort + arrive * gain^2).
CART = """\
name: cart
parameters: {gain: 1}
states: [{name: x, unit: m}]
controls: [{name: u, unit: m/s, min: -100, max: 100}]
dynamics: {x: gain*u}
"""
PARK = """\
plant: cart
duration: 1
steps: 10
integrator: euler
costs:
  - {name: arrive, weight: 3, final: x^2}
  - {name: effort, weight: 1, running: u^2}
starts:
  - {x: 2}
"""


def park_cost(x=2.0, arrive=3.0, effort=1.0, gain=1.0):
    return pytest.approx(x * x * arrive * effort / (effort + arrive * gain * gain), rel=1e-7)


def source(text, name="file.yaml"):
    return api.Source(name=name, content=text.encode())


def example(name):
    return api.Task(file=source((TASKS / f"{name}.yaml").read_text(), f"{name}.yaml"))


def park(text=PARK, plant=CART, **fields):
    """The cart's task, with the plant's file unless that is None."""
    choice = api.PlantChoice(file=source(plant, "cart.yaml")) if plant else None
    return api.Task(file=source(text, "park.yaml"), plant=choice, **fields)


def plan(task=None, options=None, warm_start=None, **fields):
    return api.JobRequest(plan=api.PlanRequest(task=task or park(), options=options, warm_start=warm_start), **fields)


def simulate(task, **options):
    request = api.SimulateRequest(plan=api.PlanRequest(task=task), options=api.RolloutOptions(**options))
    return api.JobRequest(simulate=request)


def endless(starts=1):
    """A job that would keep a worker busy for minutes."""
    task = example("noisy-mass")
    task.file.content = task.file.content.replace(b"steps: 100", b"steps: 5000")
    task.starts.CopyFrom(matrix([[1, 0]] * starts))
    return simulate(task, rollouts=10_000_000)


def matrix(rows):
    rows = np.asarray(rows, dtype=float)
    return api.Matrix(rows=rows.shape[0], columns=rows.shape[1], values=rows.ravel())


def array(message):
    return np.array(message.values).reshape(message.rows, message.columns)


def collect(stream):
    """Reads a stream of events to its end, as jobs.proto describes."""
    seen = SimpleNamespace(events=list(stream), result=api.JobResult())
    pending = b""
    for event in seen.events:
        seen.result.MergeFrom(event.result)
        pending += event.fragment
        if event.last_fragment:
            seen.result.MergeFromString(pending)
            pending = b""
    assert not pending
    seen.job = [event.job for event in seen.events if event.HasField("job")][-1]
    seen.plans = seen.result.plan.plans
    return seen


def run(server, request, view=api.FULL):
    seen = collect(server.jobs.RunJob(api.RunJobRequest(job=request, view=view)))
    assert seen.job.state == api.Job.SUCCEEDED, seen.job
    return seen


def watch(server, job, view=api.FULL):
    return collect(server.jobs.WatchJob(api.WatchJobRequest(id=job.id, view=view)))


def get(server, job):
    return server.jobs.GetJob(api.GetJobRequest(id=job.id))


def cancel(server, job):
    return server.jobs.CancelJob(api.CancelJobRequest(id=job.id))


def wait_until_computing(server, job, attempt=1):
    """Returns the id of the only worker, once it has reported progress on that attempt at the job."""
    wait_for(lambda: (now := get(server, job)).attempts == attempt and now.progress.stage)
    [worker] = server.workers()
    return worker


@contextmanager
def refused(code, reason, **metadata):
    """Expects a call to fail so. Afterwards the yielded object has its `message`."""
    seen = SimpleNamespace()
    with pytest.raises(grpc.RpcError) as raised:
        yield seen
    seen.message = raised.value.details()
    assert raised.value.code().name == code, seen.message
    error = api.Error.FromString(dict(raised.value.trailing_metadata())["grpc-status-details-bin"])
    [detail] = error.details
    assert (error.code, error.message) == (raised.value.code().value[0], seen.message)
    assert (detail.info.reason, detail.info.domain) == (reason, "understudy")
    assert {key: detail.info.metadata.get(key) for key in metadata} == metadata


def http(server, path, token=None, method="GET"):
    """The status and the body."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(f"http://{server.http}{path}", headers=headers, method=method)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def metrics(server):
    status, text = http(server, "/metrics", server.token)
    assert status == 200
    samples = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    return {name: float(value) for name, value in samples}

"""Servers and workers that end, in good order and not."""

import os
import resource
import signal
from pathlib import Path

import pytest
from calls import (
    PARK,
    cancel,
    collect,
    endless,
    matrix,
    metrics,
    park,
    park_cost,
    plan,
    refused,
    run,
    wait_until_computing,
    watch,
)
from harness import api, wait_for

pytestmark = pytest.mark.both_databases


def gone(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


def test_workers_run_at_the_lowest_priority(server):
    run(server, plan())
    assert [os.getpriority(os.PRIO_PROCESS, worker) for worker in server.workers()] == [19]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_workers_end_with_the_server_and_its_jobs_run_again(server, how):
    finished = run(server, plan())
    running, queued = server.jobs.StartJob(endless()), server.jobs.StartJob(plan())
    for attempt in range(1, 5):
        worker = wait_until_computing(server, running, attempt)
        server.stop(how)
        wait_for(lambda: gone(worker))  # noqa: B023
        server.start()
    wait_until_computing(server, running, attempt=5)
    cancel(server, running)
    assert watch(server, queued).plans[0].cost == park_cost()
    assert watch(server, finished.job).result.SerializeToString() == finished.result.SerializeToString()


def test_a_stopping_server_tells_its_watchers(server):
    stream = server.jobs.RunJob(api.RunJobRequest(job=endless()))
    job = next(stream).job
    server.stop()
    with refused("UNAVAILABLE", "SHUTTING_DOWN", job=str(job.id)):
        collect(stream)


def test_a_worker_lost_while_its_result_is_stored_leaves_one_result(server):
    starts = [[1 + i / 1000] for i in range(1500)]
    job = server.jobs.StartJob(plan(park(PARK.replace("steps: 10", "steps: 1000"), starts=matrix(starts))))
    half_stored = "SELECT 1 FROM chunks JOIN parts USING (job, part) WHERE role = 2"
    wait_for(lambda: server.sql(half_stored))
    os.kill(server.workers()[0], signal.SIGKILL)
    assert [each.cost for each in watch(server, job, api.SUMMARY).plans] == [park_cost(x) for [x] in starts]


def test_kills_from_outside_never_count_against_a_job(server):
    job = server.jobs.StartJob(endless())
    for attempt, how in enumerate([signal.SIGKILL, signal.SIGTERM, signal.SIGINT] * 2, start=1):
        os.kill(wait_until_computing(server, job, attempt), how)
    wait_until_computing(server, job, attempt=7)
    assert metrics(server)['understudy_worker_exits_total{cause="killed"}'] == 6


def test_a_job_that_keeps_crashing_its_worker_fails(server):
    job, next_job = server.jobs.StartJob(endless()), server.jobs.StartJob(plan())
    for attempt, how in enumerate([signal.SIGSEGV, signal.SIGKILL, signal.SIGABRT, signal.SIGILL], start=1):
        worker = wait_until_computing(server, job, attempt)
        resource.prlimit(worker, resource.RLIMIT_CORE, (0, 0))
        os.kill(worker, how)
    failed = watch(server, job).job
    assert (failed.state, failed.attempts) == (api.Job.FAILED, 4)
    assert failed.error.details[0].info.reason == "WORKER_CRASHED"
    assert watch(server, next_job).plans[0].cost == park_cost()


def test_an_idle_worker_that_dies_is_replaced_and_blamed_on_no_job(server):
    run(server, plan())
    [worker] = server.workers()
    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: gone(worker))
    assert run(server, plan()).job.attempts == 1


def test_a_job_that_would_never_end_meets_the_time_limit(start_server):
    server = start_server(arguments=["--time-limit", "0.3"])
    failed = watch(server, server.jobs.StartJob(endless())).job
    assert (failed.state, failed.error.details[0].info.reason) == (api.Job.FAILED, "TIME_LIMIT")


def test_a_job_that_needs_too_much_memory_meets_the_limit(start_server):
    server = start_server(arguments=["--memory-limit", "1"])
    failed = watch(server, server.jobs.StartJob(endless())).job
    assert (failed.attempts, failed.error.details[0].info.reason) == (1, "MEMORY_LIMIT")


def test_a_part_whose_lease_lapses_runs_again(start_server):
    server = start_server(arguments=["--lease", "3"])
    blocker, job = server.jobs.StartJob(endless()), server.jobs.StartJob(plan())
    server.sql("UPDATE parts SET lease_end = 1, attempt = 1, holder = 'lost' WHERE job = ?", job.id)
    cancel(server, blocker)
    seen = watch(server, job)
    assert (seen.job.attempts, seen.plans[0].cost) == (2, park_cost())

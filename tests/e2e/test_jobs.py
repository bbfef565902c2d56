"""The queue: retries, order, progress, cancellation, lists and deletion."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from calls import (
    cancel,
    collect,
    endless,
    get,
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


def ids(page):
    return [job.id for job in page.jobs]


def test_retries_make_no_twin_even_at_once_or_after_a_restart(server):
    request = plan(park(weights={"arrive": 2, "effort": 5}), request_id="retried")
    with ThreadPoolExecutor(8) as pool:
        [only] = set(pool.map(lambda _: server.jobs.StartJob(request).id, range(16)))
    server.stop(signal.SIGKILL)
    server.start()
    assert run(server, request).job.id == only
    assert ids(server.jobs.ListJobs(api.ListJobsRequest())) == [only]
    with refused("ALREADY_EXISTS", "REQUEST_ID_REUSED", job=str(only)):
        server.jobs.StartJob(plan(request_id="retried"))


def test_concurrent_clients_each_get_their_own_result(shared_server):
    with ThreadPoolExecutor(8) as pool:
        seen = list(pool.map(lambda x: run(shared_server, plan(park(starts=matrix([[x / 8]])))), range(1, 201)))
    assert [each.plans[0].cost for each in seen] == [park_cost(x / 8) for x in range(1, 201)]
    assert {each.job.attempts for each in seen} == {1}


def test_higher_priority_runs_first_and_then_the_oldest(server):
    blocker = server.jobs.StartJob(endless())
    jobs = [server.jobs.StartJob(plan(priority=priority)) for priority in (0, -5, 5, 0, 5)]
    assert {job.state for job in jobs} == {api.Job.QUEUED}
    cancel(server, blocker)
    started = [watch(server, job).job.start_time.ToMicroseconds() for job in jobs]
    assert sorted(range(5), key=started.__getitem__) == [2, 4, 0, 3, 1]


def test_a_small_job_does_not_wait_for_all_parts_of_a_large_one(start_server):
    idle = start_server(workers=0)
    task = park(starts=matrix([[1]] * 1500))
    task.file.content = task.file.content.replace(b"steps: 10", b"steps: 1000")
    large, small = idle.jobs.StartJob(plan(task)), idle.jobs.StartJob(plan())
    assert large.parts > 1
    idle.stop()
    server = start_server(data=idle.data)
    ended = [watch(server, job, api.NO_RESULT).job.end_time.ToMicroseconds() for job in (small, large)]
    assert ended == sorted(ended)


def test_progress_streams_until_cancellation_ends_the_watch(server):
    stream = server.jobs.RunJob(api.RunJobRequest(job=endless()))
    fractions = []
    for event in stream:
        if event.job.progress.stage == "simulating":
            fractions.append(event.job.progress.fraction)
        if len(fractions) == 3:
            break
    assert 0 < fractions[0] < fractions[1] < fractions[2] < 1
    assert cancel(server, event.job).state == api.Job.CANCELLED
    ended = collect(stream)
    assert ended.job.done and ended.job.error.details[0].info.reason == "JOB_CANCELLED"
    assert ended.result == api.JobResult()


def test_a_job_outlives_its_client(server):
    blocker = server.jobs.StartJob(endless())
    stream = server.jobs.RunJob(api.RunJobRequest(job=plan()))
    job = next(stream).job
    stream.cancel()
    cancel(server, blocker)
    assert watch(server, job).plans[0].cost == park_cost()


def test_cancellation_needs_no_help_from_the_worker(server):
    job = server.jobs.StartJob(endless())
    worker = wait_until_computing(server, job)
    os.kill(worker, signal.SIGSTOP)  # As deaf as one that is compiling.
    assert cancel(server, job).state == api.Job.CANCELLED
    assert run(server, plan()).plans[0].cost == park_cost()
    assert worker not in server.workers()


def test_cancellation_stops_every_part(start_server):
    server = start_server(workers=2)
    job = server.jobs.StartJob(endless(starts=2))
    assert job.parts == 2
    workers = wait_for(lambda: len(pids := server.workers()) == 2 and set(pids))
    wait_for(lambda: metrics(server)["understudy_workers_busy"] == 2)
    cancel(server, job)
    wait_for(lambda: not workers & set(server.workers()))


def test_cancelling_at_any_moment_harms_no_other_job(server):
    for _ in range(20):
        cancel(server, server.jobs.StartJob(endless()))
        raced, kept = server.jobs.StartJob(plan()), server.jobs.StartJob(plan())
        state = cancel(server, raced).state
        seen = watch(server, kept)
        assert (seen.job.attempts, seen.plans[0].cost) == (1, park_cost())
        assert len(watch(server, raced).plans) == {api.Job.SUCCEEDED: 1, api.Job.CANCELLED: 0}[state]


def test_cancelling_a_finished_job_changes_nothing(shared_server):
    job = run(shared_server, plan()).job
    assert cancel(shared_server, job) == job


def test_pages_neither_skip_nor_repeat_while_jobs_come(start_server):
    server = start_server(workers=0)
    jobs = [server.jobs.StartJob(plan()) for _ in range(6)]
    first = server.jobs.ListJobs(api.ListJobsRequest(page_size=3))
    server.jobs.StartJob(plan())
    second = server.jobs.ListJobs(api.ListJobsRequest(page_size=3, page_token=first.next_page_token))
    assert ids(first) + ids(second) == [job.id for job in reversed(jobs)]
    assert not second.next_page_token

    cancel(server, jobs[2])
    assert ids(server.jobs.ListJobs(api.ListJobsRequest(state=api.Job.CANCELLED, page_size=10**9))) == [jobs[2].id]
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="page_size"):
        server.jobs.ListJobs(api.ListJobsRequest(page_size=-1))
    for token in ("?", first.next_page_token):
        with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="page_token"):
            server.jobs.ListJobs(api.ListJobsRequest(state=api.Job.QUEUED, page_token=token))


def test_deletion_erases_a_job_that_is_done(server):
    finished = run(server, plan(request_id="mine")).job
    running = server.jobs.StartJob(endless())
    with refused("FAILED_PRECONDITION", "JOB_NOT_DONE"):
        server.jobs.DeleteJob(api.DeleteJobRequest(id=running.id))
    with refused("FAILED_PRECONDITION", "JOB_HAS_NO_RESULT"):
        server.jobs.StartJob(plan(warm_start=api.WarmStart(job=running.id)))
    cancel(server, running)
    for job in (finished, running):
        server.jobs.DeleteJob(api.DeleteJobRequest(id=job.id))
        for call in (get, watch, cancel):
            with refused("NOT_FOUND", "JOB_NOT_FOUND", job=str(job.id)):
                call(server, job)
    assert [server.sql(f"SELECT * FROM {table}") for table in ("chunks", "parts")] == [[], []]
    assert server.jobs.StartJob(plan(request_id="mine")).id > running.id

"""Several servers and worker-only processes on one PostgreSQL database."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import psycopg
import pytest
from calls import (
    cancel,
    collect,
    endless,
    get,
    http,
    matrix,
    park,
    park_cost,
    plan,
    refused,
    run,
    wait_until_computing,
    watch,
)
from harness import BIN, WorkerOnly, api, postgres, wait_for
from postgres import Postgres
from test_access import invite
from test_failures import gone
from test_streams import Link
from test_study_data import robot_study


@pytest.fixture
def database():
    return postgres().new_database()


@pytest.fixture
def start_worker(tmp_path):
    workers = []

    def start(database, **options):
        workers.append(WorkerOnly(tmp_path, tmp_path / "kernels", database=database, **options))
        return workers[-1].start()

    yield start
    for worker in workers:
        worker.process.send_signal(signal.SIGCONT)
        worker.stop()


def test_the_stores_own_tests_pass_on_postgresql():
    env = {**os.environ, "UNDERSTUDY_TEST_POSTGRES": postgres().url("postgres")}
    done = subprocess.run([BIN / "store_test"], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_servers_that_start_at_once_share_one_store(start_server, database, tmp_path):
    with ThreadPoolExecutor() as pool:
        servers = list(pool.map(lambda name: start_server(database=database, data=tmp_path / name), "abc"))
        jobs = pool.map(lambda server: server.jobs.StartJob(plan(request_id="once")), servers * 3)
        assert len({job.id for job in jobs}) == 1
    assert {plant.revision for plant in servers[0].plants.ListPlants(api.ListPlantsRequest()).plants} == {1}


def test_a_job_is_spread_over_the_workers_of_all_processes(start_server, start_worker, database):
    server = start_server(database=database, workers=0)
    start_worker(database)
    leaving = start_worker(database, workers=2)
    request = plan(park(starts=matrix([[1 + i / 100] for i in range(96)])))
    seen = run(server, request)
    assert seen.job.parts == 3
    assert [each.cost for each in seen.plans] == [park_cost(1 + i / 100) for i in range(96)]
    leaving.stop()
    assert run(server, request).job.parts == 1


def test_a_worker_only_process_can_be_probed_and_scraped(start_server, start_worker, database):
    server = start_server(database=database, workers=0)
    worker = start_worker(database, token="not-the-servers")
    run(server, plan())
    assert [http(worker, path, worker.token)[0] for path in ("/healthz", "/metrics", "/")] == [200, 401, 404]
    wait_for(lambda: 'state="SUCCEEDED"} 1' in http(worker, "/metrics", server.token)[1])


def test_any_server_watches_and_cancels(start_server, start_worker, database):
    # With such a lease, only a notice can stop the worker before the test gives up.
    first, second = (start_server(database=database, workers=0) for _ in range(2))
    worker = start_worker(database, arguments=["--lease", "3600"])
    job = first.jobs.StartJob(endless())
    stream = second.jobs.WatchJob(api.WatchJobRequest(id=job.id))
    assert any(event.job.progress.stage for event in stream)
    [computing] = worker.workers()
    cancel(first, job)
    assert collect(stream).job.state == api.Job.CANCELLED
    wait_for(lambda: gone(computing))
    assert run(second, plan()).plans[0].cost == park_cost()


def test_a_paused_process_loses_its_part_and_stops_when_it_wakes(start_server, start_worker, database):
    short = ["--lease", "1"]
    server = start_server(database=database, workers=0, arguments=short)
    paused = start_worker(database, arguments=short)
    job = server.jobs.StartJob(endless())
    computing = wait_for(lambda: get(server, job).progress.stage and paused.workers())[0]
    paused.process.send_signal(signal.SIGSTOP)
    other = start_worker(database, arguments=["--lease", "3600"])
    holder = "SELECT attempt FROM parts WHERE holder LIKE ?", f"%:{other.process.pid}"
    [(attempt,)] = wait_for(lambda: server.sql(*holder))
    paused.process.send_signal(signal.SIGCONT)
    wait_for(lambda: gone(computing))
    assert run(server, plan()).plans[0].cost == park_cost()
    assert server.sql(*holder) == [(attempt,)]
    cancel(server, job)


def test_work_and_open_streams_outlast_the_database(start_server, request):
    own = Postgres(["fsync=off"])
    request.addfinalizer(own.close)
    server = start_server(database=own.new_database())
    with Link(server, record={"name": "flight"}) as link:
        wait_for(lambda: len(server.workers()) == 1)  # A spare one may have rehearsed the scene.
        running, queued = server.jobs.StartJob(endless()), server.jobs.StartJob(plan())
        worker = wait_until_computing(server, running)
        watching = server.jobs.WatchJob(api.WatchJobRequest(id=queued.id))
        next(watching)
        own.stop()
        wait_for(lambda: "not available" in server.log())
        with refused("UNAVAILABLE", "DATABASE_AWAY"):
            server.jobs.StartJob(plan())
        assert http(server, "/healthz")[0] == 503
        assert all(link.step().certified for _ in range(10))
        waiting = link.end()
        assert (waiting.error.details[0].info.reason, waiting.rows, waiting.dropped) == ("EPISODE_WAITING", 10, 0)
        assert link.step().certified

        own.start()
        wait_for(lambda: "the database is back" in server.log())
        assert list(link.end().recordings) == ["flight-2"]
    assert api.RecordingsStub(server.channel).GetRecording(api.GetRecordingRequest(name="flight")).summary.rows == 10
    assert server.workers() == [worker]
    assert cancel(server, running).attempts == 1
    assert collect(watching).plans[0].cost == park_cost()
    server.stop()
    assert own.password not in server.log()


def test_a_trial_that_ends_while_the_database_is_away_counts_even_if_the_server_is_stopping(start_server, request):
    own = Postgres(["fsync=off"])
    request.addfinalizer(own.close)
    server = start_server(database=own.new_database())
    study, robot = robot_study(server)
    person = study.enrol()
    person.complete()
    with person.driving(robot) as drive:
        drive.tick(0, 0)
        own.stop()
        assert drive.end("success", time=0.02, state=[0.02]).error.details[0].info.reason == "EPISODE_WAITING"
    server.process.send_signal(signal.SIGTERM)
    wait_for(lambda: "waiting for the database" in server.log())
    own.start()
    assert server.process.wait(60) == 0
    server.start()
    [trial] = study.trials()
    assert trial.outcome == "success" and trial.recording


def test_no_message_shows_a_password(start_server, database, tmp_path):
    socket = f"?host={postgres().folder}"
    for url, cause in [
        (f"postgresql://understudy:hunter2@/postgres{socket}", "authentication failed"),
        (f"postgresql:///postgres{socket}&user=understudy&password=hunter2", "authentication failed"),
        (f"postgresql://understudy:hunter2@/lab?host={tmp_path}", "not available"),
        (f"postgresql://understudy:hunter2%@/postgres{socket}", "%25"),
    ]:
        with pytest.raises(RuntimeError, match=cause) as refusal:
            start_server(database=url)
        assert "hunter2" not in str(refusal.value)
    with pytest.raises(RuntimeError, match="give a URL with --database"):
        start_server(data=database, backend="sqlite")


def test_a_newer_database_is_refused_untouched(start_server, database):
    server = start_server(database=database)
    server.stop()
    server.sql("UPDATE schema_version SET version = 1000")
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET default_transaction_read_only = on")
    with pytest.raises(RuntimeError, match="schema version 1000"):
        server.start()


def test_only_postgresql_takes_worker_only_processes(start_server):
    with pytest.raises(RuntimeError, match="needs --database"):
        start_server(backend="sqlite", arguments=["--worker-only"])


def test_a_byte_that_postgresql_cannot_hold_is_bad_input(start_server, database):
    server = start_server(database=database)
    with pytest.raises(grpc.RpcError) as refusal:
        server.jobs.StartJob(plan(request_id="a\0b"))
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert run(server, plan()).plans[0].cost == park_cost()


@pytest.mark.both_databases
def test_one_users_sweep_does_not_hold_up_anothers_plan(server):
    sweep = [server.jobs.StartJob(endless()) for _ in range(3)]
    wait_until_computing(server, sweep[0])
    theirs = api.JobsStub(server.connect(invite(server, api.Token.RESEARCHER).token))
    small = theirs.StartJob(plan(priority=-10))
    assert watch(server, small).plans[0].cost == park_cost()
    assert [get(server, job).state for job in sweep] == [api.Job.RUNNING, api.Job.QUEUED, api.Job.QUEUED]
    wait_for(lambda: len(server.workers()) == 1)

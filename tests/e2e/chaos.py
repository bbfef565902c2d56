"""Load under faults, and the check that nothing acknowledged was lost or done twice. test_chaos.py uses it.

As a program it runs a cluster's faults, and must then be in network and process namespaces of its own.
"""

import itertools
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import grpc
import psycopg
from calls import PARK, matrix, park, park_cost, plan, watch
from harness import Bearer, Server, WorkerOnly, api, wait_for
from postgres import USER, Postgres
from test_recordings import SMALL, upload
from test_streams import Link

STARTS = 70  # Enough for two parts.
LONG = PARK.replace("steps: 10", "steps: 200")


class Load:
    """Sends plans, imports and episodes to any of the servers, and remembers what they acknowledge."""

    def __init__(self, servers, pause):
        self.servers, self.pause = servers, pause
        self.plans = {}  # The start of each job.
        self.first_seen = {}  # The results of some.
        self.imports = set()
        self.episodes = set()
        self.failures = []
        self.stop = threading.Event()
        self.threads = [
            threading.Thread(target=self.repeat, args=[step], daemon=True)
            for step in (self.plan, self.follow, self.store, self.fly)
        ]
        for thread in self.threads:
            thread.start()

    def repeat(self, step):
        """A step that is refused is tried again under the same number, as a client would."""
        number = 0
        for turn in itertools.count():
            if self.stop.wait(self.pause):
                return
            try:
                step(self.servers[turn % len(self.servers)], number)
                number += 1
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    self.failures.append(error)
            except Exception as error:
                self.failures.append(error)

    def plan(self, server, number):
        x = 1 + number / 1000
        job = server.jobs.StartJob(plan(park(LONG, starts=matrix([[x]] * STARTS)), request_id=f"plan{number}"))
        assert job.id not in self.plans
        self.plans[job.id] = x

    def follow(self, server, _):
        if self.plans:
            job = api.Job(id=max(list(self.plans)))
            result = watch(server, job, api.SUMMARY).result
            assert self.first_seen.setdefault(job.id, result) == result

    def store(self, server, _):
        # A second result of such a job would show as a second recording.
        inputs = [{"name": "a.csv", "upload": upload(server, SMALL.encode() + b"1.5,%d\n" % time.time_ns()).id}]
        request = {"recordings": {"inputs": inputs}, "store_as": {"name": f"i{time.time_ns()}", "if_taken": "NUMBER"}}
        self.imports.add(server.jobs.StartJob(api.JobRequest(import_recording=request)).id)

    def fly(self, server, number):
        with Link(server, record={"name": f"e{number}", "if_taken": "NUMBER"}) as link:
            for _ in range(3):
                link.step()
            self.episodes.update(link.end().recordings)

    def counts(self):
        return {"plans": len(self.plans), "imports": len(self.imports), "episodes": len(self.episodes)}

    def check(self):
        """Call it once the faults have ended."""
        wait_for(lambda: all(self.counts().values()))
        self.stop.set()
        for thread in self.threads:
            thread.join()
        assert not self.failures, self.failures
        server = self.servers[0]
        wait_for(lambda: time.sleep(0.1) or not server.sql("SELECT 1 FROM parts"), 600)
        failed = server.sql("SELECT id, error FROM jobs WHERE state <> ? OR parts_done <> parts", api.Job.SUCCEEDED)
        assert not failed, failed
        for number, x in self.plans.items():
            seen = patiently(watch, server, api.Job(id=number), api.SUMMARY)
            assert [each.cost for each in seen.plans] == [park_cost(x)] * STARTS
            assert self.first_seen.get(number, seen.result) == seen.result
        stored = [api.Recording.FromString(message) for (message,) in server.sql("SELECT message FROM recordings")]
        made = Counter(recording.job for recording in stored if recording.job)
        assert self.imports <= set(made) and set(made.values()) == {1}
        assert self.episodes <= {recording.name for recording in stored}
        for name in self.episodes:
            pieces = patiently(export, server, name)
            assert pieces[0].summary.rows == 3 and len(pieces) > 1
        return {**self.counts(), "jobs run again": server.sql("SELECT COUNT(*) FROM jobs WHERE attempts > 1")[0][0]}


def export(server, name):
    return list(api.RecordingsStub(server.channel).ExportRecording(api.GetRecordingRequest(name=name)))


def patiently(call, *arguments):
    """A server may need a moment to find its database again."""

    def attempt():
        try:
            return call(*arguments)
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.UNAVAILABLE, error

    return wait_for(attempt)


def kill_rounds(server, rounds, seed):
    """Kills a server, and with it its workers."""
    moments = random.Random(seed)
    load = Load([server], pause=0.05)
    try:
        wait_for(lambda: all(load.counts().values()))
        for _ in range(rounds):
            time.sleep(moments.uniform(0, 0.4))
            server.stop(signal.SIGKILL)
            server.start()
        return load.check()
    finally:
        load.stop.set()


class Network:
    """Hosts on a bridge that is at the database's host, 10.7.0.1. This process is on the host "servers"."""

    def __init__(self):
        assert ip([], "-brief link").split()[0] == "lo" and len(ip([], "-brief address show up").split()) == 0
        self.numbers = itertools.count(2)
        self.database, self.database_pid = self.new_namespace()
        ip(self.database, "link add bridge type bridge", "address add 10.7.0.1/24 dev bridge", "link set bridge up")
        self.plug("servers", [])

    @staticmethod
    def new_namespace():
        """The command that enters it, and the process that keeps it."""
        holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo && exec sleep infinity"], stdout=subprocess.PIPE
        )
        holder.stdout.readline()
        return ["nsenter", f"--target={holder.pid}", "--net"], holder.pid

    def plug(self, name, enter):
        ip(enter, f"link add wire type veth peer name {name} netns {self.database_pid}")
        ip(enter, f"address add 10.7.0.{next(self.numbers)}/24 dev wire", "link set wire up", "link set lo up")
        ip(self.database, f"link set {name} master bridge up")

    def cut(self, name):
        """Its packets vanish, and neither end is told."""
        ip(self.database, f"link set {name} nomaster")

    def mend(self, name):
        ip(self.database, f"link set {name} master bridge")


def ip(enter, *commands):
    return "".join(subprocess.check_output([*enter, "ip", *command.split()], text=True) for command in commands)


def cluster_rounds(home, rounds, seed):
    """Two servers, and two workers on hosts of their own. A robot's stream must answer throughout."""
    network = Network()
    database = Postgres(["listen_addresses=10.7.0.1", "fsync=off"], prefix=network.database)
    try:
        url = f"postgresql://{USER}:{database.password}@10.7.0.1/postgres"
        options = {"database": url, "arguments": ["--lease", "2"]}
        steady, other = (Server(home, home / "data", workers=0, **options).start() for _ in range(2))
        workers = {name: WorkerOnly(home, home / "data", **options) for name in ("worker1", "worker2")}
        for name, worker in workers.items():
            enter, _ = network.new_namespace()
            network.plug(name, enter)
            worker.command = [*enter, *worker.command]
            worker.start()

        def pass_time(longest):
            end = time.monotonic() + moments.uniform(longest / 4, longest)
            while time.monotonic() < end:
                began = time.monotonic()
                assert robot.step().certified
                answers.append(time.monotonic() - began)
                time.sleep(0.02)

        def revive(process):
            with suppress(RuntimeError):  # It does not start while its database is away.
                return process.start()

        def catch():
            """Pauses a worker in the middle of a part, if that can soon be done, and returns its name."""
            name = moments.choice(list(workers))
            process = workers[name].process
            with psycopg.connect(url, autocommit=True) as observer:
                for attempt in range(200):
                    process.send_signal(signal.SIGCONT)
                    time.sleep(0.003 + attempt % 7 / 1000)
                    process.send_signal(signal.SIGSTOP)
                    if observer.execute("SELECT 1 FROM parts WHERE holder LIKE %s", [f"%:{process.pid}"]).fetchall():
                        break
            return name

        def kill(process):
            process.stop(signal.SIGKILL)
            process.process = None  # So that its leases lapse by themselves.
            pass_time(0.3)
            wait_for(lambda: revive(process))

        def pause(name):
            pass_time(6)
            workers[name].process.send_signal(signal.SIGCONT)

        def reachable():
            with suppress(psycopg.OperationalError), psycopg.connect(url):
                return True

        def cut(name):
            network.cut(name)
            if name in workers:
                workers[name].process.send_signal(signal.SIGCONT)
            pass_time(7)
            network.mend(name)
            wait_for(reachable)

        def restart_database(how):
            database.stop(how)
            pass_time(1)
            database.start()

        faults = {
            "kill a worker": lambda: kill(workers[catch()]),
            "kill a server": lambda: kill(other),
            "pause a worker": lambda: pause(catch()),
            "cut off a worker": lambda: cut(catch()),
            "cut off the servers": lambda: cut("servers"),
            "restart PostgreSQL": lambda: restart_database(moments.choice([signal.SIGINT, signal.SIGKILL])),
        }
        moments, answers = random.Random(seed), []
        order = [name for _ in range(0, rounds, len(faults)) for name in moments.sample(list(faults), len(faults))]
        plain = grpc.insecure_channel(steady.address, options=[("grpc.enable_http_proxy", 0)])
        lasting = grpc.intercept_channel(plain, Bearer(steady.token, seconds=600 + 30 * rounds))
        with Link(SimpleNamespace(channel=lasting)) as robot:
            load = Load([steady, other], pause=0.25)
            wait_for(lambda: all(load.counts().values()))
            for name in order[:rounds]:
                pass_time(0.6)
                faults[name]()
            figures = load.check()
        for process in (steady, other, *workers.values()):
            assert process.process.poll() is None, process.log()
            process.stop()
        assert not any(database.password in log.read_text() for log in home.glob("*.log"))
        return {**figures, "ticks": len(answers), "slowest answer (s)": round(max(answers), 3)}
    finally:
        database.close()


if __name__ == "__main__":
    print(cluster_rounds(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))

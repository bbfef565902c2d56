"""The C++ robot library, through its example, while the server or the link fails, and installed elsewhere."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from bad_link import bad_link
from calls import metrics
from harness import BIN, ROOT, api, wait_for


class Flight:
    """The example, from when the server has answered it for half a second."""

    def __init__(self, server, *arguments):
        command = [BIN / "fly-lander", *arguments]
        self.process = subprocess.Popen(command, env=server.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.await_status("assisted")
        time.sleep(0.5)

    def await_status(self, status):
        assert any(line.decode().endswith(f"s  {status}\n") for line in self.process.stderr), f"never {status}"

    def land(self):
        """It must have come to rest without touching anything."""
        output, self.log = self.process.communicate(timeout=120)
        assert self.process.returncode == 0, (output, self.log)
        flown = json.loads(output)
        assert flown["least_clearance"] > 0
        assert flown["speed"] < 0.5
        return flown


def test_the_example_flies_stops_and_records(shared_server):
    flown = Flight(shared_server, "1", "example").land()
    assert 0 < flown["piloted"] <= 50
    stored = api.RecordingsStub(shared_server.channel).GetRecording(api.GetRecordingRequest(name="example"))
    assert flown["steps"] * 0.9 < stored.summary.rows <= flown["steps"] + 1


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_the_fallback_brings_it_to_rest_without_the_server(server, fault):
    flight = Flight(server, "2")
    server.process.send_signal(fault)
    try:
        assert flight.land()["fallbacks"] > 25
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_it_reconnects_but_holds_until_it_is_armed(server):
    flight = Flight(server, "600")
    try:
        server.stop(signal.SIGKILL)
        flight.await_status("holding, with no link")
        server.command[server.command.index("--listen") + 1] = server.address
        server.start()
        flight.await_status("holding")
        wait_for(lambda: metrics(server)["understudy_ticks_total"] > 10)
    finally:
        flight.process.kill()
    assert b"assisted" not in flight.process.stderr.read()


def test_it_is_assisted_and_stays_safe_over_a_bad_link(server):
    with bad_link(int(server.address.rpartition(":")[2])) as address:
        server.env["UNDERSTUDY_SERVER"] = address
        assert Flight(server, "3").land()["fallbacks"] > 0


FETCHING = """\
cmake_minimum_required(VERSION 3.21)
project(robot C CXX)
include(FetchContent)
FetchContent_Declare(understudy GIT_REPOSITORY {url} GIT_TAG main SOURCE_SUBDIR clients/cpp)
FetchContent_MakeAvailable(understudy)
add_subdirectory({example} example)
set(CPACK_GENERATOR TGZ)
include(CPack)
"""


def test_it_builds_from_a_git_url_and_installs_from_a_package(shared_server, tmp_path):
    """Both with the system's default compiler, as C++17, and with none of the server's files."""

    def do(*command, **options):
        done = subprocess.run(command, capture_output=True, text=True, **{"cwd": tmp_path, **options})
        assert done.returncode == 0, done.stdout + done.stderr

    def build(folder, *options):
        do("cmake", "-S", folder, "-B", f"{folder}/build", "-G", "Ninja", "-DCMAKE_CXX_STANDARD=17", *options)
        do("cmake", "--build", f"{folder}/build", "--parallel", str(len(os.sched_getaffinity(0))))

    repository = tmp_path / "repository"
    for folder in ("proto", "clients/cpp"):
        shutil.copytree(ROOT / folder, repository / folder)
    shutil.copytree(ROOT / "examples" / "cpp", tmp_path / "example")
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
        do("git", "-c", "user.name=tests", "-c", "user.email=tests@example.org", *command, cwd=repository)
    (tmp_path / "fetching").mkdir()
    (tmp_path / "fetching/CMakeLists.txt").write_text(FETCHING.format(url=repository.as_uri(), example="../example"))
    build("fetching")
    do("fetching/build/example/fly-lander", "0", env=shared_server.env)

    do("cpack", "--config", "fetching/build/CPackConfig.cmake", "-B", "package")
    [package] = (tmp_path / "package").glob("*.tar.gz")
    (tmp_path / "prefix").mkdir()
    do("tar", "xf", package, "-C", "prefix", "--strip-components=1")
    for folder in ("repository", "fetching", "package"):
        shutil.rmtree(tmp_path / folder)
    build("example", f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}")
    do("example/build/fly-lander", "0", env=shared_server.env)

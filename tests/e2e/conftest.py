"""Fixtures that give each test real servers, each with its own data folder, home folder and free ports."""

import pytest
from harness import BACKEND, Server


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases"):
        metafunc.parametrize("backend", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def backend(request):
    return getattr(request, "param", BACKEND)


@pytest.fixture
def start_server(tmp_path, backend):
    """Starts servers, with Server's arguments, and stops them after the test. They share a home folder."""
    servers = []

    def start(**options):
        options.setdefault("data", tmp_path / f"data{len(servers)}")
        options.setdefault("backend", backend)
        servers.append(Server(tmp_path, **options))
        return servers[-1].start()

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def server(start_server):
    """A server with one worker, for this test alone."""
    return start_server()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, backend):
    """A server with two workers and warm kernels, for tests that neither stop it nor mind others' jobs and plants."""
    home = tmp_path_factory.mktemp("shared")
    server = Server(home, data=home / "data", workers=2, backend=backend).start()
    yield server
    server.stop()

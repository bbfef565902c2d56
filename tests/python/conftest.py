"""Generates the client's messages afresh, and gives tests real servers and clients of them."""

import os
from pathlib import Path

import pytest
from generate import generate

ROOT = Path(__file__).resolve().parents[2]
generate(ROOT / "proto", ROOT / "clients" / "python" / "src")
os.environ["MPLBACKEND"] = "agg"

from harness import TOKEN, Server  # noqa: E402

import understudy  # noqa: E402


@pytest.fixture
def server(tmp_path):
    """For this test alone."""
    server = Server(tmp_path, data=tmp_path / "data").start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    home = tmp_path_factory.mktemp("shared")
    server = Server(home, data=home / "data").start()
    yield server
    server.stop()


@pytest.fixture
def client(shared_server):
    with understudy.connect(shared_server.address, TOKEN) as client:
        yield client

"""Joining a server that speaks TLS."""

import os
import stat
import subprocess
import sys

import pytest
from harness import ROOT, Server, ask

import understudy


def test_join_connects_this_account_until_it_is_revoked(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("UNDERSTUDY_", "XDG_"))]:
        monkeypatch.delenv(name)
    server = Server(tmp_path, data=tmp_path / "data", token=None, arguments=["--listen", "0.0.0.0:0"]).start()
    try:
        address = server.env["UNDERSTUDY_SERVER"] = server.address.replace("0.0.0.0", "127.0.0.1")
        monkeypatch.setenv("HOME", str(tmp_path))
        assert understudy.connect(address).plants.get("lander").builtin  # The server's own account needs none.

        file = tmp_path / "arm.json"
        file.write_text(ask(server.env, "invite", "arm", "--role", "robot"))
        monkeypatch.setenv("HOME", str(tmp_path / "robot"))
        join = [sys.executable, "-m", "understudy", "join", file, "--address", address]
        subprocess.run(join, cwd=ROOT / "clients/python/src", check=True)
        assert stat.S_IMODE((tmp_path / "robot/.config/understudy/invitation.json").stat().st_mode) == 0o600
        with understudy.connect() as client:
            with client.assist("lander-open", "none", lockstep=True) as stream:
                assert list(stream.step(0, [10, 8, 0, 0, 0, 0], [0.25, 0]).control) == [0.25, 0]
            with pytest.raises(understudy.Refused, match="token of a robot"):
                client.recordings.get("any")
            ask(server.env, "tokens", "revoke", "arm")
            with pytest.raises(understudy.Unauthenticated):
                client.plants.get("lander")

        file.write_text("[]")
        monkeypatch.setenv("UNDERSTUDY_INVITATION", str(file))
        with pytest.raises(understudy.InvalidInput, match="is not an invitation"):
            understudy.connect()
    finally:
        server.stop()

"""The Debian packages, unpacked outside the checkout. Nothing is installed, and no unit is started."""

import json
import shutil
import stat
import subprocess

import pytest
from harness import BIN, ROOT, TASKS, Server, ask


def do(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """A folder with both, and with their contents in server/ and client/."""
    folder = tmp_path_factory.mktemp("packages")
    do("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", folder)
    for name in ("server", "client"):
        do("dpkg-deb", "--raw-extract", *folder.glob(f"understudy-{name}_*.deb"), folder / name)
    return folder


def test_they_run_the_main_job_and_a_robot_builds_against_them(packages, tmp_path, monkeypatch):
    shutil.copy(TASKS / "hit-sea.yaml", tmp_path)
    shutil.copytree(ROOT / "examples/cpp", tmp_path / "robot")
    monkeypatch.chdir(tmp_path)
    server = Server(tmp_path, data=tmp_path / "data", token=None)
    server.command[0] = packages / "server/usr/bin/understudy-server"
    server.start()
    try:
        cli = {"program": packages / "client/usr/bin/understudy"}
        ask(server.env, "plan", "hit-sea.yaml", "--out", "hits.csv", **cli)
        found = ask(server.env, "transfer", "hit-sea.yaml", "hits.csv", "--to", "stiffness-joint", "--json", **cli)
        assert sorted(json.loads(found)["weights"].values()) == pytest.approx([0.15, 0.25, 0.6], abs=0.01)

        do("cmake", "-S", "robot", "-B", "built", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={packages / 'client/usr'}")
        do("cmake", "--build", "built")
        do("built/fly-lander", "0", env=server.env)
    finally:
        server.stop()


def test_the_server_needs_no_compiler_and_its_units_are_sound(packages, tmp_path):
    depends = do("dpkg-deb", "--field", *packages.glob("understudy-server_*.deb"), "Depends")
    assert "libpq5" in depends and "understudy-client" in depends
    assert "-dev" not in depends and "clang" not in depends
    assert (packages / "server/DEBIAN/conffiles").read_text() == "/etc/default/understudy\n"
    for path in [*(packages / "server").rglob("*"), *(packages / "client").rglob("*")]:
        assert path.stat().st_mode & stat.S_IROTH and not path.stat().st_mode & stat.S_IWOTH, path

    for unit in (packages / "server/usr/lib/systemd/system").iterdir():
        (tmp_path / unit.name).write_text(unit.read_text().replace("=/usr/bin/", f"={packages}/server/usr/bin/"))
    units = list(tmp_path.glob("*.service"))
    assert len(units) == 2
    assert "understudy" not in do("systemd-analyze", "verify", "--recursive-errors=no", *units)

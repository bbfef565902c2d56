"""The client as pip installs it, away from the checkout. The build tools are those of the tests' own environment."""

import shutil
import subprocess
import sys

import pytest
from harness import ROOT, TASKS

USE = f"""\
import understudy

plan = understudy.connect().plan({str(TASKS / "noisy-mass.yaml")!r}).plans[0]
print(understudy.__file__, plan.states.shape)
"""


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], text=True, stdout=subprocess.PIPE, check=True, **options).stdout


@pytest.fixture
def repository(tmp_path):
    """What a clone has of the client."""
    copy = tmp_path / "repository"
    shutil.copytree(ROOT / "proto", copy / "proto")
    shutil.copytree(ROOT / "clients/python", copy / "clients/python", ignore=shutil.ignore_patterns("v1"))
    for name in ("LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


def from_folder(repository):
    return repository / "clients/python"


def from_sdist(repository, kind="*.tar.gz"):
    out = repository.parent / "dist"
    python("-m", "build", "--no-isolation", "--outdir", out, from_folder(repository))
    return next(out.glob(kind))


def from_wheel(repository):
    return from_sdist(repository, "*-py3-none-any.whl")


def from_git(repository):
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m."],
    ):
        subprocess.run(["git", *command], cwd=repository, check=True)
    return f"git+{repository.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize("origin", [from_folder, from_sdist, from_wheel, from_git])
def test_works_when_installed(origin, repository, shared_server, tmp_path):
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "-t", site, origin(repository))
    shutil.rmtree(repository)
    shown = python("-c", USE, cwd=tmp_path, env=shared_server.env | {"PYTHONPATH": str(site)})
    assert shown == f"{site}/understudy/__init__.py (101, 2)\n"
    assert all((site / "understudy" / name).exists() for name in ("py.typed", "v1/jobs_pb2.pyi", "v1/views.py"))

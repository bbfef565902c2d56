"""Faults at random moments under load. UNDERSTUDY_ROUNDS and UNDERSTUDY_SEED make a longer or another run."""

import os
import subprocess
import sys

import chaos
import pytest

ROUNDS = int(os.environ.get("UNDERSTUDY_ROUNDS", 6))
SEED = int(os.environ.get("UNDERSTUDY_SEED", 1))


def test_killing_a_server_loses_nothing_acknowledged(start_server):
    print(chaos.kill_rounds(start_server(workers=2), ROUNDS, SEED))


def test_nor_do_faults_in_a_cluster(tmp_path):
    alone = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
    if subprocess.run([*alone, "true"]).returncode != 0:
        pytest.skip("network namespaces need root")
    # The shell stays, as the namespace's first process, to reap what killed servers leave.
    program = ["sh", "-c", '"$@"; exit', "sh", sys.executable, chaos.__file__, tmp_path, str(ROUNDS), str(SEED)]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([*alone, *program], env=env, check=True, timeout=600 + 30 * ROUNDS)

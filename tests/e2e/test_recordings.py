"""Recordings through the command line and the API of a real server. Every file here is synthetic."""

import hashlib
import signal
import struct
import threading

import grpc
import numpy as np
import pytest
from harness import TASKS, api, wait_for
from test_cli import Cli

SMALL = "time,angle (deg)\n0,0\n0.5,90\n1,180\n"


@pytest.fixture
def cli(server, tmp_path):
    return Cli(server, tmp_path)


def count(server, table):
    return server.sql(f"SELECT COUNT(*) FROM {table}")[0][0]


def numbers(cli, name):
    return np.genfromtxt(cli.folder / name, delimiter=",", names=True)


def upload(server, content):
    pieces = (api.UploadFileRequest(content=content[at : at + 500_000]) for at in range(0, len(content), 500_000))
    return api.RecordingsStub(server.channel).UploadFile(pieces)


def mat_file(**vectors):
    """Version 5, as its specification has it, with names of at most four letters."""
    content = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
    for name, values in vectors.items():
        body = struct.pack("<8I", 6, 8, 6, 0, 5, 8, len(values), 1) + struct.pack("<HH4s", 1, len(name), name.encode())
        body += struct.pack(f"<II{len(values)}d", 9, 8 * len(values), *values)
        content += struct.pack("<II", 14, len(body)) + body
    return content


def test_a_plan_comes_back_bit_for_bit(cli):
    cli("plan", TASKS / "hit-sea.yaml", "--out", "plan.csv")
    planned = (cli.folder / "plan.csv").read_text()
    for plant in ([], ["--plant", "edinburgh-sea"]):
        name = cli.json("recordings", "import", "plan.csv", *plant, "--out", "again.csv")["name"]
        assert (cli.folder / "again.csv").read_text() == planned
        assert cli("recordings", "export", name).stdout == planned


def test_import_show_list_and_delete(cli):
    file = cli.write("subject 1.csv", SMALL)
    imported = cli.json("recordings", "import", file, "--plant", "muscle-wrist", "--map", "q=angle", "--out", "a.csv")
    assert imported["name"] == "subject-1"
    assert imported["summary"]["absent"] == ["u1", "u2"]
    assert [column["steps"] for column in imported["summary"]["columns"]] == [["deg to rad"], ["derived from q"]]
    assert numbers(cli, "a.csv")["qd"] == pytest.approx([np.pi] * 3)

    assert cli.json("recordings", "show", "subject-1")["summary"] == imported["summary"]
    assert "deg to rad" in cli("recordings", "show", "subject-1", "--plot", "a.svg").stdout
    assert "qd (rad/s)" in cli.labels("a.svg")
    assert "Stored as subject-1." in cli("jobs", "wait", imported["job"]).stdout

    cli("recordings", "import", file, "--out", "b.csv")
    assert cli.rows("b.csv")[:2] == [["trial", "t", "angle (deg)"], ["0", "0", "0"]]
    assert [each["name"] for each in cli.json("recordings", "list")["recordings"]] == ["subject-1", "subject-1-2"]
    cli("recordings", "delete", "subject-1")
    assert "did you mean 'subject-1-2'" in cli("recordings", "show", "subject-1", status=1).stderr
    assert "deleted" in cli("jobs", "wait", imported["job"], "--out", "c.csv", status=1).stderr


def test_a_name_is_replaced_only_when_asked(cli):
    cli("recordings", "import", cli.write("a.csv", SMALL), "--name", "hits")
    other = cli.write("b.csv", "t,x\n0,1\n1,2\n")
    assert cli.json("recordings", "import", other, "--name", "hits", status=1)["reason"] == "RECORDING_EXISTS"
    assert "not a name" in cli("recordings", "import", other, "--name", "a/b", status=1).stderr
    cli("recordings", "import", other, "--name", "hits", "--replace")
    cli("recordings", "import", "hits", "--name", "hits", "--replace", "--scale", "x=2")
    assert cli("recordings", "export", "hits").stdout == "trial,t,x\n0,0,2\n0,1,4\n"


def test_the_papers_preprocessing(cli):
    """Three hits from each of two starts, at different moments: angle at 500 Hz, raw EMG at 2 kHz with no clock."""
    files = []
    for number, (start, onset) in enumerate((start, onset) for onset in (0.2, 0.25, 0.31) for start in (0, -20)):
        t, fine = np.arange(500) / 500, np.arange(2000) / 2000
        angle = start + (34 - start) * (np.maximum(t - onset, 0) / 0.2) ** 2
        emg = 1e-3 * np.exp(-(((fine - onset - 0.1) / 0.1) ** 2)) * np.sin(2 * np.pi * 137 * fine)
        files += [f"angle{number}.tsv", f"emg{number}.csv"]
        np.savetxt(cli.folder / files[-2], np.c_[1e3 * t, angle], delimiter="\t", header="Time (ms)\tWrist (deg)")
        np.savetxt(cli.folder / files[-1], emg, header="flexor (V)", comments="")
    options = "--plant muscle-wrist --map q=wrist,u1=flexor --rate 2000 --lowpass 40 --emg u1 --emg-envelope 20"
    options += " --align q>34deg --window -0.2:0 --resample 100 --average-by q --out means.csv"
    cli("recordings", "import", *files, *options.split())
    means = numbers(cli, "means.csv")
    assert means["trial"].tolist() == [0] * 21 + [1] * 21
    start, t = np.where(means["trial"] == 0, 0, -20), means["t"]
    assert np.degrees(means["q"]) == pytest.approx(start + (34 - start) * (t / 0.2) ** 2, abs=0.02)
    assert np.degrees(means["qd"]) == pytest.approx((34 - start) * 2 * t / 0.04, abs=6)
    assert means["u1"] == pytest.approx(np.exp(-(((t - 0.1) / 0.1) ** 2)), abs=0.01)


def test_a_refusal_names_the_row_and_stores_nothing(cli):
    failure = cli.json("recordings", "import", cli.write("a.csv", "t,x\n0,1\n2,1\n1,1\n"), "--out", "b.csv", status=1)
    assert "a.csv:4: t: time runs backwards" in failure["error"]
    assert failure["metadata"]["line"] == "4"
    assert not (cli.folder / "b.csv").exists()
    assert cli.json("recordings", "list") == {"recordings": []}
    assert "cannot read missing.csv" in cli("recordings", "import", "missing.csv", status=1).stderr
    assert "already reads" in cli("recordings", "import", "a.csv", "--out", "a.csv", status=1).stderr
    assert "empty" in cli("recordings", "import", cli.write("empty.csv", ""), status=1).stderr
    assert "FROM:TO" in cli("recordings", "import", "a.csv", "--window", "3", status=2).stderr


def test_names_and_words_stay_text(cli):
    file = cli.write("a.csv", "t,=1+1,<script>\x1b[2J,outcome\n0,1,2,@risk\n1,1,3,\n")
    shown = cli("recordings", "import", file, "--out", "b.csv", "--plot", "a.svg").stdout
    assert "\x1b" not in shown
    assert cli.rows("b.csv")[:2] == [["trial", "t", "'=1+1", "<script> [2J", "outcome"], ["0", "0", "1", "2", "'@risk"]]
    assert "<script> [2J" in cli.labels("a.svg")
    cli("recordings", "import", "b.csv", "--out", "c.csv")
    assert cli.rows("c.csv") == cli.rows("b.csv")


def test_damaged_mat_files_leave_the_server_running(cli):
    whole = mat_file(t=[0, 0.5, 1], x=[1, 2, 3])
    (cli.folder / "a.mat").write_bytes(whole)
    cli("recordings", "import", "a.mat")
    for at in range(128, 208, 4):
        (cli.folder / "b.mat").write_bytes(whole[:at] + b"\xff\xff\xff\x7f" + whole[at + 4 :])
        process = cli.start("recordings", "import", "b.mat")
        stderr = process.communicate(timeout=120)[1]
        assert process.returncode == 0 or "b.mat" in stderr or "brought down its worker" in stderr
    assert cli("recordings", "export", "a").stdout == "trial,t,x\n0,0,1\n0,0.5,2\n0,1,3\n"


def test_a_large_recording_streams_both_ways_and_is_erased(server):
    values = np.random.default_rng(0).normal(size=600_000)
    rows = "".join(f"{k // 100_000},{k % 100_000},{value!r}\n" for k, value in enumerate(values.tolist()))
    content = f"trial,t,participant-marker\n{rows}".encode()
    uploaded = upload(server, content)
    assert (uploaded.id, uploaded.size) == (hashlib.sha256(content).hexdigest(), len(content))
    request = api.JobRequest(import_recording={"recordings": {"inputs": [{"name": "big.csv", "upload": uploaded.id}]}})
    assert list(server.jobs.RunJob(api.RunJobRequest(job=request)))[-1].result.recording.name == "big"

    recordings = api.RecordingsStub(server.channel)
    head, *pieces = recordings.ExportRecording(api.GetRecordingRequest(name="big"))
    assert head.summary.trials == sum(len(piece.trial_starts) for piece in pieces) == 6
    assert np.array_equal(np.concatenate([piece.rows.values for piece in pieces])[1::2], values)
    recordings.DeleteRecording(api.DeleteRecordingRequest(name="big"))
    assert count(server, "blob_chunks") == count(server, "blobs") == 0


def test_a_job_keeps_its_inputs_through_deletion_and_a_crash(start_server, tmp_path):
    server = start_server()
    cli = Cli(server, tmp_path)
    cli("recordings", "import", cli.write("angle.csv", SMALL))
    endless = cli.json("simulate", TASKS / "quadrotor-goto.yaml", "--rollouts", "10000000", "--priority", 9, "--detach")
    command = ["recordings", "import", "angle", cli.write("u.csv", "t,u\n0,0\n1,1\n"), "--name", "both"]
    job = cli.json(*command, "--request-id", "once", "--detach")["job"]
    cli("recordings", "delete", "angle")
    server.stop(signal.SIGKILL)
    server.start()
    cli("jobs", "cancel", endless["job"])
    cli("jobs", "wait", job, "--out", "both.csv")
    assert cli.rows("both.csv")[2] == ["0", "0.5", "90", "0.5"]
    wait_for(lambda: count(server, "blobs") == 1)
    assert cli.json(*command, "--request-id", "once")["job"] == job
    assert [each["name"] for each in cli.json("recordings", "list")["recordings"]] == ["both"]


def test_a_long_upload_outlasts_a_crash_and_keeps_sqlites_log_short(start_server):
    server = start_server(backend="sqlite")
    pieces = (api.UploadFileRequest(content=bytes([number % 256]) * (1 << 20)) for number in range(300))
    uploaded = api.RecordingsStub(server.channel).UploadFile(pieces)
    server.stop(signal.SIGKILL)
    assert (server.data / "understudy.db-wal").stat().st_size < 256 << 20
    server.start()
    digest = hashlib.sha256()
    for (data,) in server.sql("SELECT data FROM blob_chunks ORDER BY number"):
        digest.update(data)
    assert server.sql("SELECT digest, size FROM blobs") == [(digest.hexdigest(), 300 << 20)]
    assert uploaded.id == digest.hexdigest()


def test_a_broken_upload_is_erased(server):
    stop = threading.Event()

    def pieces():
        for _ in range(3):
            yield api.UploadFileRequest(content=bytes(1 << 20))
        stop.wait(60)

    call = api.RecordingsStub(server.channel).UploadFile.future(pieces())
    wait_for(lambda: count(server, "blob_chunks") > 0)
    call.cancel()
    stop.set()
    wait_for(lambda: count(server, "blobs") == 0)


def test_the_api_pages_and_refuses(cli, server):
    for name in "cab":
        cli("recordings", "import", cli.write(f"{name}.csv", SMALL))
    recordings = api.RecordingsStub(server.channel)
    first = recordings.ListRecordings(api.ListRecordingsRequest(page_size=2))
    rest = recordings.ListRecordings(api.ListRecordingsRequest(page_token=first.next_page_token))
    assert [each.name for each in [*first.recordings, *rest.recordings]] == ["a", "b", "c"]
    assert not rest.next_page_token

    for request, code in [
        ({}, grpc.StatusCode.INVALID_ARGUMENT),
        ({"recordings": {"inputs": [{"name": "a"}], "options": {"rate": -1}}}, grpc.StatusCode.INVALID_ARGUMENT),
        ({"recordings": {"inputs": [{"name": "a.csv", "upload": "0" * 64}]}}, grpc.StatusCode.NOT_FOUND),
        ({"recordings": {"inputs": [{"name": "d", "pinned_id": first.recordings[0].id}]}}, grpc.StatusCode.NOT_FOUND),
    ]:
        with pytest.raises(grpc.RpcError) as error:
            server.jobs.StartJob(api.JobRequest(import_recording=request))
        assert error.value.code() == code

"""The command line, against a real server."""

import csv
import json
import os
import pty
import re
import signal
import socket
import subprocess
from xml.etree import ElementTree

import pytest
from harness import BIN, PLANTS, ROOT, TASKS, api, wait_for

HIT = TASKS / "hit-wrist.yaml"
NOISY = TASKS / "noisy-mass.yaml"
ENDLESS = ["simulate", TASKS / "quadrotor-goto.yaml", "--rollouts", "10000000"]

# With dx/dt = u from x = 1, x(1)^2 + the integral of u^2 is least for u = -1/2, and is then 1/2.
SLIDER = "name: slider\nstates: [{name: x, unit: m}]\ncontrols: [{name: u}]\noutputs: {power: u*x}\ndynamics: {x: u}\n"
SLIDE = """duration: 1
steps: 4
integrator: rk4
costs: [{name: miss, final: x^2}, {name: effort, running: u^2}]
starts: [{x: 1}, {x: 0}]
"""


class Cli:
    def __init__(self, server, folder):
        self.server = server
        self.folder = folder

    def start(self, *arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        # As at a terminal, even when the tests run in the background, where Ctrl-C is ignored.
        command = ["env", "--default-signal=INT", BIN / "understudy", *(str(argument) for argument in arguments)]
        return subprocess.Popen(command, env={**self.server.env, **(env or {})}, cwd=self.folder, text=True, **options)

    def __call__(self, *arguments, status=0, **options):
        return finish(self.start(*arguments, **options), status)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout, parse_constant=pytest.fail)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def rows(self, name):
        return list(csv.reader((self.folder / name).read_text().splitlines()))

    def labels(self, name):
        return [text.text for text in ElementTree.parse(self.folder / name).iterfind(".//{*}text")]

    def slide(self, task=SLIDE, plant=SLIDER):
        return [self.write("slide.yaml", task), "--plant", self.write("slider.yaml", plant)]


def finish(process, status):
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == status, stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


@pytest.fixture
def cli(shared_server, tmp_path):
    return Cli(shared_server, tmp_path)


@pytest.fixture
def own_cli(server, tmp_path):
    return Cli(server, tmp_path)


def running_job(server):
    return wait_for(lambda: server.jobs.ListJobs(api.ListJobsRequest(state=api.Job.RUNNING)).jobs)[0].id


def test_json_has_the_closed_form_with_zeros_and_false(cli):
    result = cli.json("plan", *cli.slide())
    moved, still = result["plans"]
    assert moved["cost"] == pytest.approx(0.5)
    assert moved["controls"] == [[pytest.approx(-0.5, abs=1e-4)]] * 4
    assert (len(moved["states"]), len(moved["gains"]), moved["outputs"][-1]) == (5, 4, [None])
    assert (still["cost"], still["expected_cost"], still["converged"]) == (0, 0, True)
    assert result["options"]["ignore_noise"] is False
    assert isinstance(result["job"], int)
    assert result["solve_seconds"] > 0


def test_table_and_files_agree_with_the_json(cli):
    printed = cli("plan", *cli.slide(), "--out", "out.csv", "--table", "table.csv", "--plot", "plot.svg")
    assert re.search(r"start +cost +miss +effort .*\n +0 +0\.500000 +0\.2500 +0\.2500 .* converged\n", printed.stdout)
    assert printed.stderr == ""
    job = re.match(r"Job (\d+)", printed.stdout)[1]
    plans = cli.json("jobs", "wait", job)["plans"]
    header, *rows = cli.rows("out.csv")
    assert header == ["trial", "t", "x", "u", "power"]
    assert [row[:2] for row in rows[3:6]] == [["0", "0.75"], ["0", "1"], ["1", "0"]]
    assert [[float(row[2])] for row in rows] == plans[0]["states"] + plans[1]["states"]
    assert rows[4][3:] == ["", ""]
    assert float(cli.rows("table.csv")[1][1]) == plans[0]["cost"]
    assert {"x (m)", "u", "time (s)", "start 1"} <= set(cli.labels("plot.svg"))


def test_overrides_reach_the_planner(cli):
    arguments = cli.slide(SLIDE.replace("x^2", "(x - goal)^2") + "parameters: {goal: 0}")
    result = cli.json("plan", *arguments, "--set", "goal=3", "--weight", "miss=3", "--tolerance", "1e-7")
    assert result["plans"][0]["cost"] == pytest.approx(4 * 3 / (1 + 3))
    assert result["options"]["tolerance"] == 1e-7


def test_a_plan_that_did_not_converge_fails_and_can_be_continued(cli):
    failed = cli("plan", HIT, "--max-iterations", "1", "--json", "--out", "out.csv", status=1)
    result = json.loads(failed.stdout)
    assert (result["succeeded"], result["plans"][0]["converged"]) == (False, False)
    assert re.search(r"Start 0 did not converge: .*iteration", failed.stderr)
    assert len(cli.rows("out.csv")) == 1 + 5 * 101
    resumed = cli.json("plan", HIT, "--warm-start", result["job"])["plans"][0]
    assert resumed["history"][0]["cost"] == pytest.approx(result["plans"][0]["cost"])


def test_a_coarse_step_earns_a_warning(cli):
    # One Euler step of dx/dt = -x ends at 0, where the truth is 1/e.
    task = "duration: 1\nsteps: 1\nintegrator: euler\ncosts: [{name: e, running: u^2}]\nstarts: [{x: 1}]"
    result = cli("plan", *cli.slide(task, SLIDER.replace("{x: u}", "{x: u - x}")))
    assert re.search(r"warning: The time step is too coarse .* x off by 0\.368 m, 37% of its range", result.stderr)


def test_simulate_matches_the_riccati_solution_and_is_seeded(cli):
    simulate = ["simulate", NOISY, "--rollouts", "20000"]
    result = cli.json(*simulate)
    assert result["mean_cost"] == pytest.approx(0.1717286133, abs=4 * result["standard_error"])
    assert result["standard_error"] < 0.002
    assert cli.json(*simulate)["mean_cost"] == result["mean_cost"]
    assert cli.json(*simulate, "--seed", "1")["mean_cost"] != result["mean_cost"]
    assert cli.json(*simulate, "--ignore-noise")["mean_cost"] > 0.23


def test_simulate_saves_every_rollout(cli):
    cli("simulate", NOISY, "--rollouts", "30", "--out", "out.csv", "--plot", "plot.svg", "--figure", "rollouts,costs")
    assert len(cli.rows("out.csv")) == 1 + 30 * 101
    assert {"p (m)", "arrive"} <= set(cli.labels("plot.svg"))
    job = cli.json("simulate", NOISY)["job"]
    assert "kept no roll-outs" in cli("jobs", "wait", job, "--out", "none.csv", status=1).stderr
    assert "no figure 'cost', only" in cli("jobs", "wait", job, "--plot", "a.svg", "--figure", "cost", status=1).stderr
    assert sorted(path.name for path in cli.folder.iterdir()) == ["out.csv", "plot.svg"]


@pytest.mark.parametrize(("starts", "steps"), [(3000, 100), (1, 100_000)])
def test_large_results_arrive_whole(cli, starts, steps):
    task = SLIDE.replace("steps: 4", f"steps: {steps}").replace("{x: 1}, {x: 0}", "{x: 1, y: 1}," * starts)
    plant = SLIDER.replace("unit: m}", "unit: m}, {name: y}").replace("{x: u}", "{x: u, y: x}")
    plans = cli.json("plan", *cli.slide(task, plant), "--out", "out.csv", "--plot", "plot.svg")["plans"]
    assert [len(plan["controls"]) for plan in plans] == [steps] * starts
    assert len(cli.rows("out.csv")) == 1 + starts * (steps + 1)
    assert (cli.folder / "plot.svg").stat().st_size < 500_000


def test_long_tables_are_cut_unless_all_is_asked_for(cli):
    arguments = cli.slide(SLIDE.replace("{x: 1}, {x: 0}", "{x: 1}," * 20_000))
    assert "19990 more rows" in cli("plan", *arguments).stdout
    assert cli("plan", *arguments, "--all").stdout.count("  converged\n") == 20_000


def test_figures_come_as_data_too(cli):
    job = cli.json("plan", *cli.slide())["job"]
    pieces = api.ReportsStub(cli.server.channel).GetReport(api.GetReportRequest(job=job, figures=True))
    (state,), (control,) = (piece.figure.panels for piece in pieces if piece.HasField("figure"))
    assert (state.y.label, state.y.unit, control.series[0].mark) == ("x", "m", api.Figure.Series.STEPS)
    assert list(state.series[0].y) == pytest.approx([1, 0.875, 0.75, 0.625, 0.5], abs=1e-4)


def test_plants(own_cli):
    cli = own_cli
    assert "edinburgh-sea" in cli("plants", "list").stdout
    assert cli("plants", "show", "cartpole", "--source").stdout == (PLANTS / "cartpole.yaml").read_text()
    assert re.search(r"force +N +-10 +10\n", cli("plants", "show", "cartpole").stdout)
    assert cli.json("plants", "add", cli.write("a.yaml", SLIDER))["revision"] == 1
    assert "revision 2" in cli("plants", "add", cli.write("a.yaml", SLIDER.replace("{x: u}", "{x: 2*u}"))).stdout
    task = cli.write("task.yaml", SLIDE + "plant: slider")
    assert cli.json("plan", task)["plans"][0]["cost"] == pytest.approx(0.2)
    assert cli.json("plan", task, "--plant", "slider@1")["plans"][0]["cost"] == pytest.approx(0.5)
    cli("plan", *cli.slide())
    assert [plant["revision"] for plant in cli.json("plants", "list", "--revisions", "slider")["plants"]] == [2, 1]
    cli("plants", "delete", "slider@2")
    assert cli.json("plants", "show", "slider")["revision"] == 1
    cli("plants", "delete", "slider")
    assert "slider" in cli("plan", task, status=1).stderr


def test_jobs(own_cli):
    cli = own_cli
    detach = ["plan", HIT, "--detach", "--request-id", "once", "--priority", "-3"]
    job = int(cli(*detach).stdout)
    assert cli.json(*detach)["job"] == job
    assert cli("jobs", "wait", job).stdout == cli("plan", HIT, "--request-id", "once", "--priority", "-3").stdout
    assert cli.json("jobs", "show", job)["priority"] == -3
    assert "had already succeeded" in cli("jobs", "cancel", job).stdout

    endless = cli.json(*ENDLESS, "--detach")["job"]
    cli("jobs", "cancel", endless)
    assert "was cancelled" in cli("jobs", "wait", endless, status=1).stderr
    assert re.search(r"state +cancelled", cli("jobs", "show", endless).stdout)
    assert re.search(r"simulate +cancelled .*\n.* plan +succeeded", cli("jobs", "list").stdout)
    assert [job["id"] for job in cli.json("jobs", "list", "--limit", "1")["jobs"]] == [endless]
    cli("jobs", "delete", job)
    assert cli.json("jobs", "list", "--state", "succeeded")["jobs"] == []
    assert cli.json("jobs", "wait", job, status=1)["reason"] == "JOB_NOT_FOUND"


def test_ctrl_c_cancels_only_the_commands_own_job(own_cli):
    cli = own_cli
    owner = cli.start(*ENDLESS)
    job = running_job(cli.server)
    terminal, screen = pty.openpty()
    waiter = cli.start("jobs", "wait", job, stderr=screen)
    assert re.match(rf"\rjob {job} \[[# ]+\] +\d+%", os.read(terminal, 100).decode())
    waiter.send_signal(signal.SIGINT)
    finish(waiter, -signal.SIGINT)
    os.close(terminal)
    os.close(screen)
    assert cli.json("jobs", "show", job)["state"] == "RUNNING"
    owner.send_signal(signal.SIGINT)
    assert finish(owner, -signal.SIGINT).stderr == f"Job {job} is cancelled.\n"
    assert cli.json("jobs", "show", job)["state"] == "CANCELLED"


def test_a_lost_server_leaves_the_job_and_the_old_file(own_cli):
    cli = own_cli
    process = cli.start(*ENDLESS, "--table", cli.write("old.csv", "old"))
    job = running_job(cli.server)
    cli("jobs", "show", job)
    cli.server.stop(signal.SIGKILL)
    assert f"understudy jobs wait {job}" in finish(process, 1).stderr
    assert cli.rows("old.csv") == [["old"]]
    assert not list(cli.folder.glob(".understudy*"))


def test_output_files_are_checked_before_the_work(own_cli):
    cli = own_cli
    for options, cause in [
        (["--out", "missing/a.csv"], "cannot write missing/a.csv: No such file"),
        (["--plot", "."], "it is a folder"),
        (["--out", "a", "--plot", "./a"], "already reads or writes it"),
        (["--out", "slide.yaml"], "already reads or writes it"),
    ]:
        assert cause in cli("plan", *cli.slide(), *options, status=1).stderr
    assert cli.json("jobs", "list")["jobs"] == []
    assert "No space left" in cli("plan", *cli.slide(), "--out", "/dev/full", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "The commands are: plan"),
        (["jobs", "lsit"], 2, "The commands are: list"),
        (["plan"], 2, "TASK is required"),
        (["plan", HIT, "--tolerance", "0,1"], 2, "'0,1' is not a number"),
        (["simulate", HIT, "--seed", "-1"], 2, "'-1' is not a whole number"),
        (["plan", HIT, "--detach", "--out", "a.csv"], 2, "jobs wait"),
        (["plan", HIT, "--plot", "a.png"], 2, "writes SVG"),
        (["plan", HIT, "--set", "target"], 2, "NAME=NUMBER"),
        (["plan", HIT, "--set", "traget=1"], 1, "did you mean 'target'?"),
        (["plan", HIT, "--tolerance", "-1"], 1, "tolerance"),
        (["plan", "missing.yaml"], 1, "cannot read missing.yaml: No such file"),
        (["plan", HIT, "--plant", "missing.yaml"], 1, "cannot read missing.yaml"),
        (["plan", HIT, "--plant", "muscle-rist"], 1, "did you mean 'muscle-wrist'?"),
        (["plan", "/dev/zero"], 1, "larger than the limit"),
    ],
)
def test_mistakes_are_explained_in_words_and_in_json(cli, arguments, status, message):
    assert message in cli(*arguments, status=status).stderr
    assert message in cli.json(*arguments, status=status)["error"]


def test_an_error_in_a_file_has_its_place(cli):
    result = cli.json("plan", *cli.slide(SLIDE.replace("u^2", "uu^2")), status=1)
    assert result["error"] == "slide.yaml:4: costs[1].running: unknown name 'uu' at column 1; did you mean 'u'?"
    assert result["metadata"] == {"file": "slide.yaml", "line": "4", "key": "costs[1].running"}


def test_users_text_stays_text(cli):
    task = cli.write("\x1b[2J\udcff.yaml", SLIDE.replace("miss", "'=<b>\"&'"))
    plant = cli.write("plant.yaml", SLIDER.replace("unit: m", r'unit: "</text>\u009b"'))
    plan = ["plan", task, "--plant", plant]
    assert "plan ?[2J?.yaml" in cli(*plan, "--table", "table.csv", "--plot", "plot.svg", "--figure", "all").stdout
    assert cli.rows("table.csv")[0][2] == "'=<b>\"&"
    assert {'=<b>"&', "x (</text>\u009b)"} <= set(cli.labels("plot.svg"))
    printed = cli(*plan, "--json").stdout
    assert printed.isascii()
    assert json.loads(printed)["states"][0]["unit"] == "</text>\u009b"


def test_with_no_server_it_says_how_to_start_one(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        env = {"UNDERSTUDY_SERVER": f"127.0.0.1:{unused.getsockname()[1]}"}
        assert "Start one with 'understudy-server'" in cli("plan", HIT, env=env, status=1).stderr


def test_it_finds_the_accounts_token_and_explains_a_wrong_one(start_server, tmp_path):
    cli = Cli(start_server(token=None), tmp_path)
    assert cli.json("jobs", "list")["jobs"] == []
    assert "set UNDERSTUDY_TOKEN" in cli("jobs", "list", env={"UNDERSTUDY_TOKEN": "wrong"}, status=1).stderr
    assert "printable" in cli("jobs", "list", env={"UNDERSTUDY_TOKEN": "a\nb"}, status=1).stderr


def test_the_files_in_the_manual_plan(cli):
    plant, user, task, scene = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "files.md").read_text(), re.DOTALL)
    for plan in cli.json("plan", *cli.slide(task, plant))["plans"]:
        assert plan["states"][-1][0] == pytest.approx(3.1416, abs=0.05)
    cli("scenes", "check", cli.write("scene.yaml", scene), "--plant", cli.write("manual.yaml", plant))
    states = cli.json("plants", "add", cli.write("user.yaml", user))["states"]
    assert [state["name"] for state in states] == ["b_q", "a_q", "a_qd", "b_qd"]

"""Plants, jobs, reports and recordings through the Python client. Every recording here is synthetic."""

import json
import pickle
import signal
from datetime import UTC, datetime

import numpy as np
import pandas
import pytest
from calls import CART, PARK, park_cost
from harness import ROOT, TASKS, TOKEN, Server

import understudy
from understudy import Text

cart, park = Text(CART, "cart.yaml"), Text(PARK, "park.yaml")
SLOW = {"task": TASKS / "noisy-mass.yaml", "rollouts": 1_000_000, "starts": {"p": np.ones(100)}}


def test_a_plan_comes_as_arrays(client):
    result = client.plan(park, plant=cart)
    [plan] = result.plans
    assert (plan.cost, plan.converged, plan.stop) == (park_cost(), True, "converged")
    assert plan.controls == pytest.approx(np.full((10, 1), -1.5))
    assert plan.states[:, 0] == pytest.approx(2 - 1.5 * plan.times)
    assert plan.gains[:, 0, 0] == pytest.approx(-3 / (1 + 3 * (1 - plan.times[:-1])))  # The Riccati solution.
    assert (result.controls[0].name, result.controls[0].max, result.states[0].max) == ("u", 100, None)
    assert result.succeeded and result.whole.timing.solve_seconds > 0


def test_gains_are_steps_by_controls_by_states(client):
    result = client.plan(str(TASKS / "hit-sea.yaml"))
    assert result.plans[0].gains.shape == (100, len(result.controls), len(result.states))
    best = json.loads((ROOT / "examples" / "best-costs.json").read_text())["hit-sea"]
    assert [plan.cost for plan in result.plans] == pytest.approx(best, rel=1e-3)


def test_programs_replace_starts_weights_and_parameters(client):
    result = client.plan(park, plant=cart, starts={"x": [1, -3]}, weights={"arrive": 5}, parameters={"gain": 2})
    assert [plan.cost for plan in result.plans] == [park_cost(x, arrive=5, gain=2) for x in (1, -3)]
    first = client.plan(park, plant=cart, starts=np.array([[4]]))
    for warm in (first, first.job, first.plans[0].controls, [first.plans[0].controls]):
        assert client.plan(park, plant=cart, starts=[4], warm_start=warm).plans[0].history[0].cost == park_cost(4)
    with pytest.raises(TypeError, match="tolerence"):
        client.plan(park, tolerence=1)


def test_a_result_of_many_events_and_of_fragments_is_whole(client):
    starts = np.linspace(1, 2, 3)
    long = Text(PARK.replace("steps: 10", "steps: 10000"))
    result = client.simulate(long, 40, keep=40, plant=cart, starts={"x": starts})
    for x, summary in zip(starts, result.summaries, strict=True):
        assert [rollout.states[-1, 0] for rollout in summary.kept] == pytest.approx([x / 4] * 40)
    assert result.mean_cost == pytest.approx(np.mean(0.75 * starts**2))


def test_work_that_did_not_succeed_warns(client):
    with pytest.warns(understudy.ResultWarning, match="converge") as caught:
        result = client.plan(TASKS / "cartpole-swingup.yaml", max_iterations=1)
    assert caught[0].filename == __file__
    assert not result.succeeded and result.plans[0].stop == "iteration_limit"


def test_errors_keep_file_line_and_key(client):
    with pytest.raises(understudy.InvalidInput, match="wrong") as caught:
        client.plan(Text(PARK.replace("x^2", "y^2"), "wrong.yaml"), plant=cart)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.reason, error.file, error.line) == ("INVALID_INPUT", "wrong.yaml", 6) and "final" in error.key
    with pytest.raises(understudy.NotFound) as caught:
        client.plan(park, plant="lander@99")
    assert (caught.value.reason, caught.value.metadata["revision"]) == ("PLANT_NOT_FOUND", "99")
    with pytest.raises(FileNotFoundError):
        client.plan(park, plant="absent.yaml")


def test_finds_the_address_and_token_as_the_command_line_does(tmp_path, monkeypatch):
    server = Server(tmp_path, data=tmp_path / "data", token=None).start()
    try:
        monkeypatch.delenv("UNDERSTUDY_TOKEN", raising=False)
        monkeypatch.setenv("UNDERSTUDY_SERVER", server.address)
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
        assert understudy.connect().plants.get("lander").builtin
        for token, reason in [("", "TOKEN_MISSING"), ("wrong", "TOKEN_UNKNOWN")]:
            with pytest.raises(understudy.Unauthenticated) as caught:
                understudy.connect(token=token).plants.get("lander")
            assert caught.value.reason == reason
    finally:
        server.stop()
    with pytest.raises(understudy.Unavailable, match=server.address):
        understudy.connect().plants.get("lander")
    for arguments in [{"address": "localhost"}, {"token": "two\nlines"}]:
        with pytest.raises(understudy.InvalidInput):
            understudy.connect(**arguments)


def test_plants_have_revisions(client):
    text = CART.replace("name: cart", "name: trolley")
    assert [client.plants.add(Text(text + f"description: take {n}")).revision for n in (1, 2)] == [1, 2]
    assert [plant.revision for plant in client.plants.list("trolley")] == [2, 1]
    first = client.plants.get("trolley", 1)
    assert first.description == "take 1" and abs(datetime.now(UTC) - first.create_time).total_seconds() < 600
    client.plants.delete("trolley")
    assert "trolley" not in [plant.name for plant in client.plants.list()]


def test_jobs_can_be_left_listed_cancelled_and_deleted(client):
    job = client.start.plan(park, plant=cart, request_id="once")
    assert client.start.plan(park, plant=cart, request_id="once").id == job.id
    assert job.wait().plans[0].cost == park_cost()
    assert job.wait(arrays=False).plans[0].states.size == 0
    assert job.refreshed().state == "succeeded" and job.id in [each.id for each in client.jobs.list("succeeded")]
    client.jobs.delete(job.id)
    with pytest.raises(understudy.NotFound):
        job.wait()

    slow = client.start.simulate(**SLOW)
    assert slow.cancel().state == "cancelled"
    with pytest.raises(understudy.Cancelled) as caught:
        slow.wait()
    assert caught.value.job == slow.id


def test_an_interrupt_cancels_the_job(shared_server):
    client = understudy.connect(shared_server.address, TOKEN, progress=lambda job: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        client.simulate(**SLOW)
    assert next(client.jobs.list()).state == "cancelled"


def test_losing_the_server_names_the_job(server):
    client = understudy.connect(server.address, TOKEN, progress=lambda job: server.stop(signal.SIGKILL))
    with pytest.raises(understudy.Unavailable) as caught:
        client.simulate(**SLOW)
    assert caught.value.job == 1


def test_shows_a_progress_bar_when_asked(shared_server, client, capsys):
    client.plan(park, plant=cart)
    assert capsys.readouterr().err == ""
    understudy.connect(shared_server.address, TOKEN, progress=True).plan(park, plant=cart)
    assert "%|" in capsys.readouterr().err


def test_reports_become_tables_plots_and_files(client, tmp_path):
    result = client.plan(Text(PARK.replace("{x: 2}", "{x: 2}\n  - {x: 1}")), plant=Text(CART.replace("m/s", "$\\x$")))
    assert result.table()["cost"].tolist() == [park_cost(2), park_cost(1)]
    drawn = result.plot()
    drawn.savefig(tmp_path / "plot.png")  # It would fail on the unit, if that were read as mathematics.
    assert any(np.allclose(line.get_ydata()[-1], 0.5) for line in drawn.axes[0].lines)
    for figure in result.report.figures().values():
        assert len(figure.plot().axes) == len(figure.panels)
    result.report.save_csv(tmp_path / "plans.csv")
    assert pandas.read_csv(tmp_path / "plans.csv")["x"][:11].tolist() == pytest.approx(result.plans[0].states[:, 0])
    result.report.save_svg(tmp_path / "plans.svg", "costs")
    assert "<svg" in (tmp_path / "plans.svg").read_text()


def test_arrays_are_stored_and_read_back_exactly(client):
    rows = 200_000  # Several pieces each way.
    columns = {"trial": np.arange(rows) // 70_000, "t": np.arange(rows) / 100}
    columns |= {name: np.random.default_rng(1).normal(size=rows) for name in ("a", "b")}
    stored = client.import_recording(columns, name="exact")
    assert (stored.name, stored.summary.trials) == ("exact", 3)
    data = client.recordings.read("exact")
    assert all(np.array_equal(data[name], columns[name]) for name in ("trial", "a", "b"))
    with pytest.raises(understudy.AlreadyExists):
        client.import_recording(columns, name="exact")
    client.recordings.delete("exact")
    assert "exact" not in [recording.name for recording in client.recordings.list()]


def test_a_data_frame_is_prepared_by_the_server(client):
    frame = pandas.DataFrame({"t": [0, 0.1, 0.2], "angle": [0, 90, 180], "phase": ["go", "go", "stop"]})
    read = understudy.ImportOptions(unit={"angle": "deg:rad"})
    back = client.recordings.read(client.import_recording(frame.set_index("t"), read=read).name).to_pandas()
    assert back["angle"].tolist() == pytest.approx([0, np.pi / 2, np.pi]) and back.attrs["units"]["angle"] == "rad"
    assert back["phase"].tolist() == ["go", "go", "stop"]


@pytest.mark.parametrize("name", ["angle (°)", "θ [deg]", "it's / deg"])
@pytest.mark.parametrize("form", [dict, pandas.DataFrame, lambda columns: pandas.DataFrame(columns).set_index("t")])
def test_headings_of_arrays_name_their_units(client, name, form):
    stored = client.import_recording(form({"t": [0, 1, 2], name: np.float32([0, 90, 180])}))
    (column,) = stored.summary.columns
    assert column.name == name and column.unit in ("deg", "°")
    assert client.recordings.read(stored.name)[name].tolist() == [0, 90, 180]


def test_a_numpy_file_is_read_or_refused_with_the_cause(client, tmp_path):
    file = tmp_path / "run.npy"
    rows = np.array([(0, 5), (1, 6), (2, 7)], [("t", float), ("a (°)", float)])
    np.save(file, rows)
    assert client.recordings.read(client.import_recording(file).name)["a (°)"].tolist() == [5, 6, 7]
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(understudy.InvalidInput, match=r"run\.npy.*cut short"):
        client.import_recording(file)
    infinite = rows.copy()
    infinite[1][1] = np.inf
    for array, cause in [(np.eye(3), "not a structured array"), (rows[:0], "no rows"), (infinite, "2.*infinite")]:
        np.save(file, array)
        with pytest.raises(understudy.InvalidInput, match=rf"run\.npy.*{cause}"):
            client.import_recording(file)


def parked(x):
    t = np.linspace(0, 1, 11)
    return {"t": t, "x": x * (1 - 0.75 * t), "u": np.full(11, -0.75 * x)}


def test_learns_and_transfers(client):
    shown = [parked(2), parked(-1)]
    learnt = client.learn(park, shown, plant=cart)
    assert learnt.weights == pytest.approx({"arrive": 0.75, "effort": 0.25}, abs=1e-4)
    moved = client.transfer(park, shown, plant=cart, to=cart, to_parameters={"gain": 2})
    assert moved.weights == pytest.approx(learnt.weights)
    assert moved.plans[0].cost == pytest.approx(4 * 0.75 * 0.25 / (0.25 + 0.75 * 4), rel=1e-3)
    for figure in moved.report.figures().values():
        assert len(figure.plot().axes) == len(figure.panels)


def test_identifies(client, tmp_path):
    t = np.linspace(0, 2, 201)
    pandas.DataFrame({"t": t, "x": 3 * t, "u": 2.0}).to_csv(tmp_path / "run.csv", index=False)
    fitted = client.identify(cart, tmp_path / "run.csv", fit="gain", bounds={"gain": (0, None)})
    assert fitted.parameters == pytest.approx({"gain": 1.5})

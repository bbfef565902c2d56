"""What `plan` and `simulate` jobs take and give."""

import re
import subprocess
import sys

import numpy as np
import pytest
from calls import (
    CART,
    PARK,
    array,
    example,
    matrix,
    park,
    park_cost,
    plan,
    refused,
    run,
    simulate,
    source,
    watch,
)
from harness import ROOT, api


def test_one_call_acknowledges_the_job_and_gives_its_whole_result(shared_server):
    seen = run(shared_server, plan())
    assert seen.events[0].job.id == seen.job.id > 0
    assert not seen.events[0].HasField("result")
    assert (seen.job.kind, seen.job.title, seen.job.owner) == ("plan", "park.yaml", "admin")
    assert (seen.job.plant, seen.job.plant_revision, seen.job.progress.fraction) == ("cart", 0, 1)

    result = seen.result
    assert re.fullmatch(r"\d+\.\d+\.\d+", result.server_version)
    assert result.vector_width in (2, 4, 8)
    assert result.timing.solve_seconds > 0 and result.timing.check_seconds > 0
    assert result.plan.options.tolerance > 0 and result.plan.options.max_iterations > 0
    assert list(result.plan.states) == [api.Column(name="x", unit="m")]
    assert list(result.plan.controls) == [api.Column(name="u", unit="m/s", min=-100, max=100)]
    assert [(term.name, term.weight) for term in result.plan.terms] == [("arrive", 3), ("effort", 1)]

    [only] = seen.plans
    assert only.converged and only.stop == api.Plan.CONVERGED
    assert only.cost == park_cost() and only.expected_cost == park_cost()
    assert len(only.history) == only.iterations + 1 and only.history[0].cost == 12
    assert list(only.terms) == pytest.approx([0.25, 2.25], rel=1e-3)
    assert array(only.controls) == pytest.approx(np.full((10, 1), -1.5), rel=1e-3)
    assert array(only.states)[:, 0] == pytest.approx(np.linspace(2, 0.5, 11), rel=1e-3)
    assert array(only.gains)[0, 0] == pytest.approx(-0.75, rel=1e-3)
    assert only.open_loop.cost == park_cost()


def test_a_summary_is_the_result_without_arrays(shared_server):
    full = run(shared_server, plan(example("hit-sea")))
    assert all(each.converged and each.gains.values for each in full.plans)
    for each in full.plans:
        for name in ("states", "controls", "outputs", "gains"):
            each.ClearField(name)
    assert watch(shared_server, full.job, api.SUMMARY).result == full.result
    assert watch(shared_server, full.job, api.NO_RESULT).result == api.JobResult()


def test_programs_override_starts_weights_and_parameters(shared_server):
    task = park(starts=matrix([[1], [-4]]), weights={"arrive": 7}, parameters={"gain": 2})
    assert [each.cost for each in run(shared_server, plan(task)).plans] == [park_cost(x, 7, gain=2) for x in (1, -4)]
    assert run(shared_server, plan()).plans[0].cost == park_cost()


def test_start_columns_name_the_states_that_are_given(shared_server):
    task = example("noisy-mass")
    task.MergeFrom(api.Task(starts=matrix([[0.25]]), start_columns=["v"]))
    assert list(array(run(shared_server, plan(task)).plans[0].states)[0]) == [0, 0.25]


def test_warm_starts_come_from_arrays_or_a_job(shared_server):
    from_array = run(shared_server, plan(warm_start=api.WarmStart(controls=[matrix([[-1]] * 10)])))
    assert from_array.plans[0].history[0].cost == pytest.approx(3 * 1**2 + 1)

    task = park(starts=matrix([[x] for x in range(1, 101)]))
    cold = run(shared_server, plan(task))
    warm = run(shared_server, plan(task, warm_start=api.WarmStart(job=cold.job.id)))
    assert warm.job.parts == 2
    assert [each.history[0].cost for each in warm.plans] == [park_cost(x) for x in range(1, 101)]


def test_a_job_whose_plans_did_not_converge_has_its_result(shared_server):
    seen = run(shared_server, plan(example("cartpole-swingup"), api.PlanOptions(max_iterations=1)))
    assert seen.result.plan.options.max_iterations == 1
    assert {(each.converged, each.stop) for each in seen.plans} == {(False, api.Plan.ITERATION_LIMIT)}
    assert all(each.message for each in seen.plans)


def test_a_time_budget_is_for_the_whole_job(shared_server):
    task = example("cartpole-swingup")
    task.starts.CopyFrom(matrix(np.zeros((64, 4))))
    seen = run(shared_server, plan(task, api.PlanOptions(time_budget_seconds=1e-6)))
    assert (seen.job.parts, seen.result.plan.options.time_budget_seconds) == (2, 1e-6)
    assert {each.stop for each in seen.plans} == {api.Plan.TIME_BUDGET}


def test_splitting_changes_no_plan_and_no_rollout(shared_server, server):
    task = example("noisy-mass")
    task.starts.CopyFrom(matrix([[p, 0] for p in np.linspace(-1, 1, 33)]))
    whole, split = (run(each, simulate(task, rollouts=200, seed=5, keep=2)) for each in (server, shared_server))
    assert (whole.job.parts, split.job.parts) == (1, 2)
    assert whole.result.plan.SerializeToString() == split.result.plan.SerializeToString()
    assert whole.result.simulate.SerializeToString() == split.result.simulate.SerializeToString()
    assert [len(each.kept) for each in split.result.simulate.summaries] == [2] * 33


def test_simulation_agrees_with_the_expected_cost(shared_server):
    seen = run(shared_server, simulate(example("noisy-mass"), rollouts=20_000, seed=1))
    [summary] = seen.result.simulate.summaries
    assert abs(summary.mean_cost - seen.plans[0].expected_cost) < 4 * summary.standard_error
    assert abs(summary.mean_cost - seen.plans[0].cost) > 4 * summary.standard_error
    assert seen.result.timing.simulate_seconds > 0


def test_many_plans_over_4_mib_arrive_in_order(shared_server):
    starts = np.linspace(1, 2, 1500)
    seen = run(shared_server, plan(park(PARK.replace("steps: 10", "steps: 1000"), starts=matrix(starts[:, None]))))
    assert seen.result.ByteSize() > 32 << 20 and seen.job.parts > 2
    assert [each.states.values[0] for each in seen.plans] == list(starts)
    assert [each.cost for each in seen.plans] == [park_cost(x) for x in starts]
    assert len(seen.result.plan.states) == 1


def test_one_plan_over_4_mib_arrives(shared_server):
    outputs = "outputs: {" + ", ".join(f"y{i}: {i}*x" for i in range(100)) + "}\n"
    seen = run(shared_server, plan(park(PARK.replace("steps: 10", "steps: 8000"), CART + outputs)))
    [only] = seen.plans
    assert only.ByteSize() > 6 << 20
    np.testing.assert_allclose(array(only.outputs), array(only.states) * np.arange(100))
    summary = watch(shared_server, seen.job, api.SUMMARY)
    assert summary.plans[0].cost == park_cost() and summary.result.ByteSize() < 10_000


def test_a_bad_file_fails_the_call_with_its_place_and_leaves_no_job(server):
    place = {"file": "park.yaml", "line": "6", "key": "costs[0].final"}
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", **place) as error:
        run(server, plan(park(PARK.replace("final: x^2", "final: gian*x^2"))))
    assert "did you mean 'gain'" in error.message
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", file="cart.yaml", line="5"):
        server.jobs.StartJob(plan(park(plant=CART.replace("gain*u", "gain*"))))
    with refused("NOT_FOUND", "PLANT_NOT_FOUND", file="park.yaml", line="1", plant="cartpol") as error:
        server.jobs.StartJob(plan(park(PARK.replace("cart", "cartpol"), plant=None)))
    assert "did you mean 'cartpole'" in error.message
    assert not server.jobs.ListJobs(api.ListJobsRequest()).jobs


@pytest.mark.parametrize("content", [b"", b"\xff\x00\xfe" * 9, b"plant: " + "\u00e9".encode() * 50_000])
def test_any_bytes_get_an_error_that_arrives(shared_server, content):
    task = api.Task(file=api.Source(name="\u00e9" * 20_000, content=content), plant=api.PlantChoice(file=source(CART)))
    with refused("INVALID_ARGUMENT", "INVALID_INPUT"):
        shared_server.jobs.StartJob(plan(task))


@pytest.mark.parametrize(
    ("key", "job"),
    [
        ("kind", api.JobRequest()),
        ("task", api.JobRequest(plan=api.PlanRequest())),
        ("priority", plan(priority=101)),
        ("request_id", plan(request_id="x" * 129)),
        ("tolerance", plan(options=api.PlanOptions(tolerance=0))),
        ("time_budget_seconds", plan(options=api.PlanOptions(time_budget_seconds=float("nan")))),
        ("weights", plan(park(weights={"arive": 1}))),
        ("parameters", plan(park(parameters={"gain": float("inf")}))),
        ("starts", plan(park(starts=matrix([[1, 2]])))),
        ("starts", plan(park(starts=api.Matrix(rows=2**31 - 1, columns=1, values=[1])))),
        ("starts", plan(park(starts=api.Matrix(rows=2**31 - 1)))),
        ("starts[0]", plan(park(starts=matrix([[float("nan")]])))),
        ("starts[0]", plan(park(starts=matrix([[1]]), start_columns=["y"]))),
        ("start_columns", plan(park(start_columns=["x"]))),
        ("warm start", plan(warm_start=api.WarmStart(controls=[matrix([[0]])]))),
        ("warm_start", plan(warm_start=api.WarmStart(controls=[matrix([[0]] * 10)], job=1))),
        ("rollouts", simulate(park(), rollouts=1)),
        ("keep", simulate(park(), rollouts=10_000_000, keep=10_000_000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_fields_are_named(shared_server, key, job):
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key=key):
        shared_server.jobs.StartJob(job)


def test_the_example_in_the_docs_runs(shared_server):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)
    env = {**shared_server.env, "PYTHONPATH": "proto"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=env)
    task = example("hit-sea")
    task.weights["speed"] = 0.3
    assert float(printed) == run(shared_server, plan(task)).plans[0].cost

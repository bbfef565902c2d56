#!/usr/bin/env python3
"""Reruns the three experiments of Howard, Mitrovic and Vijayakumar (2010) through the CLI and a real server.

Every demonstration is synthetic. docs/transfer.md describes the conditions.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import synthetic_wrist
from lab import Array, Lab, Result, print_table
from service import ROOT, serving

EXAMPLES = ROOT / "examples" / "tasks"
CASES = ROOT / "tests" / "planning" / "cases"
PLANTS = ROOT / "tests" / "model" / "reference"
ANGLE_NOISE = float(np.radians(0.5))
COMMAND_NOISE = 0.05  # Of the command's range.
STATE_NOISE = 0.01  # On the other plants, of the range that the state covers.
APPROACHES = ["expert", "transferred", "feature_imitation", "direct_imitation"]
METHODS = ["fit", "mwal"]


@dataclass
class Experiment:
    task: Path
    expert: str
    learner: str
    sets: int
    demonstrations: int
    starts: dict[str, tuple[float, float]]  # The angles, each uniform in its range.
    disturbance: str  # The plant's `noise`.
    paper_error: str
    paper_costs: list[str]

    def draw(self, lab: Lab, random: np.random.Generator, count: int) -> str:
        starts = [{name: random.uniform(*span) for name, span in self.starts.items()} for _ in range(count)]
        return lab.write("task.yaml", self.task.read_text().split("starts:")[0] + f"starts: {json.dumps(starts)}\n")


EXPERIMENTS = {
    "joint": Experiment(
        task=EXAMPLES / "hit-sea.yaml",
        expert="edinburgh-sea",
        learner="stiffness-joint",
        sets=50,
        demonstrations=30,
        starts={"q": (-0.5236, 0.1745)},
        disturbance="[{qd: 1}]",
        paper_error="0.0941 ± 0.0247",
        paper_costs=["-1.337 ± 0.058", "-2.508 ± 0.787", "-1.507 ± 0.133", ""],
    ),
    "arm": Experiment(
        task=EXAMPLES / "punch-muscle-arm.yaml",
        expert="muscle-arm",
        learner="stiffness-arm",
        sets=20,
        demonstrations=10,
        starts={"q1": (0.585, 0.985), "q2": (1.022, 1.422)},
        disturbance="[{qd1: 0.3}, {qd2: 0.3}]",
        paper_error="0.1682 ± 0.0151",
        paper_costs=["-0.186 ± 0.035", "-0.296 ± 0.013", "0.122 ± 0.121", ""],
    ),
}


def mean_and_spread(values: list[float] | Array) -> str:
    return f"{np.mean(values):.4g}" + (f" ± {np.std(values, ddof=1):.2g}" if len(values) > 1 else "")


def true_weights(planned: Result) -> dict[str, float]:
    total = sum(term["weight"] for term in planned["terms"])
    return {term["name"]: term["weight"] / total for term in planned["terms"]}


class Errors:
    """How far learnt weights are from the truth, by condition and method. Runs that report failure count too."""

    def __init__(self) -> None:
        self.runs: dict[tuple[str, str], list[tuple[Result, dict[str, float]]]] = defaultdict(list)

    def add(self, condition: str, method: str, result: Result, truth: dict[str, float]) -> None:
        kept: Result = {
            key: result[key] for key in ("succeeded", "weights", "intervals", "learn_seconds") if key in result
        }
        self.runs[condition, method].append((kept, truth))

    def learn(self, lab: Lab, condition: str, truth: dict[str, float], *arguments: str | Path) -> None:
        for method in METHODS:
            self.add(condition, method, lab.run("learn", *arguments, "--method", method), truth)

    def rows(self) -> Iterator[list[str]]:
        for (condition, method), runs in self.runs.items():
            failed = str(sum(not result["succeeded"] for result, _ in runs))
            learnt = [(result, truth) for result, truth in runs if "weights" in result]
            if not learnt:
                yield [condition, method, "refused", "", "", "", "", failed]
                continue
            found = np.array([[result["weights"][name] for name in truth] for result, truth in learnt])
            wanted = np.array([list(truth.values()) for _, truth in learnt])
            errors = np.linalg.norm(found - wanted, axis=1)
            ratios = np.ptp(np.log(np.maximum(found, 1e-300) / wanted), axis=1)
            covered = [
                interval["low"] <= truth[name] <= interval["high"]
                for result, truth in learnt
                for name, interval in result["intervals"].items()
            ]
            figures = [f"{errors.max():.2g}", f"{ratios.max():.2g}", f"{np.mean(covered):.0%}" if covered else ""]
            milliseconds = 1e3 * np.median([result["learn_seconds"] for result, _ in learnt])
            yield [condition, method, mean_and_spread(errors), *figures, f"{milliseconds:.0f}", failed]

    def show(self, title: str) -> None:
        headings = ["demonstrations", "method", "L2 error", "worst", "worst log-ratio", "covered", "ms", "failed"]
        print_table(title, headings, list(self.rows()))


def true_costs(result: Result, truth: dict[str, float]) -> list[float]:
    """In the order of APPROACHES: NaN for one that does not apply, and infinite for one that diverges."""
    weights = np.array(list(truth.values()))
    return [
        float(np.nan_to_num(weights @ np.array(each["terms"], float), nan=np.inf)) if each["applies"] else np.nan
        for each in result["approaches"]
    ]


def show_costs(costs: dict[str, list[list[float]]], paper: list[str]) -> None:
    rows = []
    for condition, sets in costs.items():
        table = np.array(sets)
        cells = ["does not apply" if np.isnan(column).any() else mean_and_spread(column) for column in table.T]
        wins = np.sum(table[:, 1] < np.nanmin(table[:, 2:], axis=1))
        rows.append([condition, *cells, f"{wins} of {len(table)}"])
    if paper:
        rows.append(["the paper, on its own scale", *paper, ""])
    print_table("Mean cost under the true weights", ["learnt from", *APPROACHES, "beats both"], rows)


def measure(lab: Lab, random: np.random.Generator, planned: Result, sensors: dict[str, float], commands: bool) -> str:
    """clean.csv as these sensors, each with its standard deviation, would record it."""
    clean = lab.load("clean.csv")
    if commands:
        sensors = sensors | {each["name"]: COMMAND_NOISE * (each["max"] - each["min"]) for each in planned["controls"]}
    noisy = {name: clean[name] + random.normal(0, spread, len(clean[name])) for name, spread in sensors.items()}
    return lab.save("measured.csv", {"trial": clean["trial"], "t": clean["t"], **noisy})


def simulation_study(lab: Lab, experiment: Experiment, sets: int) -> None:
    random = np.random.default_rng(0)
    errors = Errors()
    costs: dict[str, list[list[float]]] = defaultdict(list)
    angles = dict.fromkeys(experiment.starts, ANGLE_NOISE)
    plant = (PLANTS / f"{experiment.expert}.yaml").read_text()
    shaken = lab.write("shaken.yaml", f"{plant}noise: {experiment.disturbance}\n")
    for seed in range(sets):
        task = experiment.draw(lab, random, experiment.demonstrations)
        planned = lab.must("plan", task, "--out", "clean.csv")
        truth = true_weights(planned)
        for condition, file in [("clean", "clean.csv"), ("measured", measure(lab, random, planned, angles, True))]:
            result = lab.run("transfer", task, file, "--to", experiment.learner)
            errors.add(condition, "fit", result, truth)
            errors.add(condition, "mwal", lab.run("learn", task, file, "--method", "mwal"), truth)
            if "approaches" in result:
                costs[condition].append(true_costs(result, truth))
        errors.learn(lab, "measured, no commands", truth, task, measure(lab, random, planned, angles, False))

        lab.must("simulate", task, f"--plant={shaken}", "--rollouts=2", "--keep=1", f"--seed={seed}", "--out=moved.csv")
        errors.learn(lab, "disturbed, noise known", truth, task, "moved.csv", "--plant", shaken)
        errors.learn(lab, "disturbed, noise unknown", truth, task, "moved.csv")

        truth = dict(zip(truth, random.dirichlet(np.full(len(truth), 2)), strict=True))
        weights = ",".join(f"{name}={weight}" for name, weight in truth.items())
        lab.run("plan", task, "--weight", weights, "--out", "clean.csv")
        errors.learn(lab, "random weights, clean", truth, task, "clean.csv")
        errors.learn(lab, "random weights, measured", truth, task, measure(lab, random, planned, angles, True))

    print(f"\n{experiment.expert} to {experiment.learner}: {sets} data sets of {experiment.demonstrations}")
    errors.show(f"Weights (the paper's MWAL on clean demonstrations: {experiment.paper_error})")
    show_costs(costs, experiment.paper_costs)


def wrist_study(lab: Lab, sets: int) -> None:
    random = np.random.default_rng(0)
    task, subject, mvc = synthetic_wrist.TASK, synthetic_wrist.SUBJECT, synthetic_wrist.MVC_MILLIVOLTS
    columns = ["--plant=muscle-wrist", "--map=q=wrist,u1=flexor,u2=extensor", "--lowpass=50"]
    emg = ["--emg=u1,u2", "--emg-envelope=25", f"--mvc=u1={mvc},u2={mvc}"]
    fit = ["--fit", ",".join(subject), "--bounds", ",".join(f"{name}=0:" for name in subject), "--measured=inertia"]
    learner = ["--to=edinburgh-sea", "--time-scale=2.5"]
    true_muscles = "--set=" + ",".join(f"{name}={value}" for name, value in subject.items())
    truth = true_weights(lab.must("plan", task))
    errors = Errors()
    costs: dict[str, list[list[float]]] = defaultdict(list)
    muscles = []
    for _ in range(sets):
        files = synthetic_wrist.record(lab, random)
        # The hold before a hit and the relaxation after it help to identify the muscles, but serve another goal.
        for name, window in [("synthetic-trials", "-0.35:0.15"), ("synthetic-hits", "-0.2:0")]:
            trials = ["--align=impact", f"--window={window}", "--average-by=q"]
            lab.must("recordings", "import", *files, *columns, *emg, *trials, "--name", name, "--replace")
        muscles.append(lab.must("identify", "muscle-wrist@1", "synthetic-trials", *fit, "--save")["parameters"])
        for method in METHODS:
            result = lab.run("transfer", task, "synthetic-hits", *learner, "--method", method)
            errors.add("identified muscles", method, result, truth)
            costs[method].append(true_costs(result, truth))
        errors.learn(lab, "true muscles", truth, task, "synthetic-hits", "--plant=muscle-wrist@1", true_muscles)

    print(f"\nSYNTHETIC 500 Hz angle and EMG to edinburgh-sea, slowed to 0.5 s: {sets} sets of 5 means of 3 trials")
    rows = [[name, mean_and_spread([each[name] for each in muscles]), f"{value:g}"] for name, value in subject.items()]
    print_table("Identified muscles", ["parameter", "found", "true"], rows)
    errors.show("Weights (the paper had no truth to compare with)")
    show_costs(costs, [])


def other_plants(lab: Lab, sets: int) -> None:
    random = np.random.default_rng(0)
    errors = Errors()
    tasks: dict[Path, list[str | Path]] = {EXAMPLES / "arm-reach.yaml": [], CASES / "tasks" / "maccepa-reach.yaml": []}
    for name in ("crane-deliver", "tanks-level", "vanderpol-calm"):
        tasks[CASES / "tasks" / f"{name}.yaml"] = ["--plant", CASES / "plants" / f"{name.split('-')[0]}.yaml"]
    for task, plant in tasks.items():
        planned = lab.must("plan", task, *plant, "--out", "clean.csv")
        truth, clean = true_weights(planned), lab.load("clean.csv")
        errors.learn(lab, f"{task.stem}, clean", truth, task, "clean.csv", *plant)
        sensors = {state["name"]: STATE_NOISE * float(np.ptp(clean[state["name"]])) for state in planned["states"]}
        for _ in range(sets):
            errors.learn(
                lab, f"{task.stem}, measured", truth, task, measure(lab, random, planned, sensors, True), *plant
            )
    errors.show(f"Other plants, from their tasks' own starts, measured {sets} times")


def speed(lab: Lab) -> None:
    random = np.random.default_rng(0)
    rows = []
    for experiment in EXPERIMENTS.values():
        for count in (experiment.demonstrations, 10 * experiment.demonstrations):
            task = experiment.draw(lab, random, count)
            planned = lab.must("plan", task, "--out", "clean.csv")
            measured = measure(lab, random, planned, dict.fromkeys(experiment.starts, ANGLE_NOISE), True)
            for condition, file in [("clean", "clean.csv"), ("measured", measured)]:
                times = []
                for _ in range(3):
                    mwal = lab.run("learn", task, file, "--method=mwal")
                    fit = lab.run("transfer", task, file, "--to", experiment.learner)
                    planning = fit["solve_seconds"] - fit["learn_seconds"]
                    times.append([mwal["learn_seconds"], fit["learn_seconds"], planning, fit["imitation_seconds"]])
                least = [f"{1e3 * seconds:.1f}" for seconds in np.min(times, axis=0)]
                rows.append([experiment.expert, f"{count} {condition}", str(mwal["solves"]), *least])
    headings = ["expert", "demonstrations", "MWAL's solves", "MWAL", "fit", "transferred plans", "baselines"]
    print_table("Milliseconds on one thread, without compilation: the least of three runs", headings, rows)


def main() -> None:
    parts = [*EXPERIMENTS, "wrist", "others", "speed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sets", type=int, help="how many data sets, in place of the paper's numbers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        lab = Lab(server)
        for name, experiment in EXPERIMENTS.items():
            if name in arguments.only:
                simulation_study(lab, experiment, arguments.sets or experiment.sets)
        if "wrist" in arguments.only:
            wrist_study(lab, arguments.sets or 10)
        if "others" in arguments.only:
            other_plants(lab, arguments.sets or 5)
        if "speed" in arguments.only:
            speed(lab)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Flies simulated pilots on Gymnasium's lander, through the Python client in lock-step and a real server.

Every method gets the same flights. A tick counts as changed if the engines' power differs from what the pilot's stick
asked for by more than 0.001. Run it through `scripts/benchmark gym`, or after that with PYTHONPATH=clients/python/src.
"""

import argparse
import math
import multiprocessing
import os
import secrets
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from gym_pilots import PILOTS, make_pilot
from gym_scenes import DT, SCENES, Scene
from lab import print_table
from service import ROOT, serving

import understudy
from understudy import lunar_lander
from understudy.stream import Method

METHODS = ("filter", "mda", "none")
LEARNT_TICKS = round(60 / DT)


@dataclass
class Flight:
    method: Method
    pilot: str
    scene: str
    seed: int
    plant: str = "lander"
    outcome: str = ""
    ticks: int = 0
    changed: int = 0
    overridden: int = 0  # Ticks on which the pilot lacked authority, even if the power came out the same.
    least_clearance: float = math.inf

    @property
    def crashed(self) -> bool:
        return self.outcome not in ("success", "timeout")


@cache
def stream_for(scene: str, method: Method, plant: str) -> understudy.Stream:
    return understudy.connect().assist(f"lander-{scene}", method, plant=plant, lockstep=True)


def learn_plant(seed: int) -> str:
    """A Koopman model of one minute of the simulated novice's unassisted flights, given only the columns' names."""
    rows: list[list[float]] = []
    trial = 0
    while len(rows) < LEARNT_TICKS:
        scene = Scene("open", has_goal=True)
        observation, info = scene.reset(seed=seed + trial)
        pilot, ticks = make_pilot("novice", scene.route_y, scene.pilot_random), 0
        while "outcome" not in info and len(rows) < LEARNT_TICKS:
            state = lunar_lander.state_of(observation)
            stick = pilot(ticks * DT, state, scene.circles)
            rows.append([trial, ticks * DT, *state, *lunar_lander.power_of(stick)])
            observation, _, _, _, info = scene.step(stick)
            ticks += 1
        trial += 1
    states, controls = ["x", "y", "theta", "vx", "vy", "omega"], ["main", "side"]
    columns = dict(zip(["trial", "t", *states, *controls], np.array(rows).T, strict=True))
    model = understudy.connect().koopman(columns, name="learnt", states=states, controls=controls, angles="theta")
    for row in model.states:
        print(f"  d{row.name}/dt = {row.equation}; off by {row.error:.2g} after 1 s", flush=True)
    return "learnt"


def fly(flight: Flight) -> Flight:
    scene = Scene(flight.scene, has_goal=flight.pilot != "reckless")
    env = lunar_lander.assisted(scene, stream_for(flight.scene, flight.method, flight.plant), scene.obstacles)
    observation, info = env.reset(seed=flight.seed)
    pilot = make_pilot(flight.pilot, scene.route_y, scene.pilot_random)
    while "outcome" not in info:
        stick = pilot(flight.ticks * DT, lunar_lander.state_of(observation), scene.circles)
        observation, _, _, _, info = env.step(stick)
        flight.ticks += 1
        if info["applied_action"] is not stick:
            flight.overridden += 1
            flight.changed += math.dist(*map(lunar_lander.power_of, (stick, info["applied_action"]))) > 1e-3
    flight.outcome, flight.least_clearance = info["outcome"], scene.least_clearance
    return flight


def summary(pilot: str, flights: list[Flight]) -> list[str]:
    shares = [
        sum(flight.outcome == "success" for flight in flights) / len(flights),
        sum(flight.crashed for flight in flights) / len(flights),
        sum(flight.changed for flight in flights) / sum(flight.ticks for flight in flights),
    ]
    nearest = min(flight.least_clearance for flight in flights)
    return [pilot, str(len(flights)), *(f"{share:.2%}" for share in shares), f"{nearest:.2f}"]


def report(method: str, flights: list[Flight], seconds: float) -> None:
    ticks = sum(flight.ticks for flight in flights)
    pilots = dict.fromkeys(flight.pilot for flight in flights)
    print_table(
        f"{method}: {len(flights):,} flights and {ticks:,} ticks in {seconds:.0f} s",
        ["pilot", "flights", "success", "crash", "ticks changed", "least clearance (m)"],
        [summary(pilot, [flight for flight in flights if flight.pilot == pilot]) for pilot in pilots],
    )
    for flight in flights if method == "filter" else []:
        which = f"scene {flight.scene}, pilot {flight.pilot}, seed {flight.seed}"
        if flight.crashed:
            print(f"  crashed ({flight.outcome}) at tick {flight.ticks}: {which}", flush=True)
        elif flight.pilot == "competent" and flight.overridden:
            print(f"  overridden on {flight.overridden} ticks: {which}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flights", type=int, default=300, help="for each scene, pilot and method")
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=SCENES)
    parser.add_argument("--pilots", nargs="+", choices=PILOTS, default=PILOTS)
    parser.add_argument("--methods", nargs="+", choices=(*METHODS, "mda_ilqg"), default=METHODS)
    parser.add_argument("--learnt", action="store_true", help="assist with a model learnt from a minute of flight")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="the first; fresh by default")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.flights)
    print(f"Seeds {seeds[0]} to {seeds[-1]}.", flush=True)

    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        os.environ.update(server.env, OPENBLAS_NUM_THREADS="1")
        plant = learn_plant(seeds[-1] + 1) if options.learnt else "lander"
        with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
            for method in options.methods:
                start = time.perf_counter()
                every = product(options.pilots, options.scenes, seeds)
                flights = [Flight(method, pilot, scene, seed, plant) for pilot, scene, seed in every]
                report(method, list(pool.map(fly, flights)), time.perf_counter() - start)


if __name__ == "__main__":
    main()

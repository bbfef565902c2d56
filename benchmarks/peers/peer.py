"""What the benchmark needs from a solver."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from model import Array

Settings = dict[str, float]


@dataclass(frozen=True)
class Solve:
    controls: Array
    seconds: float
    iterations: int
    converged: bool


@dataclass(frozen=True)
class Peer:
    name: str
    candidates: Sequence[Settings]
    tolerances: Sequence[float]  # loosest first
    prepare: Callable[[Settings, float], Callable[[Array], Solve]]  # (settings, tolerance) -> (start -> solve)


def grid(**choices: Sequence[float]) -> list[Settings]:
    return [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]


def half_decades(loosest_exponent: int, tightest_exponent: int) -> list[float]:
    exponents = range(loosest_exponent - 1, tightest_exponent - 1, -1)
    return [10.0**loosest_exponent, *(float(f"{digit}e{exponent}") for exponent in exponents for digit in (3, 1))]

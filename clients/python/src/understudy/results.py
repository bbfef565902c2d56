"""What each kind of job returns. `understudy.v1.views` describes the fields, and `proto` holds the message itself."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from understudy._view import Array, View, to_array
from understudy.reports import Report
from understudy.v1 import jobs_pb2, views

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas


class Plan(views.Plan, of="understudy.v1.Plan"):
    """With N steps, n states and m controls: `states` is N + 1 by n, `controls` N by m and `gains` N by m by n."""

    @cached_property
    def gains(self) -> Array:  # type: ignore[override]
        flat = to_array(self.proto.gains)
        return flat.reshape(len(flat), self.proto.controls.columns, self.proto.states.columns)

    @cached_property
    def times(self) -> Array:
        """Of the rows of `states`."""
        return np.linspace(0, self.duration, self.proto.states.rows)


class Result(View):
    """What every job's result has, beside the fields of its own kind."""

    _field: ClassVar[str]

    def __init__(self, job: int, whole: jobs_pb2.JobResult, report: Report) -> None:
        super().__init__(getattr(whole, self._field))
        self.job = job
        self.whole = views.JobResult(whole)
        """With `timing`, and any `recording` or plant that the job `saved`."""
        self.report = report

    @property
    def succeeded(self) -> bool:
        """If not, `report.verdict.failures` says why."""
        return not self.report.verdict.failures

    def table(self, name: str | None = None) -> pandas.DataFrame:
        """The report's main table, or the one named. Needs the extra `tables`."""
        return self.report.table(name)

    def plot(self, name: str | None = None) -> matplotlib.figure.Figure:
        """The report's main figure, or the one named. Needs the extra `plots`."""
        return self.report.plot(name)


class _WithPlans(Result):
    @cached_property
    def plans(self) -> Sequence[Plan]:
        """In the order of the starts."""
        return [Plan(plan) for plan in self.whole.proto.plan.plans]


class PlanResult(_WithPlans, views.PlanResult):
    _field = "plan"
    plans: Sequence[Plan]

    @property
    def succeeded(self) -> bool:
        return all(plan.converged for plan in self.proto.plans)  # The verdict's answer, without reading it all again.


class SimulateResult(_WithPlans, views.SimulateResult):
    _field = "simulate"

    @property
    def mean_cost(self) -> float:
        """Over all starts."""
        return self.report.verdict.values["mean_cost"]

    @property
    def standard_error(self) -> float:
        return self.report.verdict.values["standard_error"]


class LearnResult(Result, views.LearnResult):
    _field = "learn"


class TransferResult(_WithPlans, views.TransferResult):
    _field = "transfer"

    @property
    def weights(self) -> dict[str, float]:
        """As learnt. `whole.learn` has the rest of the learning."""
        return self.whole.learn.weights


class EvaluateResult(Result, views.EvaluateResult):
    _field = "evaluate"

    @property
    def mean_cost(self) -> float:
        """Of the runs as they were executed."""
        return self.report.verdict.values["mean_cost"]


class IdentifyResult(Result, views.IdentifyResult):
    _field = "identify"


class KoopmanResult(Result, views.KoopmanResult):
    _field = "koopman"


class ImportResult(Result, views.Recording):
    _field = "recording"

    @property
    def succeeded(self) -> bool:
        return True


class TrialsResult(Result, views.TrialsResult):
    _field = "trials"

    @property
    def success(self) -> float:
        """A share of the episodes, like `crash` and `timeout`."""
        return self.report.verdict.values["success"]

    @property
    def crash(self) -> float:
        return self.report.verdict.values["crash"]

    @property
    def timeout(self) -> float:
        return self.report.verdict.values["timeout"]

    @property
    def changed(self) -> float:
        """The share of ticks on which the control was not the pilot's input."""
        return self.report.verdict.values["changed"]


class DryRunResult(Result, views.StudyResult):
    _field = "study"

    @property
    def success(self) -> dict[str, float]:
        """By condition: the share of successful trials, as a mean over the simulated participants."""
        return {name: self.report.verdict.values[f"success.{name}"] for name in self.conditions}


class CloneResult(Result, views.CloneResult):
    _field = "clone"

    @property
    def policy(self) -> views.Policy:
        """As it was stored, with how it flew `assisted` and `alone`, but without its network."""
        return self.whole.policy


class RegistrationResult(Result, views.Registration):
    _field = "registration"

    @property
    def succeeded(self) -> bool:
        return True


BY_KIND: dict[str, type[Result]] = {
    "plan": PlanResult,
    "simulate": SimulateResult,
    "learn": LearnResult,
    "transfer": TransferResult,
    "evaluate": EvaluateResult,
    "identify": IdentifyResult,
    "koopman": KoopmanResult,
    "import_recording": ImportResult,
    "trials": TrialsResult,
    "dry_run": DryRunResult,
    "clone": CloneResult,
    "register_scene": RegistrationResult,
}

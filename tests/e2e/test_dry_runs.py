"""Dry runs of protocols, and their statistics against SciPy's."""

import numpy as np
import pandas
import pytest
from harness import ROOT
from scipy import stats
from test_cli import Cli

PAPER = ROOT / "examples" / "studies" / "safe-shared-control.yaml"
SHORT = """\
name: short
scenes: [lander-open, lander-gap]
conditions: [{name: alone, assist: none}, {name: helped, assist: filter}]
trials: 3
practice: {trials: 1}
"""


@pytest.fixture
def cli(shared_server, tmp_path):
    return Cli(shared_server, tmp_path)


def exported(cli, job, table):
    cli("studies", "export", job, "--job", "--table", table, "--out", f"{table}.csv")
    return pandas.read_csv(cli.folder / f"{table}.csv")


def means_of(trials, measure, scene):
    """A row for each participant and a column for each condition."""
    trials = trials[~trials.practice]
    values = trials.seconds.where(trials.success == 1) if measure == "time" else trials[measure]
    cells = values.groupby([trials.participant, trials.condition, trials.scene]).mean().unstack()
    return (cells.mean(axis=1, skipna=False) if scene == "all" else cells[scene]).unstack()


def holm(p):
    order = np.argsort(p)
    adjusted = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted[np.argsort(order)]


@pytest.mark.parametrize("participants", [8, 60])
def test_statistics_match_scipy(cli, participants):
    job = cli.json("studies", "dry-run", cli.write("short.yaml", SHORT), "--participants", participants)["job"]
    trials, tests, summary = (exported(cli, job, table) for table in ("trials", "tests", "summary"))
    assert len(trials) == participants * (1 + 2 * 2 * 3)
    assert trials.participant.str.startswith("simulated-").all()

    def close(value):
        return pytest.approx(value, rel=1e-10, abs=1e-12)

    checked = set()
    for row in tests[tests.pairs - tests.zeros > 1].itertuples():
        pairs = means_of(trials, row.measure, row.scene).dropna()
        differences = (pairs[row.second] - pairs[row.first]).to_numpy()
        ranked = np.round(differences, 12)  # As SciPy's manual advises, so that equal shares tie.
        nonzero = ranked[ranked != 0]
        tied = len(set(abs(nonzero))) < len(nonzero)
        normal = stats.wilcoxon(ranked, method="asymptotic")
        assert (row.pairs, row.zeros) == (len(pairs), len(pairs) - len(nonzero))
        assert (row.statistic, row.p_normal) == (normal.statistic, close(normal.pvalue))
        if row.method == "normal":
            assert row.p == close(normal.pvalue) and len(nonzero) > 50
        elif not tied:
            assert row.p == close(stats.wilcoxon(nonzero, method="exact").pvalue)
        elif len(ranked) <= 13:  # SciPy then tries every permutation.
            assert row.p == close(stats.wilcoxon(ranked).pvalue)
        checked.add((row.method, tied))
        sums = [stats.rankdata(abs(nonzero))[side].sum() for side in (nonzero > 0, nonzero < 0)]
        assert row.rank_biserial == close((sums[0] - sums[1]) / sum(sums))
        if len(set(ranked)) > 1:
            interval = stats.ttest_1samp(differences, 0).confidence_interval()
            assert (row.difference, row.low, row.high) == close((differences.mean(), *interval))
            assert row.dz == close(differences.mean() / differences.std(ddof=1))
    assert checked >= ({("exact", True), ("exact", False)} if participants == 8 else {("normal", False)})

    for _, family in tests.groupby([tests.measure, tests.scene == "all"]):
        assert family.p_holm.to_numpy() == close(holm(family.p.to_numpy()))
    for row in summary[summary.sd > 1e-9].itertuples():
        values = means_of(trials, row.measure, row.scene)[row.condition].dropna()
        interval = stats.ttest_1samp(values, 0).confidence_interval()
        assert (row.participants, row.mean, row.low, row.high) == close((len(values), values.mean(), *interval))


def test_the_papers_protocol_runs_and_says_that_it_is_simulated(cli):
    text = cli("studies", "dry-run", PAPER, "--participants", 2, "--plot", "all.svg", "--figure", "all").stdout
    assert "2 simulated participants flew 120 trials." in text
    labels = cli.labels("all.svg")
    assert {"user-only", "shared-control", "lander-gap, shared-control", "success (%)"} <= set(labels)
    assert "2 simulated participants" in " ".join(labels)


def test_it_is_seeded_and_records_its_first_participants(cli):
    arguments = ["studies", "dry-run", cli.write("short.yaml", SHORT), "--participants", 3]
    recorded = cli.json(*arguments, "--record", "dry", "--recorded", 2)
    assert recorded["recordings"] == [f"dry-lander-{s}-{c}" for s in ("open", "gap") for c in ("alone", "helped")]

    def clearances(result):
        return [trial["clearance"] for trial in result["trials"]]

    assert clearances(cli.json(*arguments)) == clearances(recorded) != clearances(cli.json(*arguments, "--seed", 1))

    cli("recordings", "export", "dry-lander-gap-alone", "--out", "ticks.csv")
    episodes = pandas.read_csv(cli.folder / "ticks.csv").groupby("trial").last()
    kept = [trial for trial in recorded["trials"] if trial["recording"] == "dry-lander-gap-alone"]
    assert len(kept) == 2 * 3
    assert [(trial["outcome"], trial["seconds"]) for trial in kept] == list(
        zip(episodes.outcome, episodes.t, strict=True)
    )
    assert "already" in cli(*arguments, "--record", "dry", status=1).stderr


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (("lander-gap", "lander-gop"), [], "short.yaml:2: scenes[1]: there is no scene 'lander-gop'"),
        (("lander-gap", "cartpole-balance"), [], "short.yaml:2: scenes[1]: the scene 'cartpole-balance' has no 'goal'"),
        (("", ""), ["--scene", "lander-moving"], "the protocol has no scene 'lander-moving'"),
        (("", ""), ["--participants", 1001], "participants: must be from 1 to 1000"),
        (("", ""), ["--pilots", "novise"], "'novise' is not a pilot"),
    ],
)
def test_mistakes_are_named(cli, change, options, message):
    assert (
        message in cli("studies", "dry-run", cli.write("short.yaml", SHORT.replace(*change)), *options, status=1).stderr
    )

"""Runs the `[risk]` table of a scenario."""

import collections
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from ..base.errors import InputError, suggest
from ..base.estimates import CONFIDENCE
from ..base.progress import Progress
from ..hindsight.betting import FALSE_ALARM
from ..scenario import Scenario, build, catalogue, describe
from ..scenario.cases import Entry
from ..scenario.keys import entry_name, with_values
from ..scenario.parameters import at
from . import balls, classifiers, online, regression
from .curves import Point, check_plan, decay_exponent, risk_curve
from .study import Study

FORMAT = 1
DEFAULT_REPEATS = 100
KINDS: dict[str, type[Study]] = {
    "finite-class": classifiers.FiniteClass,
    "halfspaces": classifiers.Halfspaces,
    "perceptron": classifiers.Perceptron,
    "l2-ball": balls.L2Ball,
    "l1-ball": balls.L1Ball,
    "least-squares": regression.LeastSquares,
    "best-subset": regression.BestSubset,
    "lasso": regression.Lasso,
    "ridge": regression.Ridge,
    "early-stopping": regression.EarlyStopping,
    "population": online.Population,
    "rare-points": online.RarePoints,
}


@attrs.frozen(kw_only=True)
class Section:
    """The keys of `[risk]`."""

    samples: tuple[int, ...] = (20, 40, 80, 160, 320, 640)
    delta: float | None = None
    studies: Any = ()


@attrs.frozen
class Job:
    """One study at one point of the sweep."""

    name: str
    kind: str
    sweep: dict[str, Any]
    study: Study
    samples: tuple[int, ...]
    options: dict[str, Any]
    """`repeats`, `seed` and `delta`."""


def plan(scenario: Scenario) -> list[Job]:
    """Builds and checks every study, so that a fault is reported before any work is done."""
    if "risk" not in scenario.table:
        raise InputError(
            f"{scenario.origin} has no [risk] table; it is written for `olgame {scenario.command}`."
            " For an example, see `olgame risk risk-l2-ball`."
        )
    return [job for point in scenario.sweep() for job in _jobs_at(scenario, point)]


def measure(jobs: list[Job], progress: Progress) -> dict[str, Any]:
    """The document that `--json` prints. `progress` is told the share of trials that are done."""
    trials, done = (
        sum(job.options["repeats"] * len(job.samples) for job in jobs),
        itertools.count(1),
    )

    def advance() -> None:
        progress("Sampling", next(done) / trials)

    checks = sum(len(job.samples) for job in jobs)
    curves = []
    for job in jobs:
        points = risk_curve(job.study, job.samples, checks=checks, progress=advance, **job.options)
        labels = {"name": job.name, "kind": job.kind, "sweep": job.sweep, **job.options}
        curves.append(
            labels
            | {
                "parameters": describe(job.study),
                "statement": job.study.statement,
                "tail_statement": job.study.tail_statement,
                "lower_statement": job.study.lower_statement,
                "exponent": decay_exponent(points),
                "points": [_summary(point) for point in points],
            }
        )
    return {
        "format": FORMAT,
        "confidence": CONFIDENCE,
        "false_alarm": FALSE_ALARM,
        "studies": curves,
    }


def _summary(point: Point) -> dict[str, Any]:
    return attrs.asdict(point, filter=lambda field, _: field.name != "trials")


def _jobs_at(scenario: Scenario, point: dict[str, Any]) -> Iterator[Job]:
    with at(scenario.origin):
        swept = attrs.evolve(scenario, table=with_values(scenario.table, point))
        if unused := sorted(swept.table.keys() & {"rounds", "game", "adversaries"}):
            raise InputError(
                f"`olgame risk` does not use `{unused[0]}`. Sample sizes go in risk.samples, and a"
                ' `game` and an `adversary` in a [[risk.studies]] table of the kind "population".'
            )
    case, section = swept.case(), swept.section("risk", Section)
    repeats = case.settings.repeats if "repeats" in swept.table else DEFAULT_REPEATS
    samples, seen = tuple(sorted(set(section.samples))), collections.Counter[str]()
    options = {"repeats": repeats, "seed": case.settings.seed, "delta": section.delta}
    with at(scenario.origin):
        if not isinstance(section.studies, list) or not section.studies:
            raise InputError("write each study as [[risk.studies]], with double brackets")
        played = False
        for place, table in enumerate(section.studies):
            with at(f"risk.studies.{place}"):
                for name, study in _studies(table, case.players, scenario.folder):
                    check_plan(study, samples, repeats, case.settings.seed, section.delta)
                    seen[name] += 1
                    played |= isinstance(study, online.Online)
                    name += f" ({seen[name]})" * (seen[name] > 1)
                    yield Job(name, table["kind"], point, study, samples, options)
        if case.players and not played:
            raise InputError('[[players]] need a study of the kind "population" or "rare-points"')


def _studies(table: Any, players: list[Entry], folder: Path) -> Iterator[tuple[str, Study]]:
    """With their names. A table that takes a player gives one for each."""
    kind = table.get("kind") if isinstance(table, dict) else None
    if not isinstance(kind, str):
        raise InputError(f"`kind` is missing. Choose from: {', '.join(KINDS)}.")
    cls = catalogue.load_class(kind, folder) if ":" in kind else KINDS.get(kind)
    if cls is None:
        raise InputError(f"there is no kind {kind!r} among the studies. {suggest(kind, KINDS)}")
    if not (isinstance(cls, type) and issubclass(cls, Study)):
        raise InputError(f"{kind} is not a subclass of olgame.risk.Study")
    keys = {key: table[key] for key in table if key not in ("kind", "name")}
    if not issubclass(cls, online.Online):
        yield entry_name(table), build(cls, keys, folder)
        return
    if not players or "player" in keys:
        raise InputError(f"{kind} takes its learners from [[players]] tables")
    for player in players:
        name = f"{player.name} on {entry_name(table)}"
        yield name, build(cls, keys | {"player": player.strategy}, folder)

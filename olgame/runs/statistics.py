"""Means over repeats, and how fast regret grows with the horizon."""

import functools
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.estimates import half_width, power_law, student_quantile
from ..hindsight.betting import UnsoundBet, Wager
from ..solvers.solution import meet
from .batches import Batch, Verdicts
from .columns import Columns

T = TypeVar("T")

_MOST_PRESSING = (
    "violated",
    "inconclusive",
    "above",
    "not-refuted",
    "holds-where-checked",
    "holds",
    "below",
    "not-applicable",
)


@attrs.frozen
class Estimate:
    """A figure from the repeats, with its 95% interval. One repeat gives no interval."""

    mean: float
    low: float | None = None
    high: float | None = None


@attrs.frozen(kw_only=True, eq=False)
class Summary:
    """The repeats of one pairing at one point of the sweep."""

    player: str
    adversary: str
    sweep: Mapping[str, Any]
    repeats: int
    rounds: float
    loss: Estimate
    comparator_loss: Estimate
    regret: Estimate
    test_error: Estimate | None
    exact: bool
    """Whether every comparator was exact. If not, true regret may be above `regret`."""
    batches: Sequence[Batch] = attrs.field(repr=False)
    figures: Columns = attrs.field(repr=False)
    comparator: Columns = attrs.field(repr=False)

    @functools.cached_property
    def bounds(self) -> list[Verdicts]:
        return Verdicts.among(self.batches)

    @functools.cached_property
    def notions(self) -> list[Columns]:
        """One for each of the [[regrets]], as `Batch.regrets` holds them."""
        same = zip(*(batch.regrets for batch in self.batches), strict=True)
        return list(map(Columns.joined, same))

    @functools.cached_property
    def results(self) -> dict[str, Estimate]:
        """Of what the game and the adversary add, those that are a number in every repeat."""
        found = {}
        for name in self.batches[0].results.first:
            if all(name in batch.results.first for batch in self.batches):
                cells = [cell for batch in self.batches for cell in batch.results[name].tolist()]
                if {*map(type, cells)} <= {int, float}:
                    found[name] = estimate(cells)
        return found

    @property
    def regrets(self) -> Floats:
        return self.figures.floats("loss") - self.comparator.floats("loss")

    def as_dict(self) -> dict[str, Any]:
        plain = attrs.asdict(self, filter=lambda field, _: bool(field.repr))
        if self.notions:
            plain["regrets"] = [
                {"name": each.first["name"], "regret": attrs.asdict(estimate(regrets_in(each)))}
                for each in self.notions
            ]
        plain |= {k: attrs.asdict(mean) for k, mean in self.results.items() if k not in plain}
        return plain | {"bounds": list(map(_means, self.bounds))}


@attrs.frozen(kw_only=True)
class Growth:
    """The least-squares fit of mean regret ≈ coefficient · n^exponent, on logarithmic axes."""

    player: str
    adversary: str
    sweep: Mapping[str, Any]
    """The swept keys other than `rounds`."""
    rounds: list[float]
    exponent: float | None = None
    low: float | None = None
    high: float | None = None
    coefficient: float | None = None
    reason: str | None = None
    """Why there is no exponent."""
    series: Sequence[Summary] = attrs.field(repr=False, eq=False)

    def as_dict(self) -> dict[str, Any]:
        return attrs.asdict(self, filter=lambda field, _: bool(field.repr))


def grouped(items: Iterable[T], key: Callable[[T], Any]) -> list[list[T]]:
    """Items with equal keys, in order of first appearance. A key is anything that JSON holds."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(json.dumps(key(item), sort_keys=True), []).append(item)
    return list(groups.values())


def regrets_in(notion: Columns) -> Floats:
    """Each repeat's regret in one of a summary's `notions`."""
    return notion.floats("loss") - notion.floats("comparator.loss")


def by_urgency(bounds: Iterable[Verdicts]) -> list[str]:
    """The statuses among the verdicts. A set of verdicts is shown under the first."""
    return sorted({status for each in bounds for status in each.statuses}, key=_MOST_PRESSING.index)


def tightness(verdicts: Verdicts) -> float | None:
    """The mean observed over the mean value, in the repeats where both are numbers."""
    observed, values = verdicts.judged("observed"), np.nan_to_num(verdicts.judged("value"))
    observed, values = observed[values != 0], values[values != 0]
    return float(observed.mean() / values.mean()) if len(values) and values.mean() else None


def closeness(verdicts: Verdicts) -> tuple[bool, bool, float]:
    """Ranks a bound's sets of verdicts by how near each came to breaking it."""
    ratio, sign = tightness(verdicts), -1 if verdicts.lead.kind == "lower" else 1
    return (
        "violated" in verdicts.statuses,
        len(verdicts.judged("observed")) > 0,
        -math.inf if ratio is None else sign * ratio,
    )


def estimate(values: ArrayLike) -> Estimate:
    """The mean, with Student's interval."""
    sample = np.asarray(values, dtype=float)
    if len(sample) < 2 or not np.isfinite(sample).all():
        return Estimate(float(sample.mean()))
    if (sample == sample[0]).all():
        return Estimate(*[float(sample[0])] * 3)
    mean, half = float(sample.mean()), float(half_width(sample.std(ddof=1), len(sample)))
    return Estimate(mean, mean - half, mean + half)


def summarise_repeats(batches: Iterable[Batch]) -> list[Summary]:
    summaries = []
    for repeats in _repeats(batches):
        figures = Columns.joined([batch.figures for batch in repeats])
        comparator = Columns.joined([batch.comparator for batch in repeats])
        first, errors = repeats[0].slot, figures.floats("test_error")
        loss, best = figures.floats("loss"), comparator.floats("loss")
        summary = Summary(
            player=first.player,
            adversary=first.adversary,
            sweep=first.sweep,
            repeats=figures.size,
            rounds=float(figures["rounds"].mean()),
            loss=estimate(loss),
            comparator_loss=estimate(best),
            regret=estimate(loss - best),
            test_error=None if np.isnan(errors).any() else estimate(errors),
            exact=all(map(meet, comparator["lower"].tolist(), best.tolist())),
            batches=repeats,
            figures=figures,
            comparator=comparator,
        )
        summaries.append(summary)
    return summaries


def swept_keys(summaries: Iterable[Summary]) -> list[str]:
    return list(dict.fromkeys(key for summary in summaries for key in summary.sweep))


def held_beside(key: str, summaries: Sequence[Summary]) -> Callable[[Summary], dict[str, Any]]:
    """Gives a summary's other swept keys, but for those that move together with this one."""

    def count(*keys: str) -> int:
        having = (s.sweep for s in summaries if s.sweep.keys() >= {key, *keys})
        return len(grouped(having, lambda sweep: [sweep[each] for each in keys]))

    tied = {key, *(k for k in swept_keys(summaries) if 1 < count(k) == count(key, k) == count(key))}
    return lambda summary: {k: value for k, value in summary.sweep.items() if k not in tied}


def fit_growth(summaries: Sequence[Summary]) -> list[Growth]:
    """One fit for each pairing whose horizon was swept, with the other swept keys held fixed."""
    others = held_beside("rounds", summaries)

    def fixed(summary: Summary) -> dict[str, Any]:
        return {"player": summary.player, "adversary": summary.adversary, "sweep": others(summary)}

    return [
        _fit(Growth(**fixed(series[0]), rounds=[one.rounds for one in series], series=series))
        for series in grouped(summaries, fixed)
        if len({summary.rounds for summary in series}) > 1
    ]


def judge_expectations(batches: Sequence[Batch], repeats: int) -> list[Batch]:
    """The batches, with each bound that only repeats can refute marked as violated if they do."""
    # Repeats that failed or are still to come would bias the test, so it waits for them all.
    groups = [
        group
        for group in _repeats(batches)
        if sum(batch.size for batch in group) == group[0].slot.sweep.get("repeats", repeats) > 1
    ]
    firsts = (bound.first for group in groups for bound in group[0].bounds)
    checks = sum(first["in_expectation"] or first["probability"] is not None for first in firsts)
    judged = {batch.slot.number: batch for batch in batches}
    for group in groups:
        if len({tuple(bound.first["name"] for bound in batch.bounds) for batch in group}) > 1:
            continue
        rulings = [judge_repeats(same, max(checks, 1)) for same in Verdicts.among(group)]
        for batch in group:
            ruled = zip(batch.bounds, rulings, strict=True)
            bounds = [_ruled(bound, ruling) for bound, ruling in ruled]
            judged[batch.slot.number] = attrs.evolve(batch, bounds=bounds)
    return list(judged.values())


def judge_repeats(verdicts: Verdicts, checks: int = 1) -> dict[str, str]:
    """What changes in each verdict, now that the independent repeats are taken together."""
    if verdicts.lead.probability is not None:
        return _judge_misses(verdicts, checks)
    # Leaving out some repeats would bias the bets.
    if verdicts.statuses.keys() != {"not-refuted"} or np.isnan(verdicts.floats("value")).any():
        return {}
    wager = Wager(checks, lower=verdicts.lead.kind == "lower")
    try:
        ends = map(verdicts.floats, ("observed", "observed_at_most", "value"))
        wager.add_last_rounds(*ends, spans=verdicts["span"].tolist())
    except UnsoundBet as why:
        return {"reason": f"the betting test was not run, as {why}"}
    return {} if wager.refuted is None else {"status": "violated", "reason": str(wager)}


def _judge_misses(verdicts: Verdicts, checks: int) -> dict[str, str]:
    """A repeat in which the bound does not apply counts as one that kept it."""
    missed = ~np.isnan(verdicts.floats("missed_at"))
    # Of probabilities that differ between repeats, the least is claimed by all.
    allowed = 1 - np.nan_to_num(verdicts.floats("probability"), nan=1.0).min()
    (wager := Wager(checks)).add_misses(missed, allowed)
    count = f"{missed.sum():,} of {wager.runs:,} repeats miss it, where {100 * allowed:.6g}% may"
    if wager.refuted is None:
        return {"reason": f"{count}, which the betting test does not refute"}
    return {"status": "violated", "reason": f"{count}, and {wager}"}


def _ruled(bound: Columns, ruling: dict[str, str]) -> Columns:
    """A repeat in which the bound does not apply keeps its own verdict."""
    if not ruling or "not-applicable" not in bound.distinct("status"):
        return bound.with_all(**ruling)
    rows = [row if row["status"] == "not-applicable" else row | ruling for row in bound.rows()]
    return Columns.of({key: [row[key] for row in rows] for key in bound.first}, bound.size)


def _means(verdicts: Verdicts) -> dict[str, Any]:
    """One bound over the repeats in which it applies."""
    values, observed = verdicts.judged("value"), verdicts.judged("observed")
    return {
        **{key: verdicts.first[key] for key in ("name", "kind", "in_expectation", "probability")},
        "status": by_urgency([verdicts])[0],
        "value": float(values.mean()) if len(values) else None,
        "observed": attrs.asdict(estimate(observed)) if len(values) else None,
    }


def _repeats(batches: Iterable[Batch]) -> list[list[Batch]]:
    return grouped(batches, lambda each: (each.slot.player, each.slot.adversary, each.slot.sweep))


def _fit(growth: Growth) -> Growth:
    series = growth.series
    if (law := power_law(growth.rounds, [summary.regret.mean for summary in series])) is None:
        return attrs.evolve(growth, reason="mean regret is not positive at every horizon")
    growth = attrs.evolve(growth, **law._asdict())
    numbers = [
        np.concatenate([batch.slot.repeat + np.arange(batch.size) for batch in summary.batches])
        for summary in series
    ]
    if series[0].repeats < 2 or not all(np.array_equal(numbers[0], each) for each in numbers):
        return growth
    regrets = np.array([summary.regrets for summary in series])
    if (half := _jackknife_half_width(np.log(growth.rounds), regrets)) is None:
        return growth
    return attrs.evolve(growth, low=law.exponent - half, high=law.exponent + half)


def _jackknife_half_width(log_rounds: Floats, regrets: Floats) -> float | None:
    """A repeat has one seed at every horizon, so it is left out at all of them together."""
    repeats = regrets.shape[1]
    means = (regrets.sum(axis=1, keepdims=True) - regrets) / (repeats - 1)
    if (means <= 0).any():
        return None
    slopes = np.polyfit(log_rounds, np.log(means), 1)[0]
    return student_quantile(repeats) * math.sqrt((repeats - 1) * slopes.var())

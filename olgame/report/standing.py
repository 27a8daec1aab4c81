"""What a verdict means to a reader, for whom a bound may hold and yet say nothing."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import attrs
import numpy as np

from ..hindsight.verdicts import Verdict
from ..protocol.bounds import CONJECTURED
from ..runs.batches import Verdicts
from ..runs.columns import Columns
from ..runs.statistics import Summary, by_urgency, closeness, estimate, regrets_in
from ..solvers.solution import meet
from .lines import KINDS

S = TypeVar("S")
T = TypeVar("T")

_KEPT = ("holds", "holds-where-checked", "not-refuted", "below")


def _once(judge: Callable[[S], T]) -> Callable[[S], T]:
    """Every table asks again, and a sweep has thousands of rows. The answer dies with its run."""
    known: weakref.WeakKeyDictionary[S, T] = weakref.WeakKeyDictionary()

    @functools.wraps(judge)
    def recall(subject: S) -> T:
        if subject not in known:
            known[subject] = judge(subject)
        return known[subject]

    return recall


@_once
def standing(verdicts: Verdicts) -> str:
    """The most pressing status, or else "attained" or "vacuous" if all the repeats are so."""
    status, lead = by_urgency([verdicts])[0], verdicts.lead
    if status not in _KEPT:
        return status
    values = np.nan_to_num(verdicts.judged("value"), nan=np.inf)
    exact = not (lead.in_expectation or lead.probability)
    attained = exact and is_equal(verdicts.judged("observed"), values)
    if lead.kind == "lower":
        vacuous = lead.limits == "mistakes" and (values <= 0).all()
    else:
        vacuous = (values >= _ceilings(verdicts)).all()
    # A guarantee of "every round" is worth noting if that is what happened. A reference is not.
    if attained and not (vacuous and lead.kind == "reference"):
        return "attained"
    return "vacuous" if vacuous else status


def role(verdict: Verdict) -> str:
    conjectured = verdict.source == CONJECTURED and verdict.kind != "reference"
    return "conjecture" if conjectured else KINDS[verdict.kind]


def is_the_players(verdicts: Verdicts) -> bool:
    """One on the play of a part is no news unless it fails."""
    return verdicts.lead.of_part is None or "violated" in verdicts.statuses


def is_equal(observed: Any, value: Any) -> bool:
    return bool(np.allclose(observed, value, rtol=1e-6, atol=0))


def measured_by(notion: Columns, summary: Summary) -> Summary:
    """As if this one of its `notions` were its regret."""
    ends = {end: notion.floats(f"comparator.{end}").tolist() for end in ("lower", "loss")}
    return attrs.evolve(
        summary,
        loss=estimate(notion.floats("loss")),
        comparator_loss=estimate(ends["loss"]),
        regret=estimate(regrets_in(notion)),
        exact=all(map(meet, *ends.values())),
        comparator=Columns.of(ends, notion.size),
    )


def leading(summary: Summary) -> tuple[str, Summary]:
    """What a bound calls the first of its notions of regret, or plain regret, and its figures."""
    for notion in summary.notions:
        return notion.first["limits"], measured_by(notion, summary)
    return "regret", summary


@_once
def telling(summary: Summary) -> Verdicts | None:
    """The bound that matters: one in trouble, one attained, or else the nearest."""
    notions = [each.first["limits"] for each in summary.notions[:1]]

    def rank(each: Verdicts) -> tuple[Any, ...]:
        word, kind = standing(each), each.lead.kind
        claimed = kind != "reference"
        trouble = [claimed and word == status for status in ("violated", "inconclusive")]
        use = [claimed, word != "vacuous", each.lead.limits in notions, word == "attained"]
        return *trouble, *use, kind == "guarantee", each.lead.limits == "regret", closeness(each)

    def matters(each: Verdicts) -> bool:
        if each.lead.kind == "reference":
            return each.applies and each.lead.limits == "regret" and standing(each) != "vacuous"
        return each.applies and is_the_players(each)

    return max(filter(matters, summary.bounds), key=rank, default=None)


def lost_every_round(summary: Summary) -> bool:
    ceilings = (each.floats("ceiling") for each in summary.bounds if each.lead.limits == "regret")
    return any(is_equal(summary.regrets, most) for most in ceilings if len(most) == summary.repeats)


def _ceilings(verdicts: Verdicts) -> Any:
    """The most that could have been observed in each repeat."""
    most: Any = np.inf
    if verdicts.lead.limits in ("mistakes", "updates"):
        rounds = np.concatenate([batch.figures["rounds"] for batch, _ in verdicts.sources])
        most = rounds[~np.isnan(verdicts.floats("observed"))]
    return np.where(np.isnan(stated := verdicts.judged("ceiling")), most, stated)

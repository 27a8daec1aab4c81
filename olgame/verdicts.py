"""Judges a bound on a match."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import attrs
import numpy as np

from .arrays import Floats, Integers
from .blame import blame
from .bounds import Bound, Kind
from .checkpoints import cheap_rounds, costly_rounds
from .comparators import Comparator
from .errors import NotApplicable, StrategyError
from .history import History
from .prefix import Prefix

Status: TypeAlias = Literal[
    "holds", "violated", "not-refuted", "inconclusive", "not-applicable", "below", "above"
]

_TOLERANCE = 1e-9


class Trace(NamedTuple):
    """The prefixes at which a bound was checked. A value too large for a float is inf."""

    rounds: Integers
    values: Floats
    observed: Floats


_NO_TRACE = Trace(np.empty(0, np.int64), np.empty(0), np.empty(0))


@attrs.frozen(kw_only=True, eq=False)
class Verdict:
    """A bound set beside a match. `value` and `observed` are those of the last round."""

    name: str
    kind: Kind
    status: Status
    value: float | None = None
    observed: float | None = None
    reason: str | None = None
    limits: str = attrs.field(default="regret", repr=False)
    statement: str = attrs.field(default="", repr=False)
    source: str = attrs.field(default="", repr=False)
    hypotheses: str = attrs.field(default="", repr=False)
    in_expectation: bool = attrs.field(default=False, repr=False)
    log10: float | None = attrs.field(default=None, repr=False)
    """Set where `value` is None because it is too large for a float."""
    violated_at: int | None = attrs.field(default=None, repr=False)
    """The length of the first prefix found to break it."""
    observed_at_most: float | None = attrs.field(default=None, repr=False)
    """The other end of `observed`, where the comparator is an interval."""
    span: tuple[float, float] | None = attrs.field(default=None, repr=False)
    details: Mapping[str, Any] = attrs.field(factory=dict, repr=False)
    trace: Trace = attrs.field(default=_NO_TRACE, repr=False)

    @property
    def tightness(self) -> float | None:
        """Observed over value."""
        return self.observed / self.value if self.value and self.observed is not None else None

    def as_dict(self) -> dict[str, Any]:
        """Everything but the trace, fit for strict JSON."""
        plain = attrs.asdict(self, recurse=False, filter=lambda field, _: field.name != "trace")
        plain |= {"tightness": self.tightness, "prefixes_checked": len(self.trace.rounds)}
        return dict(json_ready(plain))


def json_ready(value: Any) -> Any:
    """Plain Python data, with None for any number that strict JSON cannot hold."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class _Reading(NamedTuple):
    prefix: Prefix
    value: float
    observed: float
    observed_at_most: float | None
    met: bool | None
    doubt: str | None = None  # why `met` is None


def judge(bound: Bound, history: History, rounds: Iterable[int] | None = None) -> Verdict:
    """Check the bound at these prefixes and the last. By default it chooses them by their cost."""
    with blame(f"The bound {bound.name!r}"):
        return _judge(bound, history, rounds)


def _judge(bound: Bound, history: History, rounds: Iterable[int] | None) -> Verdict:
    described = ("name", "kind", "limits", "statement", "source", "hypotheses", "in_expectation")
    verdict = Verdict(status="not-applicable", **{key: getattr(bound, key) for key in described})
    final: _Reading | None = None
    try:
        if not bound.every_prefix and history.rounds < history.game.rounds:
            raise NotApplicable("it holds at the horizon only, and the match ended sooner")
        if bound.in_expectation and bound.kind == "guarantee" and history.player_was_cloned:
            raise NotApplicable("the adversary copied the player, so it can foresee the draws")
        final = _read(bound, history, history.rounds)
    except NotApplicable as reason:
        verdict = attrs.evolve(verdict, reason=str(reason))
    if not bound.every_prefix or (rounds is None and final is None):
        rounds = ()
    elif rounds is None and final is not None:
        cheap = not final.prefix._costly
        by_regret = bound.limits == "regret"
        rounds = cheap_rounds(history, by_regret) if cheap else costly_rounds(history)
    readings = _read_earlier(bound, history, () if rounds is None else rounds)
    if final is not None:
        readings.append(final)
        verdict = _with_final_figures(verdict, bound, final)
    if not readings:
        return verdict
    columns = zip(*((r.prefix.rounds, r.value, r.observed) for r in readings), strict=True)
    verdict = attrs.evolve(verdict, trace=Trace(*map(np.array, columns)))
    return attrs.evolve(verdict, **_ruling(bound, readings, final))


def _ruling(bound: Bound, readings: list[_Reading], final: _Reading | None) -> dict[str, Any]:
    broken = next((reading for reading in readings if reading.met is False), None)
    if broken is not None and bound.kind != "reference" and not bound.in_expectation:
        t = broken.prefix.rounds
        reason = f"after {t:,} round{'s' * (t > 1)}, {bound.limits} = {broken.observed:.10g}"
        reason += f" against {broken.value:.10g}"
        return {"status": "violated", "violated_at": t, "reason": reason}
    if final is None:
        return {}
    if bound.kind == "reference":
        if final.doubt:
            return {"status": "inconclusive", "reason": final.doubt}
        return {"status": "below" if final.met else "above"}
    if bound.in_expectation:
        return {"status": "not-refuted"}
    doubt = next((reading.doubt for reading in readings if reading.doubt), None)
    return {"status": "inconclusive", "reason": doubt} if doubt else {"status": "holds"}


def _with_final_figures(verdict: Verdict, bound: Bound, final: _Reading) -> Verdict:
    prefix, huge = final.prefix, math.isinf(final.value)
    span = bound.span or (lambda prefix: (-prefix.rounds, prefix.rounds))
    return attrs.evolve(
        verdict,
        value=None if huge else final.value,
        log10=bound.log10(prefix) if huge and bound.log10 else None,
        observed=final.observed,
        observed_at_most=final.observed_at_most,
        span=span(prefix) if bound.in_expectation else None,
        details=dict(bound.details(prefix)) if bound.details else {},
    )


def _read_earlier(bound: Bound, history: History, rounds: Iterable[int]) -> list[_Reading]:
    readings = []
    for t in sorted({int(t) for t in rounds} - {history.rounds}):
        try:
            readings.append(_read(bound, history, t))
        except NotApplicable:
            continue
    return readings


def _read(bound: Bound, history: History, t: int) -> _Reading:
    prefix = Prefix(history, t)
    if bound.unless is not None and (reason := bound.unless(prefix)):
        raise NotApplicable(reason)
    value, observed, met = _compare(bound, prefix)
    miss, most = abs(observed - value), None
    if prefix._intervals:
        other_value, other, met_there = _compare(bound, Prefix(history, t, at_lower_end=True))
        miss = min(miss, abs(other - other_value))
        if vague := [interval for interval in prefix._intervals if not interval.exact]:
            most = None if other == observed else other
            if met != met_there:
                what = "comparator" if isinstance(vague[0], Comparator) else "margin"
                doubt = f"the {what} is known only as an interval, and its ends disagree"
                return _Reading(prefix, value, observed, most, None, doubt)
        # A bound met with equality falls between ends that differ only by the solver's rounding.
        met = met or met_there
    can_be_broken = bound.kind != "reference" and not bound.in_expectation
    if can_be_broken and not met and miss <= prefix._rounding():
        doubt = f"after {t:,} rounds it is missed by {miss:.2g}, which rounding can explain"
        return _Reading(prefix, value, observed, most, None, doubt)
    return _Reading(prefix, value, observed, most, met)


def _compare(bound: Bound, prefix: Prefix) -> tuple[float, float, bool]:
    try:
        value = float(bound.value(prefix))
    except (OverflowError, ZeroDivisionError):
        if bound.log10 is None:
            raise
        value = math.inf
    observed = bound.observe(prefix)
    if math.isnan(value) or math.isnan(observed):
        raise StrategyError(f"The bound {bound.name!r} gave NaN after {prefix.rounds} rounds.")
    slack = _TOLERANCE * (1 + abs(value)) if math.isfinite(value) else 0.0
    met = observed >= value - slack if bound.kind == "lower" else observed <= value + slack
    return value, observed, met

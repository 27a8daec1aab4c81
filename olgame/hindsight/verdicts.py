"""Judges a bound on a match."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import attrs
import numpy as np

from ..base.arrays import Floats, Integers, read_only
from ..base.blame import blame
from ..base.errors import NotApplicable
from ..base.progress import through
from ..protocol.bounds import Bound, Kind
from ..protocol.history import History
from ..protocol.prefix import Prefix
from .checkpoints import cheap_rounds, costly_rounds
from .expressions import Expression
from .history import ThinnedHistory
from .readings import Reading, read
from .scanning import Scan

Status: TypeAlias = Literal[
    "holds",
    "holds-where-checked",
    "violated",
    "not-refuted",
    "inconclusive",
    "not-applicable",
    "below",
    "above",
]


class Trace(NamedTuple):
    """A bound at some of the prefixes, enough to draw it. A value too large for a float is inf."""

    rounds: Integers
    values: Floats
    observed: Floats


_NO_TRACE = Trace(np.empty(0, np.int64), np.empty(0), np.empty(0))
_PLAIN = frozenset({str, int, bool, type(None)})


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
    probability: float | None = attrs.field(default=None, repr=False)
    of_part: str | None = attrs.field(default=None, repr=False)
    """The path of the part on whose own play it was judged."""
    log10: float | None = attrs.field(default=None, repr=False)
    """Set where `value` is None because it is too large for a float."""
    violated_at: int | None = attrs.field(default=None, repr=False)
    """The length of the first prefix found to break it."""
    missed_at: int | None = attrs.field(default=None, repr=False)
    """The same for a bound with a `probability`, which allows some matches to miss it."""
    entry: int | None = attrs.field(default=None, repr=False)
    """Of a bound on arrays, the place of the entry that broke it there."""
    observed_at_most: float | None = attrs.field(default=None, repr=False)
    """The other end of `observed`, where the comparator is an interval."""
    ceiling: float | None = attrs.field(default=None, repr=False)
    """The most that any player could have shown, if known. A bound above it says nothing."""
    span: tuple[float, float] | None = attrs.field(default=None, repr=False)
    details: Mapping[str, Any] = attrs.field(factory=dict, repr=False)
    prefixes_checked: int = attrs.field(default=0, repr=False)
    """How many prefixes were read, or ruled out by an argument."""
    _trace: Trace | Callable[[], Trace] = attrs.field(default=_NO_TRACE, repr=False)

    @property
    def trace(self) -> Trace:
        """Of a run with many repeats, it is read only when asked for."""
        return self._trace() if callable(self._trace) else self._trace

    @property
    def tightness(self) -> float | None:
        """Observed over value."""
        return self.observed / self.value if self.value and self.observed is not None else None

    def as_dict(self) -> dict[str, Any]:
        """Everything but the trace, fit for strict JSON."""
        plain = {name: getattr(self, name) for name in (*FIGURES, "tightness")}
        return dict(json_ready(plain))


FIGURES = tuple(field.name for field in attrs.fields(Verdict) if field.name != "_trace")


def json_ready(value: Any) -> Any:
    """Plain Python data, with None for any number that strict JSON cannot hold."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.ndarray | np.generic):
        return json_ready((value.astype(float) if value.dtype.kind == "f" else value).tolist())
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): json_ready(item) for key, item in value.items()}
    return value


def judge(bound: Bound, history: History, rounds: Iterable[int] | None = None) -> Verdict:
    """Check the bound at these prefixes and the last. By default it checks them all."""
    with blame(f"The bound {bound.name!r}"):
        return _judge(bound, history, rounds)


def unjudged(bound: Bound, reason: str | None = None) -> Verdict:
    return Verdict(status="not-applicable", reason=reason, **described(bound))


def described(bound: Bound) -> dict[str, Any]:
    keys = ("name", "kind", "statement", "source", "hypotheses", "in_expectation", "probability")
    return {key: getattr(bound, key) for key in (*keys, "of_part")} | {"limits": str(bound.limits)}


def _judge(bound: Bound, history: History, rounds: Iterable[int] | None) -> Verdict:
    verdict = unjudged(bound)
    last, final = Prefix(history, history.rounds), None
    try:
        if not bound.every_prefix and history.rounds < history.game.rounds:
            raise NotApplicable("it holds at the horizon only, and the match ended sooner")
        if bound.needs_repeats and bound.kind == "guarantee" and history.player_was_cloned:
            raise NotApplicable("the adversary copied the player, so it can foresee the draws")
        _refuse_if_altered(bound, history, charged=bound.limits in ("regret", "loss"))
        reading = read(bound, last, history)
        _refuse_if_altered(bound, history, charged=last._summed)
        final = reading
    except _Altered as unmet:
        return attrs.evolve(verdict, reason=str(unmet))
    except NotApplicable as unmet:
        verdict = attrs.evolve(verdict, reason=str(unmet))
    scans = rounds is None and bound.is_scanned
    if not bound.every_prefix or (rounds is None and final is None):
        rounds = ()
    elif rounds is None:
        rounds = costly_rounds(history) if last._costly else cheap_rounds(history)
    readings = _read_earlier(bound, history, rounds)
    if final is not None:
        readings.append(final)
        verdict = attrs.evolve(verdict, **final_figures(bound, final))
    checked = len(readings)
    # Where the hypotheses fail in the end, a violation before that is sought only if it is cheap.
    if scans and checked < history.rounds and (final is not None or not last._costly):
        scan = Scan(bound, history, readings, may_solve=final is not None)
        scan.run()
        readings = sorted(scan.readings, key=lambda reading: reading.prefix.rounds)
        checked = scan.checked
    if not readings:
        return verdict
    columns = zip(*((r.prefix.rounds, r.value, r.observed) for r in readings), strict=True)
    trace = Trace(*(read_only(np.array(column)) for column in columns))
    verdict = attrs.evolve(verdict, trace=trace, prefixes_checked=checked)
    verdict = attrs.evolve(verdict, **ruling(bound, readings, final))
    if scans and verdict.status == "holds" and checked < history.rounds:
        why = "the log was thinned" if isinstance(history, ThinnedHistory) else "each is costly"
        reason = f"only {checked:,} of the {history.rounds:,} prefixes were checked, as {why}"
        return attrs.evolve(verdict, status="holds-where-checked", reason=reason)
    return verdict


class _Altered(NotApplicable):
    pass


def _refuse_if_altered(bound: Bound, history: History, charged: bool) -> None:
    """olgame's theorems are about its own games. One that reads no loss survives a new `charge`."""
    method = history.game.altered()
    ours = getattr(bound.value, "__module__", "").startswith("olgame.")
    ours = ours and not isinstance(bound.value, Expression)
    if method and ours and (charged or method not in ("charge", "comparator")):
        raise _Altered(f"{type(history.game).__name__} changes `{method}`, so it no longer follows")


def ruling(bound: Bound, readings: list[Reading], final: Reading | None) -> dict[str, Any]:
    broken = next((reading for reading in readings if reading.met is False), None)
    if broken is not None and bound.kind != "reference" and not bound.in_expectation:
        t = broken.prefix.rounds
        reason = f"after {t:,} round{'s' * (t > 1)}, {bound.limits} = {broken.observed:.10g}"
        reason += f" against {broken.value:.10g}{_naming_the_entry(broken)}"
        found = {"reason": reason, "entry": broken.entry}
        if bound.probability is None:
            return found | {"status": "violated", "violated_at": t}
        reason += ", as its probability allows in some matches"
        return found | {"status": "not-refuted", "missed_at": t, "reason": reason}
    if final is None:
        return {}
    if bound.kind == "reference":
        if final.doubt:
            return {"status": "inconclusive", "reason": final.doubt}
        return {"status": "below" if final.met else "above"}
    if bound.needs_repeats:
        return {"status": "not-refuted"}
    doubt = next((reading.doubt for reading in readings if reading.doubt), None)
    return {"status": "inconclusive", "reason": doubt} if doubt else {"status": "holds"}


def _naming_the_entry(reading: Reading) -> str:
    if reading.entry is None:
        return ""
    names = getattr(reading.prefix.game, "names", None)
    named = isinstance(names, tuple) and len(names) == reading.prefix._entries
    return f" in entry {reading.entry}" + (f" ({names[reading.entry]})" if names and named else "")


def final_figures(bound: Bound, final: Reading) -> dict[str, Any]:
    prefix, huge = final.prefix, math.isinf(final.value)
    details = dict(bound.details(prefix)) if bound.details else {}
    return {
        "value": None if huge else final.value,
        "log10": bound.log10(prefix) if huge and bound.log10 else None,
        "observed": final.observed,
        "observed_at_most": final.observed_at_most,
        "ceiling": _ceiling(bound, final),
        "span": bound.span_at(prefix) if bound.in_expectation else None,
        "details": details if final.entry is None else {"nearest entry": final.entry} | details,
    }


def _ceiling(bound: Bound, final: Reading) -> float | None:
    prefix, game = final.prefix, final.prefix.game
    if bound.limits == "updates" and game.kind == "multiclass":  # One round may update them all.
        return float(game.classes * prefix.rounds)
    if bound.observed is not None or bound.limits != "regret":
        return None
    zero_one = game.kind == "thresholds" or getattr(game, "loss", None) == "zero-one"
    most = (game.most_regret_a_round() or float(zero_one)) * prefix.rounds
    doubtful = final.value >= most and (game.altered() or game.broken_promises(prefix))
    return None if doubtful else most or None


def _read_earlier(bound: Bound, history: History, rounds: Iterable[int]) -> list[Reading]:
    readings = []
    earlier = sorted({int(t) for t in rounds} - {history.rounds})
    for t in through(f"checking the bound {bound.name}", earlier):
        try:
            readings.append(read(bound, Prefix(history, t), history))
        except NotApplicable:
            continue
    return readings

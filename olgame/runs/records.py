"""What is kept of one match: its figures, its bounds and its log."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, data_frame
from ..base.errors import InputError, suggest
from ..engine.match import Curve, Match, result_named
from ..hindsight.verdicts import Trace, Verdict, json_ready
from ..protocol.bounds import Bound
from ..protocol.comparators import Comparator
from ..protocol.notions import Notion, Regret, RegretCurve
from ..protocol.transcript import Transcript
from .moves import transcript_of

Log = dict[str, NDArray[Any]]

_OF_A_COMPARATOR = ("name", "loss", "lower", "exact")


@attrs.frozen(kw_only=True)
class Slot:
    """A match's place in a run. `number` counts from 0, in the order of the scenario file."""

    number: int
    player: str
    adversary: str
    repeat: int
    sweep: Mapping[str, Any] = attrs.field(factory=dict)

    def as_dict(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in attrs.fields(Slot)}

    def after(self, repeats: int) -> "Slot":
        moved = {"number": self.number + repeats, "repeat": self.repeat + repeats}
        return Slot(player=self.player, adversary=self.adversary, sweep=self.sweep, **moved)


@attrs.frozen(kw_only=True)
class Failure(Slot):
    """A match that did not finish, and the message that says why."""

    error: str

    def as_dict(self) -> dict[str, Any]:
        return Slot.as_dict(self) | {"error": self.error}


@attrs.frozen(kw_only=True, eq=False)
class MatchResult(Slot):
    """One finished match of a run."""

    game: str
    rounds: int
    loss: float
    comparator: Comparator
    bounds: list[Verdict]
    test_error: float | None = None
    counters: Mapping[str, float] = attrs.field(factory=dict)
    """Both sides' counters after the last round."""
    regrets: list[Regret] = attrs.field(factory=list)
    """One for each of the scenario's [[regrets]]."""
    results: Mapping[str, Any] = attrs.field(factory=dict)
    """What its game and adversary add. Each is also a member, and a key of its JSON."""
    notes: list[str] = attrs.field(factory=list)
    compiled: bool = False
    read_log: Callable[..., Log] = attrs.field(default=dict, repr=False)
    """Gives the log, or with `moves=True` the moves, without keeping it in memory."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __getattr__(self, name: str) -> Any:
        return result_named(name, {} if name == "results" else self.results)

    @property
    def regret(self) -> float:
        return self.loss - self.comparator.loss

    @functools.cached_property
    def log(self) -> Log:
        """Columns with an entry for each logged round. NaN marks a figure that was not measured."""
        return self.read_log()

    @functools.cached_property
    def transcript(self) -> Transcript:
        """The moves, if the run kept them."""
        return transcript_of(self.read_log(moves=True))

    def to_pandas(self) -> Any:
        """The log as a pandas data frame."""
        return data_frame(self.log)

    @property
    def losses(self) -> Floats:
        return self.log["loss"]

    @property
    def curve(self) -> Curve:
        """Regret at those rounds where the comparator was solved for."""
        return curve_of(self.log)

    def bound(self, name: str) -> Verdict:
        named = {verdict.name: verdict for verdict in self.bounds}
        if name not in named:
            raise InputError(f"this match has no bound {name!r}. {suggest(name, named)}")
        return named[name]

    def as_dict(self, traces: bool = False) -> dict[str, Any]:
        """The match as strict JSON holds it."""
        regrets = [
            {"name": each.name, "limits": each.limits, **_figures(each.loss, each.comparator)}
            for each in self.regrets
        ]
        figures = {
            "game": self.game,
            "rounds": self.rounds,
            **_figures(self.loss, self.comparator),
            **({"regrets": regrets} if regrets else {}),
            **self.results,
            **({} if self.test_error is None else {"test_error": self.test_error}),
            "bounds": None,
            "counters": self.counters,
            "notes": self.notes,
            "compiled": self.compiled,
        }
        bounds = [
            verdict.as_dict() | ({"trace": json_ready(verdict.trace._asdict())} if traces else {})
            for verdict in self.bounds
        ]
        return dict(json_ready(Slot.as_dict(self) | figures), bounds=bounds)


def _figures(loss: float, best: Comparator) -> dict[str, Any]:
    comparator = {key: getattr(best, key) for key in _OF_A_COMPARATOR}
    return {
        "loss": loss,
        "comparator": comparator | ({"reason": best.reason} if best.reason else {}),
        "regret": loss - best.loss,
        "regret_at_most": loss - best.lower,
    }


def regret_columns(name: str) -> tuple[str, str]:
    """Those of a log that hold the two ends of a notion's regret."""
    return f"regret.{name}", f"regret_at_most.{name}"


def regret_curve_of(name: str, read_log: Callable[[], Log]) -> RegretCurve:
    log, ends = read_log(), regret_columns(name)
    measured = ~np.isnan(log[ends[0]])
    return RegretCurve(*(log[column][measured] for column in ("round", *ends)))


def regrets_of(match: Match, notions: Mapping[str, Notion]) -> list[Regret]:
    """Without what they hold of the match."""
    found = {name: match.regret_against(notion) for name, notion in notions.items()}
    return [
        Regret(name=name, limits=each.limits, loss=each.loss, comparator=_bare(each.comparator))
        for name, each in found.items()
    ]


def regret_log(match: Match, notions: Mapping[str, Notion]) -> Log:
    log: Log = {}
    for name, notion in notions.items():
        rounds, *ends = match.regret_against(notion).curve
        for column, figures in zip(regret_columns(name), ends, strict=True):
            log[column] = np.full(len(match.logged_rounds), np.nan)
            log[column][np.searchsorted(match.logged_rounds, rounds)] = figures
    return log


def _bare(best: Comparator) -> Comparator:
    return Comparator(best.name, best.loss, best.lower, reason=best.reason)


def curve_of(log: Log) -> Curve:
    measured = ~np.isnan(log["comparator_loss"])
    columns = ("round", "total_loss", "comparator_loss", "comparator_lower")
    return Curve(*(log[column][measured] for column in columns))


def summarise(
    slot: Slot, match: Match, conjectures: Sequence[Bound] = (), regrets: Sequence[Regret] = ()
) -> MatchResult:
    """Solve the comparator and judge the bounds, and keep nothing that holds the transcript."""
    return MatchResult(
        **slot.as_dict(),
        game=match.game.kind,
        rounds=match.rounds,
        loss=match.loss,
        comparator=_bare(match.comparator),
        regrets=list(regrets),
        results=json_ready(match.results),
        bounds=match.bounds_with(conjectures) if conjectures else match.bounds,
        test_error=match.test_error,
        counters={name: float(values[-1]) for name, values in match.counters.items()},
        notes=list(match.notes),
        compiled=match.compiled,
    )


def restore(plain: Mapping[str, Any]) -> MatchResult:
    """The inverse of `as_dict`. Keys that a later release added are passed over."""
    rebuilt: dict[str, Any] = _restore_figures(plain) | {
        "regrets": [
            Regret(name=each["name"], limits=each["limits"], **_restore_figures(each))
            for each in plain.get("regrets", ())
        ],
        "bounds": [_restore_verdict(bound) for bound in plain["bounds"]],
    }
    return MatchResult(**known_fields(MatchResult, plain) | rebuilt)


def _restore_figures(plain: Mapping[str, Any]) -> dict[str, Any]:
    best = plain["comparator"]
    ends = _or(best["loss"], math.nan), _or(best["lower"], -math.inf)
    comparator = Comparator(best["name"], *ends, reason=best.get("reason"))
    return {"loss": _or(plain["loss"], math.inf), "comparator": comparator}


def known_fields(cls: type[attrs.AttrsInstance], plain: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in plain.items() if key in attrs.fields_dict(cls)}


def _restore_verdict(plain: Mapping[str, Any]) -> Verdict:
    fields = known_fields(Verdict, plain)
    if "of_part" not in plain:  # The first two releases said these two things only in words.
        fields["of_part"] = plain["name"].rpartition(": ")[0] or None
        if "against the rest" in plain["hypotheses"]:
            fields["ceiling"] = math.inf
    if span := plain.get("span"):
        fields["span"] = (_or(span[0], -math.inf), _or(span[1], math.inf))
    if trace := plain.get("trace"):
        fields["trace"] = Trace(
            np.array(trace["rounds"], dtype=np.int64),
            np.array([_or(value, math.inf) for value in trace["values"]]),
            np.array(trace["observed"], dtype=float),
        )
    return Verdict(**fields)


def _or(number: float | None, stand_in: float) -> float:
    """JSON holds a number that is not finite as null."""
    return stand_in if number is None else number

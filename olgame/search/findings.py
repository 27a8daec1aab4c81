"""What a search reports."""

from typing import Any, Literal

import attrs
import numpy as np

from ..engine.match import Match
from ..hindsight.verdicts import Verdict, json_ready
from ..protocol.bounds import Bound
from ..protocol.strategies import Adversary, Player
from ..scenario.parameters import as_plain


@attrs.frozen(kw_only=True, eq=False)
class Counterexample:
    """`play(game, player, adversary, horizon, seed)` plays it again."""

    rounds: int
    observed: float
    """At its last round. For a bound in expectation, the mean over `repeats` runs."""
    value: float
    repeats: int
    pattern: str | None
    """Such as "(A, B) × 250, then B × 43". The letters are the adversary's rows, in order."""
    seed: int = attrs.field(repr=False)
    player: Player = attrs.field(repr=False)
    adversary: Adversary = attrs.field(repr=False)
    match: Match = attrs.field(repr=False)
    """The first of its repeats."""
    _table: dict[str, Any] = attrs.field(repr=False)
    """The side that the search found, under its role, as a scenario would give it."""
    _verdict: Verdict = attrs.field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        figures = ("rounds", "observed", "value", "repeats", "seed", "pattern")
        return {
            **{name: getattr(self, name) for name in figures},
            **self._table,
            "trace": self._verdict.trace._asdict(),
            **moves_of(self.match),
        }


@attrs.frozen(kw_only=True, eq=False)
class Finding:
    """The nearest that the search came to breaking one bound."""

    name: str
    status: Literal["violated", "not-refuted", "inconclusive", "not-applicable", "measured"]
    ratio: float | None = None
    """`observed` over `value`, at the horizon. None if the bound there is not positive."""
    observed: float | None = None
    value: float | None = None
    standard_error: float | None = attrs.field(default=None, repr=False)
    """Of the ratio, for a bound in expectation, whose figures are means over fresh runs."""
    reason: str | None = None
    counterexample: Counterexample | None = None
    by_horizon: list[dict[str, Any]] = attrs.field(factory=list, repr=False)
    """With `horizons`: the `rounds` of each, and the most that was `observed` there."""
    exponent: float | None = None
    """Of the power of the horizon that fits `by_horizon`. It is evidence, and never a proof."""
    exponent_error: float | None = None
    rounds: int = attrs.field(repr=False)
    """The horizon. Of several, it is the first that broke the bound, or else the last."""
    match: Match | None = attrs.field(default=None, repr=False)
    """The match that reached the ratio."""
    player: Player | None = attrs.field(default=None, repr=False)
    """Against a lower bound, the player of that match."""
    matches_played: int = attrs.field(repr=False)
    notes: list[str] = attrs.field(repr=False)
    _bound: Bound = attrs.field(repr=False)
    _verdict: Verdict | None = attrs.field(default=None, repr=False)

    def as_dict(self) -> dict[str, Any]:
        """Everything, fit for strict JSON."""
        nested = ("counterexample", "match", "player", "_bound", "_verdict")
        plain = attrs.asdict(self, recurse=False, filter=lambda field, _: field.name not in nested)
        claim = ("kind", "statement", "in_expectation", "probability")
        plain |= {key: getattr(self._bound, key) for key in claim}
        plain |= {"limits": str(self._bound.limits), "best": None}
        if self.match is not None and self._verdict is not None:
            plain["best"] = {"trace": self._verdict.trace._asdict(), **moves_of(self.match)}
        plain["counterexample"] = self.counterexample and self.counterexample.as_dict()
        if self.player is not None:
            plain["best"]["player"] = as_plain(self.player)
        if self._bound.kind == "lower":
            nearest = plain["best"] or plain["counterexample"]
            plain["player"] = nearest["player"]["kind"] if nearest else ""
        return dict(json_ready(plain))


def moves_of(match: Match) -> dict[str, Any]:
    """Each round's moves. Inputs are as the player saw them, and None in a game without any."""
    played = match.transcript
    predictions = np.asarray(played.predictions)
    return {
        "inputs": played.inputs,
        "predictions": list(map(str, predictions)) if predictions.dtype == object else predictions,
        "outcomes": played.outcomes,
        "losses": match.losses,
    }

"""How a failed assertion reads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine.match import Match
from ..hindsight.verdicts import Verdict
from ..protocol.bounds import Bound
from ..search.trials import Trial
from .cases import Case

_MOST_ROWS = 20


class Refuted(AssertionError):
    """The bound is false: `case` breaks it after `rounds` rounds, and `match` is that case played.

    A bound that could not be judged raises a plain AssertionError instead.
    """

    def __init__(self, message: str, case: Case, match: Match, rounds: int) -> None:
        super().__init__(message)
        self.case, self.match, self.rounds = case, match, rounds

    def __reduce__(self) -> tuple[Any, ...]:
        return AssertionError, self.args


def named(bound: Bound | Verdict) -> str:
    return f"The bound {bound.name!r}" + (f" ({bound.statement})" if bound.statement else "")


def lost_bet(trial: Trial, place: int, replay: Callable[[int], Match]) -> Refuted:
    """It shows the first run that missed the bound or, of a bound in expectation, the first run."""
    misses = [repeat for repeat, verdict in enumerate(trial.verdicts) if verdict.missed_at]
    verdict = trial.verdicts[shown := min(misses, default=0)]
    if rounds := verdict.missed_at:
        said = f"{len(misses)} runs miss it"
    else:
        rounds, value = int(verdict.trace.rounds[place]), verdict.trace.values[place]
        mean = np.mean([each.trace.observed[place] for each in trial.verdicts])
        said = f"after {rounds} rounds, mean {verdict.limits} = {mean:.6g} against {value:.6g}"
    message = f"{named(verdict)} is refuted: {said}, and {trial.reason}. Run {shown + 1}:\n"
    match = replay(shown)
    return Refuted(message + table(match, verdict, rounds), trial.candidate, match, rounds)


def table(match: Match, verdict: Verdict, last: int) -> str:
    """The rounds up to `last`, each with the two sides of the bound."""
    played, trace = match.transcript, verdict.trace
    sides = dict(zip(trace.rounds, zip(trace.observed, trace.values, strict=True), strict=True))
    moves = {"input": played.inputs, "prediction": played.predictions, "outcome": played.outcomes}
    moves = {name: column for name, column in moves.items() if column is not None}
    rows = [["round", *moves, verdict.limits, "bound"]]
    for t in range(max(1, last + 1 - _MOST_ROWS), last + 1):
        cells = [t, *(column[t - 1] for column in moves.values()), *sides.get(t, ("", ""))]
        rows.append([_short(cell) for cell in cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)


def _short(cell: Any) -> str:
    if hasattr(cell, "toarray"):
        cell = cell.toarray().ravel()
    if isinstance(cell, np.ndarray) and cell.ndim:
        return f"({', '.join(map(_short, cell[:8]))}{', …' * (len(cell) > 8)})"
    return f"{cell + 0.0:.4g}" if isinstance(cell, float) else str(cell)

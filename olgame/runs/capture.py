"""What the report needs of a match, taken while its transcript and player still exist.

A picture is plain JSON data whose size does not grow with the horizon.
"""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.arrays import Floats, Integers
from ..engine.match import Curve, Match
from ..hindsight.verdicts import Trace, json_ready
from ..protocol.game import Game
from ..protocol.strategies import Player
from .records import Log

_CURVE_POINTS = 256
_FRAMES, _WEIGHINGS = 24, 120
# Copies of a player that remembers its past are as large as that past.
_LAST_SNAPSHOT = 100_000
# Enough signs to place the threshold well past the rounds that are drawn.
_WALK = 96


def snapshot_rounds(game: Game, player: Player) -> list[int]:
    """After which rounds `picture` wants a copy of the player, in this settled game."""
    if hasattr(game, "weights_of"):
        return list(map(int, spread(min(game.rounds, _LAST_SNAPSHOT), _WEIGHINGS)))
    if not _on_a_plane(game):
        return []
    rounds = spread(min(game.rounds, _LAST_SNAPSHOT), _FRAMES, np.geomspace) + 1
    return [t for t in rounds.tolist() if t < game.rounds]


def picture(match: Match) -> dict[str, Any]:
    """The moves, where they can be drawn."""
    if match.has_walk:
        return _walk(match)
    if not _on_a_plane(match.game):
        from .capture_paths import paths

        return {"paths": paths(match)}
    from .capture_plane import plane

    return {"plane": plane(match)}


def spread(length: int, count: int, space: Any = np.linspace) -> Integers:
    """At most `count` places in a sequence, with the first and the last among them."""
    if length <= count:
        return np.arange(length)
    return np.unique(np.rint(space(1, length, count)).astype(np.int64) - 1)


def _on_a_plane(game: Game) -> bool:
    return game.kind in ("classification", "multiclass") and getattr(game, "dim", None) == 2


def regret_trace(curve: Curve) -> Trace:
    """Regret as `observed`, and the other end of its range as `values`."""
    kept = drawn_places(len(curve.rounds))
    loss, best, lower = curve.loss[kept], curve.best[kept], curve.lower[kept]
    doubtful = (best - lower > 1e-6 * np.abs(best)).any()
    return Trace(curve.rounds[kept], loss - (lower if doubtful else best), loss - best)


def regret_traces(log: Log, rounds: int) -> list[Trace]:
    """The same for full logs laid end to end, whose comparators are exact."""
    kept = drawn_places(rounds)
    return [Trace(kept + 1, row, row) for row in log["regret"].reshape(-1, rounds).take(kept, 1)]


def counter_trace(rounds: Integers, counts: Floats) -> Trace:
    kept = drawn_places(len(rounds))
    return Trace(rounds[kept], counts[kept], counts[kept])


def curve_as_json(trace: Trace) -> Any:
    doubt = {} if np.array_equal(trace.values, trace.observed) else {"at_most": trace.values}
    return json_ready({"rounds": trace.rounds, "regret": trace.observed} | doubt)


def curve_from_json(curve: Mapping[str, Any]) -> Trace:
    ends = curve.get("at_most", curve["regret"]), curve["regret"]
    return Trace(np.array(curve["rounds"]), *(np.array(end, float) for end in ends))


@functools.lru_cache(16)
def drawn_places(length: int) -> Integers:
    """A few hundred places, spaced to suit both linear and logarithmic axes."""
    return np.union1d(spread(length, _CURVE_POINTS), spread(length, 64, np.geomspace))


def _walk(match: Match) -> dict[str, Any]:
    if match.game.kind not in ("thresholds", "classification"):
        return {}
    played = match.transcript[:_WALK]
    # A walk that does not follow its labels closes in on no threshold.
    if not np.array_equal(played.signs, -played.outcomes):
        return {}
    wrong = played.predictions * played.outcomes <= 0
    said = np.asarray(played.predictions, dtype=float)
    return {"walk": {"signs": played.signs, "wrong": wrong, "predictions": said}}

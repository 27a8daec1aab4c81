"""Changes a player: at random for the search, and towards simplicity for a counterexample."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from ...engine.match import Match
from .roster import Pick, Roster

_STEPS = (16.0, 1.0, 0.25, 1 / 16, -1 / 16, -0.25, -1.0, -16.0)


def mutated(player: Any, match: Match, roster: Roster, pick: Pick) -> Any:
    if not isinstance(player, roster.scripted):
        return roster.retuned(player, pick)
    ended: Any = match.player
    edit = pick(("hints", "hints", "block", "block", "period", "echoes", "total"))
    if edit == "total":
        return attrs.evolve(player, total=player.total + pick(_STEPS))
    if edit == "echoes":
        echoes = [*player.echoes, 0.0]
        echoes[pick(range(len(echoes)))] += pick(_STEPS)
        return attrs.evolve(player, echoes=np.trim_zeros(echoes, "b"))
    rounds = len(ended.hints)
    period = pick((len(ended.script), rounds)) if edit != "period" else pick(range(1, 9))
    script = np.resize(ended.script, (period, ended.width))
    first = pick((0, pick(range(period))))
    block = slice(first, first + pick((1, 2, pick(range(period)) + 1, period)))
    if edit == "block":
        move = np.ravel(roster.moves(player, 1, pick))
        script[block] = np.pad(move, (0, ended.width - len(move)))
    elif edit == "hints":
        # This fits the last match. If that was luck, new coins will show it.
        hints = np.zeros_like(script)
        np.add.at(hints, np.arange(rounds) % period, ended.hints)
        script[block] += pick(_STEPS[:4]) * hints[block]
    return _with_script(player, script)


def by_heart(player: Any, match: Any) -> Any:
    """The made-up player that would have done well in this one's match, had that been fixed."""
    return _with_script(player, _STEPS[0] * np.array(match.player.hints))


def simpler(player: Any, match: Any) -> Iterator[Any]:
    """Made-up players with less to them, that may do as well as this one did in its match."""
    script = match.player.script
    if player.echoes or player.total or player.recall:
        yield attrs.evolve(player, echoes=(), total=0.0, recall=0.0)
    for key, blank in (("echoes", player.echoes[:-1]), ("total", 0.0), ("recall", 0.0)):
        if getattr(player, key):
            yield attrs.evolve(player, **{key: blank})
    for period in sorted({1, 2, 3, 4, match.rounds}):
        if period < len(script):
            yield _with_script(player, script[:period])
    for plainer in (0 * script, np.sign(script), script.round(2)):
        if _digits(plainer) < _digits(script):
            yield _with_script(player, plainer)


def _digits(script: Any) -> tuple[int, int]:
    return len(str(np.abs(script).tolist())), int(np.count_nonzero(script))


def _with_script(player: Any, script: Any) -> Any:
    return attrs.evolve(
        player, predictions=((script[:, 0] if script.shape[1] == 1 else script) + 0.0).tolist()
    )

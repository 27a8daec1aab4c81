from typing import Any

import attrs
import numpy as np

from .. import validators
from ..base.arrays import Floats
from ..base.limits import MAX_BYTES
from ..minimax.lazy_jit import LazyJit
from ..protocol.comparators import Comparator
from ..protocol.panel import PanelGame
from ..protocol.prefix import Prefix
from .base import Notion

_MOST_STEPS = 10**11


@attrs.frozen
class Shifting(Notion):
    """Against the best sequence of experts that changes at most `switches` times."""

    needs = (PanelGame,)

    switches: int = attrs.field(validator=validators.whole(0))

    def refusal(self, game: PanelGame) -> str | None:
        cells = game.rounds * self._layers(game.rounds)
        if 8 * cells > MAX_BYTES or cells * game.expert_count > _MOST_STEPS:
            return (
                f"rounds × switches is past the limit of {MAX_BYTES // 8:,}, or that × experts"
                f" is past {_MOST_STEPS:,}"
            )
        return None

    def comparator(self, prefix: Prefix) -> Comparator:
        best, trail = self._solve(prefix, prefix.rounds)
        experts, end = np.empty(prefix.rounds, np.int64), prefix.rounds
        for layer in reversed(range(trail.shape[1])):
            if end:
                expert, since = trail[end - 1, layer]
                experts[since:end], end = expert, since
        name = f"sequences of experts with at most {self.switches:,} switch"
        name += "es" * (self.switches != 1)
        return Comparator(name, best[-1], action=experts)

    def regrets(self, prefix: Prefix) -> Floats:
        return np.cumsum(prefix.losses) - self._solve(prefix, 0)[0]

    def _layers(self, rounds: int) -> int:
        return min(int(self.switches) + 1, rounds)

    def _solve(self, prefix: Prefix, traced: int) -> tuple[Floats, Any]:
        table = prefix.expert_table
        trail = np.empty((traced, self._layers(prefix.rounds), 2), np.int32)
        return _least_losses(table.size * trail.shape[1], table, trail), trail


@LazyJit
def _least_losses(table: Floats, trail: Any) -> Floats:
    """Of each prefix. totals[j, k] is that of sequences with at most j switches that end on k.

    If `trail` has room, it gets the last expert of each best sequence, and its first round there.
    """
    (rounds, experts), layers = table.shape, trail.shape[1]
    totals, since = np.zeros((layers, experts)), np.zeros((layers, experts), np.int32)
    least, best = np.zeros(layers), np.empty(rounds)
    for t in range(rounds):
        switched = np.inf
        for j in range(layers):
            lowest, leader = np.inf, 0
            for k in range(experts):
                if switched < totals[j, k]:
                    totals[j, k], since[j, k] = switched, t
                totals[j, k] += table[t, k]
                if totals[j, k] < lowest:
                    lowest, leader = totals[j, k], k
            switched, least[j] = least[j], lowest
            if len(trail):
                trail[t, j, 0], trail[t, j, 1] = leader, since[j, leader]
        best[t] = least[-1]
    return best

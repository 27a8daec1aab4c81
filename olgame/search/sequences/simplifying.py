"""Makes a script that breaks a bound a short and plain pattern."""

import bisect
import collections
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ..shrinking import Shrinker
from .lengths import at_length
from .patterns import READABLE, Phase, order_of, phases_of

if TYPE_CHECKING:
    from .arena import Sequences

_MATCHES_FOR_ONE_ROUND_LESS = 100
_QUICK_TO_INTERPRET = 100


def simplify(shrinker: Shrinker, arena: "Sequences") -> None:
    sampled = shrinker.averaged or arena.first.player.plays == "draw"
    settle = _unify_moves if sampled else _fix_the_sequence
    engine, may_shorten = shrinker.bench.compiled, shrinker.bench.bound.every_prefix
    for last in (False, True):
        shrinker.renew_the_budget()
        settle(shrinker)
        _round_values(shrinker, arena, slice(None))
        _merge_phases(shrinker, may_shorten)
        if may_shorten:
            _shorten_phases(shrinker)
        if may_shorten and not last and not shrinker.averaged:
            _climb_lower(shrinker)
    for t in [] if shrinker.averaged else np.unique(shrinker.best.alike):
        _round_values(shrinker, arena, t)
    shrinker.bench.compiled = engine


def _unify_moves(shrinker: Shrinker) -> None:
    """The same move in every round says best how the adversary wins."""
    for side, (_, moves) in shrinker.best.sides.items():
        for move, _ in collections.Counter(moves.tolist()).most_common():
            if shrinker.take(shrinker.best.edited(side, slice(None), moves=move)):
                break
    shrinker.take(attrs.evolve(shrinker.best, separator=None))


def _fix_the_sequence(shrinker: Shrinker) -> None:
    """A deterministic player needs no adaptive adversary, and a short match no compiler."""
    fixed, bench = shrinker.best.as_played(shrinker.found.match), shrinker.bench
    for engine in (False, bench.compiled)[len(fixed) > _QUICK_TO_INTERPRET :]:
        bench.compiled = engine
        if shrinker.take(fixed):
            return


def _merge_phases(shrinker: Shrinker, may_shorten: bool) -> None:
    """Drop some phases, or let a neighbour go on in their place. Try many at once first."""
    count = len(phases_of(shrinker.best))
    while count := count // 2 if count != 3 else 2:
        script, end = shrinker.best, len(shrinker.best)
        phases = phases_of(script)
        while end > 0 and not shrinker.exhausted:
            end = min(end, len(phases))
            first = max(end - count, 0)
            before, after = phases[:first], phases[end:]
            gap = sum(phase.rounds for phase in phases[first:end])
            fillings = [list[int]()] * may_shorten
            fillings += [(block * gap)[:gap] for block, _ in before[-1:]]
            fillings += [(block * gap)[-gap:] for block, _ in after[:1]]
            orders = (order_of([*before, Phase(filling, 1), *after]) for filling in fillings)
            if any(shrinker.take_if_plainer(script[order]) for order in orders):
                script, phases = shrinker.best, phases_of(shrinker.best)
            end = first


def _shorten_phases(shrinker: Shrinker) -> None:
    script, phases = shrinker.best, phases_of(shrinker.best)

    def suffices(times: int) -> bool:
        fewer = [*phases[:place], Phase(phases[place].block, times), *phases[place + 1 :]]
        if taken := shrinker.take_if_plainer(script[order_of(fewer)]):
            phases[:] = fewer
        return taken

    for place in range(len(phases)):
        bisect.bisect_left(range(phases[place].times), True, lo=1, key=suffices)


def _climb_lower(shrinker: Shrinker) -> None:
    """Deleting rounds cannot retune the others, but a short search can."""
    while 1 < len(script := shrinker.best) <= 2 * READABLE:
        leads = [script, script[1:]]
        best = at_length(shrinker.climber, len(script) - 1, leads, _MATCHES_FOR_ONE_ROUND_LESS)
        if best is None or not shrinker.take_if_plainer(best.candidate):
            return


def _round_values(shrinker: Shrinker, arena: "Sequences", where: slice | int) -> None:
    """In these rounds, or in all that are like this one."""
    for side, supply in arena.supplies.items():
        rounds = where if isinstance(where, slice) else shrinker.best.alike == where
        rows = shrinker.best.sides[side].rows[rounds]
        options = supply.simplifications(rows) if len(rows) else []
        for plainer in {option.tobytes(): option for option in options}.values():
            same = np.array_equal(plainer, rows)
            if same or shrinker.take(shrinker.best.edited(side, rounds, plainer)):
                break

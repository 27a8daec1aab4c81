"""Makes a counterexample short and plain, while it still breaks the bound."""

import collections

import attrs
import numpy as np

from .climbing import Climber
from .evidence import Breach, Examiner
from .scripts import Script

_MATCHES = 1_500
_MATCHES_IN_EXPECTATION = 2_000
_MATCHES_FOR_ONE_ROUND_LESS = 100
_TOLERABLE_REPEATS = 400


class Shrinker:
    def __init__(self, climber: Climber, examine: Examiner, breach: Breach) -> None:
        self._climber, self._examine, self._bench = climber, examine, climber.bench
        self._breach = breach
        self._averaged = self._bench.bound.in_expectation
        # A shorter sequence breaks the bound by less, and is no better if it takes longer to show.
        examine.most_repeats = max(len(breach.trial.verdicts), _TOLERABLE_REPEATS)

    @property
    def _script(self) -> Script:
        return self._breach.trial.script

    def shrunk(self) -> Breach:
        sampled = self._averaged or self._bench.arena.first.player.plays == "draw"
        self._allow()
        if sampled:
            self._unify_moves()
        self._drop_rounds()
        if not self._averaged:
            self._climb_lower()
        self._allow()
        if not sampled:
            self._fix_the_sequence()
            self._drop_rounds()
        self._round_values()
        return self._breach

    def _allow(self) -> None:
        self._end = self._bench.spent + (_MATCHES_IN_EXPECTATION if self._averaged else _MATCHES)

    def _take(self, script: Script) -> bool:
        breach = self._examine(script) if self._bench.spent < self._end else None
        self._breach = breach or self._breach
        return breach is not None

    def _unify_moves(self) -> None:
        """The same move in every round says best how the adversary wins."""
        for side, (_, moves) in self._script.sides.items():
            for move, _ in collections.Counter(moves.tolist()).most_common():
                if self._take(self._script.edited(side, slice(None), moves=move)):
                    break

    def _drop_rounds(self) -> None:
        length = len(self._script) // 2 if self._bench.bound.every_prefix else 0
        while length:
            first = len(self._script) - length
            while first >= 0 and length < len(self._script):
                kept = np.delete(np.arange(len(self._script)), slice(first, first + length))
                # A betting test is costly, and a uniform script is alike wherever it is cut.
                if not self._take(self._script[kept]) and self._averaged:
                    break
                first = min(first, len(self._script)) - length
            length = length // 2 if length != 3 else 2

    def _climb_lower(self) -> None:
        """Deleting rounds cannot retune the others, but a short search can."""
        while self._bench.bound.every_prefix and len(self._script) > 1:
            length, leads = len(self._script) - 1, [self._script, self._script[1:]]
            best = self._climber.at_length(length, leads, _MATCHES_FOR_ONE_ROUND_LESS)
            if best is None or not self._take(best.script):
                return

    def _fix_the_sequence(self) -> None:
        """A deterministic player needs no adaptive adversary, and a short match no compiler."""
        fixed, engine = self._script.as_played(self._breach.trial.match), self._bench.compiled
        for self._bench.compiled in (False, engine):
            if self._take(fixed):
                return

    def _round_values(self) -> None:
        if self._script.separator is not None:
            self._take(attrs.evolve(self._script, separator=None))
        for side in self._script.sides:
            self._simplify(side, slice(None))
            t = 0
            while t < len(self._script) and not self._averaged:
                self._simplify(side, slice(t, t + 1))
                t += 1

    def _simplify(self, side: str, rounds: slice) -> None:
        rows = self._script.sides[side].rows[rounds]
        tried = set()
        for plainer in self._bench.arena.supplies[side].simplifications(rows):
            if np.array_equal(plainer, rows):
                return
            if plainer.tobytes() not in tried:
                tried.add(plainer.tobytes())
                if self._take(self._script.edited(side, rounds, plainer)):
                    return

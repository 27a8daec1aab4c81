"""The steps of the search from one script to the next. Most act on a block of rounds."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ..trials import Trial
from .patterns import Phase, fitted, phases_of
from .scripts import Script

if TYPE_CHECKING:
    from .arena import Sequences


class Mutator:
    def __init__(self, arena: "Sequences", rng: np.random.Generator) -> None:
        self.arena, self.rng = arena, rng
        self._steps = [self._move, self._redraw, self._nudge, self._shift] * 3
        self._steps += [
            self._scale,
            self._scale,
            self._fix,
            self._fix,
            self._recount,
            self._recount,
        ]
        self._steps += [self._separate] * 2 * arena.separable
        self._steps += [self._look] * (len(arena.sights) > 1)

    def __call__(self, parent: Trial) -> Script:
        self._parent = parent
        script: Script = parent.candidate
        while True:
            script = self._steps[self.rng.integers(len(self._steps))](script)
            if self.rng.random() < 0.7:
                return script

    def _side(self, script: Script) -> str:
        if script.separator is not None:
            return "input"
        return list(script.sides)[self.rng.integers(len(script.sides))]

    def _block(self, script: Script) -> Any:
        """All the rounds like one, or a run of any length: often the first, the last or all."""
        if self.rng.random() < 0.25:
            return np.flatnonzero(script.alike == self.rng.choice(script.alike))
        rounds = len(script)
        length = min(int((1.5 * rounds + 1) ** self.rng.random()), rounds)
        room = rounds - length
        first = (0, room, *self.rng.integers(room + 1, size=3))[self.rng.integers(5)]
        return np.arange(first, first + length)

    def _move(self, script: Script) -> Script:
        block = self._block(script)
        for side in dict.fromkeys([self._side(script), self._side(script)]):
            script = script.edited(side, block, moves=self.rng.choice(self.arena.moves[side]))
        return script

    def _redraw(self, script: Script) -> Script:
        """Fresh values for a block, which may go round a short cycle."""
        side, block = self._side(script), self._block(script)
        supply, length = self.arena.supplies[side], len(block)
        period = (1, 1, 2, 3, length, length)[self.rng.integers(6)]
        cycle = supply.draw(self.rng, period, supply.size(script.sides[side].rows))
        moves = "given" if self.rng.random() < 0.5 else None
        return script.edited(side, block, cycle[np.arange(length) % period], moves)

    def _nudge(self, script: Script, side: str = "", block: Any = None) -> Script:
        if not side:
            side, block = self._side(script), self._block(script)
        rows, spread = script.sides[side].rows[block], 10 ** self.rng.uniform(-2.5, 0.3)
        return script.edited(side, block, self.arena.supplies[side].nudge(self.rng, rows, spread))

    def _scale(self, script: Script) -> Script:
        side = self._side(script)
        block = self._block(script) if self.rng.random() < 0.6 else slice(None)
        factor = 2 ** (self.rng.standard_normal() * 10 ** self.rng.uniform(-1.5, 0.5))
        rows = self.arena.supplies[side].scale(script.sides[side].rows[block], factor)
        return script.edited(side, block, rows)

    def _shift(self, script: Script) -> Script:
        """Drop a few rounds in one place and repeat as many in another, which moves a turn."""
        rounds = len(script)
        if rounds < 2:
            return self._redraw(script)
        length = min(int((rounds / 4 + 2) ** self.rng.random()), rounds // 2)
        dropped = self.rng.integers(rounds - length + 1)
        kept = np.delete(np.arange(rounds), slice(dropped, dropped + length))
        copied = self.rng.integers(len(kept) - length + 1)
        return script[np.insert(kept, copied, kept[copied : copied + length])]

    def _recount(self, script: Script) -> Script:
        """Make one phase longer or shorter, at the cost of the longest."""
        phases = phases_of(script)
        block, times = phases[place := self.rng.integers(len(phases))]
        change = self.rng.choice([-1, 1]) * int((times + 1) ** self.rng.random())
        phases[place] = Phase(block, times + change)
        return script[fitted(phases, len(script))]

    def _fix(self, script: Script) -> Script:
        """Replace a block's moves by values near those that they came to."""
        side, block = self._side(script), self._block(script)
        played = self._parent.candidate.as_played(self._parent.match).sides[side].rows[block]
        return self._nudge(script.edited(side, block, played, "given"), side, block)

    def _separate(self, script: Script) -> Script:
        chance, old = self.rng.random(), script.separator
        if old is None or chance < 0.3:
            return self.arena.separated(self.rng, script)
        if chance < 0.4 and not self.arena.margin:
            return attrs.evolve(script, separator=None)
        spread = np.linalg.norm(old) * 10 ** self.rng.uniform(-2, 0)
        new = old + spread * self.rng.standard_normal(len(old))
        if self.arena.margin:
            new *= self.arena.margin / np.linalg.norm(new)
        return attrs.evolve(script, separator=new)

    def _look(self, script: Script) -> Script:
        return attrs.evolve(script, reads=str(self.rng.choice(self.arena.sights)))

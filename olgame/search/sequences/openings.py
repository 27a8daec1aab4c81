"""The scripts that a game allows. The search climbs from them, and the testing kit draws them."""

import math
from typing import Any, cast

import attrs
import numpy as np

from ...scenario import catalogue
from ...spaces import Labels, Nothing, Vectors
from .scripts import Script, literal
from .supplies import UNPROMISED_SIZE, supply_of

# Ties, zeros and tiny values find the faults that the edge of a range does not.
_UNEVEN = [1.0, 1.0, 1.0, 0.75, 0.5, 0.25, 0.0, 1e-3, 1e-6]


class Openings:
    def __init__(self, game: Any, unpromised: float = UNPROMISED_SIZE) -> None:
        self.scripted = cast(Any, catalogue.find("adversaries", "scripted"))
        spaces = {"input": game.input_space(), "outcome": game.outcome_space()}
        self.supplies = {
            side: supply_of(space, game, side, unpromised)
            for side, space in spaces.items()
            if not isinstance(space, Nothing)
        }
        self.moves = dict(zip(spaces, self.scripted.repertoire(game), strict=True))
        self.separable = isinstance(spaces["input"], Vectors) and spaces["outcome"] == Labels()
        self.margin = None if getattr(game, "kernel", None) else getattr(game, "margin", None)

    def random(self, rng: np.random.Generator, rounds: int, size: float = 1.0) -> Script:
        drawn = {side: supply.draw(rng, rounds, size) for side, supply in self.supplies.items()}
        return Script({side: literal(rows) for side, rows in drawn.items()})

    def patterned(self, rng: np.random.Generator, rounds: int, size: float = 1.0) -> Script:
        """A phase that keeps the player guessing, and often a short one that cashes in."""
        # With a stream of their own for the rounds, a shorter script is much the same script.
        [values] = rng.spawn(1)
        if self.margin and rng.random() < 0.3:
            return self.random(values, rounds, size).edited("input", slice(None), moves="boundary")
        cycles = rng.random() < (0.3 if "input" in self.supplies else 0.7)
        script = self._cycle(rng, size) if cycles else self._steered(rng, values, rounds, size)
        script = script[np.arange(rounds) % len(script)]
        if rng.random() < 0.7:
            power = rng.uniform(0.45, 0.65) if rng.random() < 0.75 else rng.random()
            ending = slice(rounds - int(rounds**power), None)
            for side, (rows, _) in script.sides.items():
                move = "given" if cycles or rng.random() < 0.5 else rng.choice(self.moves[side])
                script = script.edited(side, ending, rows[0], move)
        if cycles and rng.random() < 0.2:
            # After half a step, the leader changes in every round where it would have tied.
            half = self.supplies["outcome"].scale(script.sides["outcome"].rows[:1], 0.5)
            script = script.edited("outcome", slice(1), half)
        return script

    def _cycle(self, rng: np.random.Generator, size: float) -> Script:
        """One round, and its opposite: once in full, or several times without quite undoing it."""
        replies = 1 if rng.random() < 0.65 else int(rng.integers(2, 5))
        share = 1.0 if replies == 1 else 1 / (replies + 1)
        script = self.random(rng, 1 + replies, size)
        for side, (rows, _) in script.sides.items():
            if len(script.sides) == 1 or rng.random() < 0.7:
                opposite = self.supplies[side].scale(rows[:1], -share)
                script = script.edited(side, slice(1, None), opposite)
        return script

    def _steered(self, rng: Any, values: np.random.Generator, rounds: int, size: float) -> Script:
        """One move throughout, on fresh values or a few that go round."""
        period = int(rng.choice([rounds, rounds, rounds, 1, 3, 6]))
        script = self.random(values, period, size)
        for side, (rows, _) in script.sides.items():
            if rng.random() < 0.3:
                factors = values.choice(_UNEVEN, (period,) + (1,) * (rows.ndim - 1))
                rows = self.supplies[side].scale(rows, factors)
            script = script.edited(side, slice(None), rows, rng.choice(self.moves[side]))
        return script

    def separated(self, rng: np.random.Generator, script: Script) -> Script:
        """With a vector that dictates the labels, as long as the margin that it leaves."""
        rows = script.sides["input"].rows
        direction = rng.standard_normal(rows.shape[1])
        if rng.random() < 0.5:
            direction = 1.0 * (np.arange(rows.shape[1]) <= rng.integers(rows.shape[1]))
        # The perceptron can err in every round once R²/γ² reaches the horizon.
        chosen = self.supplies["input"].size(rows) / math.sqrt(rng.integers(len(script)) + 1)
        separator = direction / np.linalg.norm(direction) * (self.margin or chosen)
        return attrs.evolve(script, separator=separator)

"""What the search may play against one player in one game, and where it starts."""

import itertools
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from ...base.errors import InputError, StrategyError
from ...engine.match import Match
from ...engine.pairing import Pairing
from ...engine.play import play
from ...protocol.bounds import Bound
from ...protocol.game import Game
from ...protocol.strategies import Adversary, Player
from ...spaces import Labels, Numbers, Vectors
from ..arena import Arena
from ..shrinking import Shrinker
from ..targets import by_name
from .faults import how_to_repeat
from .mutations import Mutator
from .openings import Openings
from .patterns import written
from .scripts import Script
from .simplifying import simplify
from .supplies import UNPROMISED_SIZE, Extent

MAX_CELLS = 1_000_000
_TRIAL_ROUNDS = 50


class Sequences(Arena, Openings):
    lower = False

    def __init__(
        self, game: Game, player: Player, rounds: int, seed: int, start: Sequence[Adversary]
    ) -> None:
        self.game, self.player, self.start = game.completed(), player, start
        Openings.__init__(self, self.game)
        Arena.__init__(self, player, rounds, seed)
        # Only a match tells what a player plays and promises, as `start` may decide both.
        self.first_script = self.random(np.random.default_rng(0), min(rounds, _TRIAL_ROUNDS))
        self.first, again = (self.play(self.first_script, False, seed, 0) for _ in range(2))
        self.refuse_unless_repeated(self.first, again)
        self.declared = self.claims(self.first)
        started = self.first.player
        self.pairing = Pairing(self.first.game.lasting(rounds), started, self.first.adversary, [])
        self.sights = _sights(self.game, started)
        self.could_probe = _scores_vectors(self.game, started)
        self.probes = self.could_probe and type(started).score is not Player.score

    def refuse_if_too_long(self, rounds: int) -> None:
        super().refuse_if_too_long(rounds)
        spaces = self.game.input_space(), self.game.outcome_space()
        if (cells := rounds * sum(getattr(space, "dim", 1) for space in spaces)) > MAX_CELLS:
            raise InputError(
                f"the search plays thousands of matches, so its limit is {MAX_CELLS:,} numbers in"
                f" a sequence, and this one has {cells:,}. Try fewer `rounds`"
            )

    def play(self, script: Script, compiled: bool | None, seed: int, repeat: int) -> Match:
        def played(script: Script, compiled: bool | None = False) -> Match:
            sides = self.player, self.scripted(**script.parameters())
            return play(self.game, *sides, self.horizon, seed, repeat=repeat, compiled=compiled)

        try:
            return played(script, compiled)
        except StrategyError as error:
            settings = f"rounds = {self.horizon}, seed = {seed}"
            settings += f", repeats = {repeat + 1}" * (repeat > 0)
            recipe = how_to_repeat(played, script, settings)
            raise StrategyError(f"{error}{recipe}") from error.__cause__

    def claims(self, match: Match) -> dict[str, Bound]:
        return by_name([*match._guarantees(), *match.claims_of_parts], "guarantee")

    def mutator(self, rng: np.random.Generator) -> Mutator:
        return Mutator(self, rng)

    def simplify(self, shrinker: Shrinker) -> None:
        simplify(shrinker, self)

    def written(self, script: Script) -> dict[str, Any]:
        table = {"kind": "scripted", **written(script, np.ndarray.tolist)}
        sides = {"player": self.player, "adversary": self.scripted(**written(script))}
        return sides | {"pattern": table.get("pattern"), "table": {"adversary": table}}

    def notes(self) -> list[str]:
        notes = [
            f"The game promises no {'radius' if supply.shape else 'label_range'}, so {side}s"
            f" of any size up to {UNPROMISED_SIZE:g} were allowed."
            for side, supply in self.supplies.items()
            if isinstance(supply, Extent) and not supply.promised
        ]
        if self.could_probe and not self.probes:
            notes.append(
                f"{type(self.player).__name__} has no `score(x)`, so the search had to guess its"
                " weights. If `predict` changes nothing, add `score = predict` to the class."
            )
        return notes

    def recorded(self, adversary: Adversary) -> Script:
        """The sequence that any adversary plays against the player, again if it ends early."""
        match = play(self.game, self.player, adversary, self.horizon, self.seed, compiled=False)
        script = self.first_script.as_played(match)[np.arange(self.horizon) % match.rounds]
        return attrs.evolve(script, reads=self.sights[0])

    def plain_openings(self, rng: np.random.Generator) -> list[Script]:
        """A script for each way of making the same moves in every round, in a random order."""
        scripts = []
        hidden = [True] if self.margin else [False, True][: 1 + self.separable]
        for reads, separated, *moves in itertools.product(
            self.sights, hidden, *self.moves.values()
        ):
            if separated and moves[1] != "given":
                continue
            script = self._dressed(self.random(rng, self.horizon), reads, separated, rng)
            for side, move in zip(self.moves, moves, strict=True):
                if side in script.sides:
                    script = script.edited(side, slice(None), moves=move)
            scripts.append(script)
        return [scripts[place] for place in rng.permutation(len(scripts))]

    def mixed_opening(self, rng: np.random.Generator) -> Script:
        script = self.patterned(rng, self.horizon, 4.0 ** rng.uniform(-1, 1))
        separated = bool(self.margin) or (self.separable and rng.random() < 0.5)
        return self._dressed(script, str(rng.choice(self.sights)), separated, rng)

    def _dressed(self, script: Script, reads: str, separated: bool, rng: Any) -> Script:
        script = self.separated(rng, script) if separated else script
        return attrs.evolve(script, reads=reads, probes=self.probes and reads != "nothing")


def _sights(game: Any, player: Player) -> list[str]:
    """The values of the adversary's `reads` that make sense against this player."""
    outcomes, predictions = game.outcome_space(), game.prediction_space(player.plays)
    width = getattr(predictions, "dim", getattr(predictions, "count", None))
    if isinstance(outcomes, Vectors):
        comparable = width == outcomes.dim and (
            player.plays == "draw" or isinstance(predictions, Vectors)
        )
    else:
        comparable = player.plays != "draw" or width or isinstance(predictions, Labels | Numbers)
    if not comparable:
        return ["nothing"]
    if player.plays != "draw":
        return [player.plays]
    # A guarantee for oblivious adversaries does not apply to the others, which then drop out.
    announced = ["mean"] if hasattr(player, "distribution") else []
    return ["nothing", "last-draw", "recalled-draw", *announced]


def _scores_vectors(game: Any, player: Player) -> bool:
    return (
        isinstance(game.input_space(), Vectors)
        and player.plays != "draw"
        and isinstance(game.prediction_space(player.plays), Numbers)
        and not (player.exact_points and game.has_points)
    )

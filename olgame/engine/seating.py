"""Starts both sides of a pairing, and makes the adapters that the round loop needs."""

import copy
from typing import Any, TypeAlias

import numpy as np

from ..base import intake
from ..base.arrays import is_sparse, read_only, with_ones
from ..base.blame import blame
from ..base.components import Component, overridden, with_state
from ..base.errors import InputError
from ..base.limits import MAX_BYTES, check_memory
from ..protocol.history import Terms
from ..protocol.offers import Offering
from ..protocol.options import obliviousness, title, watches
from ..protocol.points import Point
from ..protocol.prefix import Prefix
from ..protocol.recorded import shows_its_rows
from ..protocol.strategies import Adversary, Player
from ..spaces import Choices, Labels, Nothing, Numbers, Vectors
from . import seats, tapes
from .blindness import refuse_if_blind
from .loop import Sheet
from .pairing import Pairing, cells_per_round
from .starting import start
from .wholes import all_parts, counters_of, speaker_for, takes_sparse_rows, with_parts

Streams: TypeAlias = tuple[np.random.Generator, np.random.Generator]
_EXACT_DYADIC_ROUNDS = 54


def streams_of(seed: int, repeat: int) -> Streams:
    """The adversary's and the player's."""
    keys = (np.random.SeedSequence(seed, spawn_key=(repeat, side)) for side in range(2))
    return np.random.default_rng(next(keys)), np.random.default_rng(next(keys))


class Seating:
    """A pairing with both sides started, and the adapters that the round loop needs."""

    def __init__(self, pairing: Pairing, streams: Streams, walk: int = 0) -> None:
        """Of the dyadic walks that the adversary holds, number `walk` gives the exact points."""
        self.game, self.player, self.adversary = pairing.game, pairing.player, pairing.adversary
        self.players_game = self.game.seen_by_player()
        self.notes = list(pairing.notes)
        with blame(f"{title(self.adversary)}, in `start`,"):
            start(self.adversary, self.game, streams[0])
        with blame(f"{title(self.player)}, in `start`,"):
            self.starts = start(self.player, self.players_game, streams[1])
        refuse_if_blind(self.player, self.adversary)
        self.plays, self.player_was_cloned = self.player.plays, False
        with blame(f"{title(self.adversary)}, in `meet`,"):
            self.adversary.meet(self.plays, self._clone_player)
        self.input_space = self.game.input_space()
        self.prediction_space = self.game.prediction_space(self.plays)
        self.outcome_space = self.game.outcome_space()
        self.referee = self.game.referee(self.plays)
        parts = [part for _, part in all_parts(self.adversary)]
        walks = [each.signs for each in (self.adversary, *parts) if each.signs is not None]
        walks = [signs for signs in walks if len(signs) >= self.game.rounds]
        self.signs = walks[walk] if walk < len(walks) else None
        observer, finisher = (
            speaker_for(self.adversary, name) if parts else self.adversary
            for name in ("observe", "finished")
        )
        self._observer = observer
        self.answerer: Any = self.adversary
        if not (observer is finisher is self.adversary):
            self.answerer = seats.Relay(self.adversary, observer, finisher)
        self.gets_points = self.player.exact_points and self.game.has_points
        self.announces = self.plays == "draw" and hasattr(self.player, "distribution")
        self.counters = counters_of(self.player, self.adversary)
        self.pool = self._pool()
        self.cells_per_round = cells_per_round(self.game, self.player, self.pool is not None)
        self.stage = self._stage()

    @property
    def terms(self) -> Terms:
        game = self.players_game
        game = with_state(game, plays=self.plays) if isinstance(game, Offering) else game
        return Terms(game, self.plays, self.oblivious, self.player_was_cloned)

    def notes_on(self, played: Prefix) -> list[str]:
        notes = [*self.notes, *self.game.notes, *self.adversary.notes]
        if self.player.uses_range:
            notes += filter(None, (each.note_on_range for each in with_parts(self.adversary)))
        if self.signs is not None and not self.gets_points:
            notes.append(
                "The player does arithmetic, so it saw the points rounded to float64, which is"
                f" exact for {_EXACT_DYADIC_ROUNDS} rounds. Thresholds and halfspaces are"
                " compared on the exact points."
            )
        return notes + self.players_game.broken_promises(played)

    def _pool(self) -> Any:
        """The inputs to play by reference, where that gives the same match as `show`."""
        adversary = self.adversary.shown_by()
        if not shows_its_rows(adversary) or adversary.pool is None:
            return None
        by_value = isinstance(self.input_space, Choices | Numbers | Labels)
        return None if by_value else self.as_seen(adversary.pool, self._takes_float32())

    def _takes_float32(self) -> bool:
        """A user's arithmetic on such a row would be in float32 too."""
        ours = all(type(each).__module__.startswith("olgame.") for each in (self.player, self.game))
        return ours and self.player.widens_rows

    def _clone_player(self) -> Player:
        self.player_was_cloned = True
        return copy.deepcopy(self.player)

    @property
    def oblivious(self) -> bool:
        adversary = self.adversary
        if (claimed := obliviousness(adversary)) is not None:
            return claimed
        observes = type(self._observer).observe is not Adversary.observe
        observes &= self._observer is adversary or not self._observer.oblivious
        hidden = self.plays == "draw" and not self.announces
        return hidden and not (observes or self.player_was_cloned or watches(self.adversary))

    def as_seen(self, inputs: Any, narrow: bool = False) -> Any:
        """A matrix of inputs as this player takes them: one layout, read-only, with the bias."""
        space = self.input_space
        if not isinstance(space, Vectors):
            return read_only(np.asarray(inputs))
        intake.check_shape(f"The inputs of {title(self.adversary)}", inputs, (None, space.dim))
        if is_sparse(inputs):
            if self.keeps_sparse(inputs.shape[0] * space.dim):
                return with_ones(inputs) if self.game.bias else inputs
            remedy = f"{title(self.player)} does not take sparse rows; the perceptron does."
            check_memory(inputs.shape[0] * space.dim, "A dense copy of the data", remedy)
            inputs = inputs.toarray()
        narrow = narrow and inputs.dtype == np.float32
        inputs = np.ascontiguousarray(inputs, np.float32 if narrow else float)
        return read_only(with_ones(inputs) if self.game.bias else inputs)

    def keeps_sparse(self, cells: int) -> bool:
        """Whether sparse inputs that would fill so many cells reach the player as they are."""
        # A whole may do arithmetic on the rows, so its parts' word is taken only if it must be.
        if 8 * cells > MAX_BYTES:
            return takes_sparse_rows(self.player) and not self.gets_points
        # So may a game's own `charge`.
        return self.player.sparse and not (self.gets_points or overridden(self.game, "charge"))

    def new_sheet(
        self, first: int, rounds: int, inputs: tapes.Tape | None = None
    ) -> tuple[Sheet, Component]:
        """Room to log some rounds, and the curtain that goes with it."""
        shown = None
        if self.pool is None:
            inputs = inputs or tapes.tape_for(self.input_space, rounds, self.game.bias)
        else:
            shown = tapes.RowTape(rounds, self.pool.shape[0])
            inputs = tapes.tape_for_pool(self.pool, shown)
        if self.gets_points:
            inputs = tapes.PointTape(inputs, self.signs)
        sheet = Sheet(
            first,
            inputs,
            tapes.tape_for(self.prediction_space, rounds),
            tapes.tape_for(self.outcome_space, rounds),
            tapes.NumberTape(rounds),
            seats.tally_for(self.player, self.adversary, self.counters, rounds),
            shown,
        )
        if self.announces:
            tape = tapes.tape_for(self.game.prediction_space("mean"), rounds)
            return sheet, seats.Announced(self.player, tape)
        return sheet, seats.Hidden() if self.plays == "draw" else seats.Open()

    def _stage(self) -> Component:
        if self.pool is not None:
            return seats.ByReference(self.adversary.shown_by())
        if not watches(self.adversary):
            return seats.Blind(self.adversary)
        dim = self.input_space.dim if isinstance(self.input_space, Vectors) else 0
        view: seats.PlayerView
        if self.gets_points:
            view = seats.InterpretedView(self.player, dim, True, self._as_point)
        elif type(self.player).score is Player.score or not dim:
            view = seats.InterpretedView(self.player, dim, self.game.bias, None)
        else:
            view = seats.PlayerView(self.player, dim, self.game.bias)
        return seats.Watching(self.adversary, view)

    def _as_point(self, x: Any) -> Point:
        if self.signs is not None:
            raise InputError("an adversary with exact points cannot probe a player at rounded ones")
        return Point(float(np.ravel(x)[0]), 0, np.empty(0, np.int8))

    def held_out(self) -> tuple[Any, Any] | None:
        """The adversary's held-out data, checked and safe from later edits."""
        with blame(f"{title(self.adversary)}, in `held_out`,"):
            held = self.adversary.held_out()
        if held is None or isinstance(self.input_space, Nothing):
            return None
        inputs, outcomes = intake.examples("The held-out data", intake.snapshot(held))
        return (
            self.input_space.batch("the held-out inputs", inputs),
            self.outcome_space.batch("the held-out outcomes", outcomes),
        )

    def test_error(self, inputs: Any, outcomes: Any) -> float:
        inputs = self.as_seen(inputs)
        seen = [self._as_point(row) for row in inputs] if self.gets_points else inputs
        with blame(f"{title(self.player)}, on held-out data,"):
            return self.game.test_error(inputs, self.player.evaluate(seen), outcomes)

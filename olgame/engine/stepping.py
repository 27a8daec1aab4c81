"""A match that its caller advances by half a round at a time, on the parts that the loop uses."""

import contextlib
import copy
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

import attrs
import numpy as np

from ..base.arrays import is_sparse
from ..base.blame import blame, is_signal
from ..base.errors import InputError, OlgameError, StrategyError
from ..base.limits import check_memory
from ..base.vectors import SparseRow
from ..hindsight.history import FullHistory
from ..protocol.game import Game
from ..protocol.options import title
from ..protocol.strategies import Adversary, Player
from ..spaces import Numbers
from . import faults, handing, loop, seats, tapes
from .driver import log_on
from .match import Match
from .pairing import check_log_size, pair
from .replays import alike
from .seating import Seating, streams_of

_FIRST_CELLS = 4096
_USUAL_ROUNDS = 10_000
_OPEN_ROUNDS = 10**8  # about what the narrowest log can hold
# Another machine, or another order of a set, may sum in another order.
_ROUNDING = 1e-9


class Caller(Adversary):
    """The moves that the caller hands in, which hindsight takes as a recorded sequence."""

    oblivious = True


class _NoHorizon:
    """Stands for `game.rounds` once the player has started, in case it reads that later."""

    def __float__(self, *others: Any, **keys: Any) -> NoReturn:
        raise InputError("Give `rounds`, as the player reads `game.rounds` while it plays")

    __index__ = __array__ = __lt__ = __le__ = __gt__ = __ge__ = __pow__ = __float__
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __float__
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __float__


@attrs.frozen
class Setup:
    game: Game
    player: Player
    rounds: int | None
    seed: int
    columns: Sequence[str] | None = None
    sparse: bool = False
    """Whether the first input was."""

    def seated(self, rounds: int | None = None) -> Seating:
        horizon = rounds or self.rounds or _OPEN_ROUNDS
        return Seating(pair(self.game, self.player, Caller(), horizon), streams_of(self.seed, 0))

    def check_needs_no_horizon(self) -> None:
        """The longest is tried last, lest the player make room for it."""
        self.seated(2)  # A refusal now has another cause.
        try:
            first = self.seated(1000).player
            if all(alike(first, self.seated(n).player, set()) for n in (3000, _OPEN_ROUNDS)):
                return
            reason = f"{title(self.player)} tunes by it, or makes room for it."
        except InputError as refusal:
            reason = str(refusal)
        raise InputError(
            "Give `rounds`, the most that will be played, or choose a player or a step that needs"
            f" no horizon. {reason}"
        )


class Stepper:
    """Once a step has failed, the player's state is unknown, so it is next rebuilt from the log."""

    sheet: loop.Sheet
    _curtain: Any

    def __init__(self, setup: Setup) -> None:
        if setup.rounds is None:
            setup.check_needs_no_horizon()
        self.setup, self.seating = setup, setup.seated()
        seating, space = self.seating, self.seating.input_space
        dense_cells = getattr(space, "dim", 0) * (setup.rounds or _USUAL_ROUNDS)
        self.sparse = setup.sparse and seating.keeps_sparse(dense_cells)
        self._cells = seating.cells_per_round - self.sparse * (tapes.width_of(space) - 1)
        if setup.rounds is None:
            object.__setattr__(seating.players_game, "rounds", _NoHorizon())
        else:
            check_log_size(seating.game, self._cells, 1)
        self._read_input = handing.reader("x", space, setup.columns)
        self._read_outcome = handing.reader("the outcome", seating.outcome_space, setup.columns)
        if self.sparse:
            self._read_input = self._read_sparse(self._read_input)
        self._is_prediction = handing.quick_test(seating.prediction_space)
        self._is_loss = handing.quick_test(Numbers())
        self.t, self._room, self._shaken = 0, 0, False
        self.pending: tuple[Any, Any] | None = None
        self._make_room(0)

    @np.errstate(all="ignore")
    def predict(self, x: Any = None) -> Any:
        t = self.t
        if self.pending is not None or self._shaken or t == self._room:
            self._make_ready()
        sheet, step = self.sheet, loop.PREDICT
        x = self._enter_input(t, self._read_input(x))
        try:
            prediction = sheet.predictions.enter(t, self._player.predict(x))
            if not self._is_prediction(prediction):
                raise faults.illegal(self.seating, loop.STEPS * t + step, prediction)
            if self.seating.announces:
                step = loop.ANNOUNCE
                told = self._curtain.tell(t, prediction)
                if not self.seating.game.prediction_space("mean").contains(told):
                    raise faults.illegal(self.seating, loop.STEPS * t + step, told)
            self.pending = x, prediction
        except BaseException as error:
            self._fail(step, error)
        return prediction if type(prediction) is float else copy.deepcopy(prediction)

    @np.errstate(all="ignore")
    def update(self, outcome: Any) -> None:
        if self.pending is None:
            raise InputError("`update` needs a prediction to learn from: call `predict` first")
        outcome = self._read_outcome(outcome)
        if self._shaken:
            self._restore()
        sheet, referee, t, step = self.sheet, self.seating.referee, self.t, loop.CHARGE
        x, prediction = self.pending
        outcome = sheet.outcomes.enter(t, outcome)
        try:
            loss = sheet.losses.enter(t, referee.charge_in(t, x, prediction, outcome))
            if not self._is_loss(loss):
                raise faults.illegal(self.seating, loop.STEPS * t + step, loss)
            feedback = referee.reveal_in(t, x, prediction, outcome)
            step = loop.UPDATE
            self._player.update(x, prediction, feedback)
            sheet.tally.of_player(t)
            self.t, self.pending = t + 1, None
        except BaseException as error:
            self._fail(step, error)

    @np.errstate(all="ignore")
    def score(self, x: Any) -> Any:
        if self._shaken:
            self._restore()
        x = self._new_sheet(1)[0].inputs.enter(0, self._read_input(x))
        with blame(f"{title(self.seating.player)}, in `score`,"):
            return copy.deepcopy(self.seating.player.score(x))

    def cancel(self) -> None:
        rule = type(self.seating.player)
        self._shaken |= self.pending is not None and rule.score is not rule.predict
        self.pending = None

    @property
    def moves_made(self) -> int:
        return 3 * self.t + 2 * (self.pending is not None)

    def moves(self, first: int = 0) -> Iterator[Any]:
        """Each round's input as it was handed in, its prediction and its outcome, in turn."""
        sheet, bias = self.sheet, self.seating.game.bias
        logs = sheet.inputs.logged, sheet.predictions.logged, sheet.outcomes.logged

        def move(place: int) -> Any:
            t, step = divmod(place, 3)
            logged: Any = None if (log := logs[step]) is None else log[t]
            if step or not bias:
                return logged
            if self.sparse:
                return SparseRow(logged.indices[:-1], logged.values[:-1], logged.dim - 1)
            return logged[:-1]

        return map(move, range(first, self.moves_made))

    def follow(self, moves: Iterable[Any]) -> None:
        """Play such moves again. Raises InputError if the player does not repeat its own."""
        for place, move in enumerate(moves):
            if place % 3 == 0:
                prediction = self.predict(move)
            elif place % 3 == 2:
                self.update(move)
            elif not self._agrees(prediction, move):
                raise InputError(
                    f"at round t={self.t}, {title(self.setup.player)} now predicts"
                    f" {reprlib.repr(prediction)}, where it predicted {reprlib.repr(move)}. Its"
                    " code or a library has changed, or it draws from another generator than the"
                    " `rng` that `start` is given."
                )

    def match(self) -> Match:
        if self._shaken:
            self._restore()
        check_log_size(self.seating.game.lasting(self.t), self._cells, 1)
        # Bounds are read later, from the player and its parts as the last whole round left them.
        seating = None
        if self.pending is None or not self.seating.starts:
            with contextlib.suppress(TypeError, RecursionError):
                seating = copy.deepcopy(self.seating)
        seating = seating or self._again(3 * self.t).seating
        if self.setup.rounds is None:
            for game in (seating.game, seating.players_game):
                object.__setattr__(game, "rounds", self.t)
        transcript, losses, counters = log_on(self.sheet, self._curtain, seating, self.t)
        if self.sparse:
            transcript = attrs.evolve(transcript, pool=SparseRow.stacked(transcript.pool))
        return Match(seating, FullHistory(seating.terms, transcript, losses, counters), False)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Stepper":
        # A plain copy would part each tape from the view that it hands on.
        return self._again(self.moves_made)

    def _agrees(self, now: Any, then: Any) -> bool:
        if type(now) is float and now == then:
            return True
        if self.sheet.predictions.mutable or np.shape(now) != np.shape(then):
            return repr(now) == repr(then) or bool(np.array_equal(now, then))
        lately = self.sheet.predictions.logged[max(self.t - 16, 0) : self.t + 1]
        return bool(np.abs(now - then).max() <= _ROUNDING * np.abs(lately).max())

    def _fail(self, step: int, error: BaseException) -> NoReturn:
        self._shaken = True
        if is_signal(error) or isinstance(error, OlgameError):
            raise error
        raise faults.explain_exception(self.seating, loop.STEPS * self.t + step, error) from error

    def _again(self, count: int) -> "Stepper":
        """A new player, which has played so many of the moves."""
        again = Stepper(self.setup)
        try:
            again.follow(move for _, move in zip(range(count), self.moves(), strict=False))
        except InputError as error:
            raise StrategyError(f"The player cannot be rebuilt from its moves: {error}") from None
        return again

    def _restore(self) -> None:
        vars(self).update(vars(self._again(self.moves_made)))

    def _make_ready(self) -> None:
        if self.pending is not None:
            raise InputError(
                "the last prediction still awaits its outcome: call `update`, or `cancel` it."
                " `score` predicts without starting a round."
            )
        if self.t == (self.setup.rounds or _OPEN_ROUNDS):
            raise InputError(f"all the {self.t:,} `rounds` have been played")
        if self._shaken:
            self._restore()
        if self.t == self._room:
            check_memory((self.t + 1) * self._cells, "The log", "Start another match.")
            self._make_room(self.t)

    def _make_room(self, played: int) -> None:
        room = min(
            max(2 * played, _FIRST_CELLS // self._cells, 1), self.setup.rounds or _OPEN_ROUNDS
        )
        sheet, curtain = self._new_sheet(room)
        if played:
            old = _tables(self.sheet, self._curtain)
            for longer, table in zip(_tables(sheet, curtain), old, strict=True):
                longer[:played] = table[:played]
        mutable = any(tape.mutable for tape in (sheet.inputs, sheet.predictions, sheet.outcomes))
        self._player: Any = seats.Apart(self.seating.player) if mutable else self.seating.player
        self._enter_input = sheet.inputs.quick_entry()
        self.sheet, self._curtain, self._room = sheet, curtain, room

    def _new_sheet(self, room: int) -> tuple[loop.Sheet, Any]:
        inputs = tapes.SparseTape(room, self.seating.game.bias) if self.sparse else None
        return self.seating.new_sheet(0, room, inputs)

    def _read_sparse(self, read_dense: Any) -> Any:
        space: Any = self.seating.input_space

        def read(x: Any) -> SparseRow:
            if not (isinstance(x, SparseRow) or is_sparse(x)):
                x = SparseRow(places := np.flatnonzero(x := read_dense(x)), x[places], space.dim)
            return handing.sparse_row(x, space.dim)

        return read


def _tables(sheet: loop.Sheet, curtain: Any) -> list[Any]:
    """Whatever has an entry for each round."""
    inputs = getattr(sheet.inputs, "rounded", sheet.inputs)
    logs = inputs, sheet.predictions, sheet.outcomes, sheet.losses, getattr(curtain, "tape", None)
    tables = (getattr(tape, "writable", getattr(tape, "logged", None)) for tape in logs)
    return [sheet.tally.writable.T, *(table for table in tables if table is not None)]

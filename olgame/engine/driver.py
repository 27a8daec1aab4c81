"""Runs the round loop in short chunks, between which Ctrl-C, progress and checks get their turn."""

import contextlib
import copy
import functools
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Floats, is_sparse, read_only
from ..base.blame import blame, is_signal
from ..base.errors import EndOfMatch, InputError, OlgameError
from ..compiler.layout import Layout
from ..compiler.messages import Divergence
from ..hindsight.history import FullHistory, ThinnedHistory
from ..protocol.history import History
from ..protocol.offers import sums_suffice
from ..protocol.options import title
from ..protocol.strategies import Player
from ..protocol.transcript import Transcript
from . import faults, loop, seats
from .blindness import Blindfolded
from .pairing import check_log_size
from .seating import Seating

if TYPE_CHECKING:
    from ..compiler.program import Program

_CHUNK_SECONDS = 0.05
_FIRST_CHUNK = 64
_CHUNK_CELLS = 2**20  # small enough that the checks find the chunk still in the cache


class Driver:
    def __init__(
        self, seating: Seating, compiled: bool | None, log_every: int, stop_after: int | None = None
    ) -> None:
        self.seating = seating
        self.wants_compiled = compiled
        self.compiled = False
        self.snapshots: dict[int, Player] = {}
        self.t = 0
        self.horizon = min(seating.game.rounds, stop_after or seating.game.rounds)
        self._chunk = _FIRST_CHUNK
        self._longest_chunk = max(1, _CHUNK_CELLS // seating.cells_per_round)
        self._previewed = 0
        self._program: Program | None = None
        check_log_size(seating.game.lasting(self.horizon), seating.cells_per_round, log_every)
        thinned = log_every > 1 and sums_suffice(seating.game)
        self._thinned = ThinnedHistory(seating.terms, log_every) if thinned else None

    def run(self, snapshots: Iterable[int], progress: Callable[[int, int], None] | None) -> History:
        pending = sorted({t for t in snapshots if 0 <= t <= self.horizon}, reverse=True)
        while True:
            first = self.t
            room = self.horizon - first
            room = room if self._thinned is None else min(room, self._longest_chunk)
            self.sheet, self._curtain = self.seating.new_sheet(first, room)
            play = self._loop()
            while self.t < first + room and not self.sheet.ended:
                self._take_snapshot(pending)
                self._play_chunk(play, min([first + room, *pending[-1:]]))
                if progress is not None:
                    progress(self.t, self.horizon)
            self._take_snapshot(pending)
            if self._thinned is None:
                return FullHistory(self.seating.terms, *self._logged(self.t))
            last = self.sheet.ended or self.t == self.horizon
            self._thinned.add(*self._logged(self.t - first), last)
            if last:
                return self._thinned

    def _take_snapshot(self, pending: list[int]) -> None:
        if pending and pending[-1] == self.t:
            pending.pop()
            # A picture is not worth failing a match whose player holds, say, an open file.
            with contextlib.suppress(TypeError, RecursionError):
                self.snapshots[self.t] = copy.deepcopy(self.seating.player)

    def _loop(self) -> Callable[[int, int], int]:
        seating = self.seating
        parts = (seating.referee, seating.player, seating.answerer, seating.stage)
        roots: tuple[Any, ...] = (*parts, self._curtain, self.sheet)
        if self._program is not None and self._program.move_to(roots):
            return self._program
        worthwhile = self.horizon >= seating.player.compile_from
        if worthwhile if self.wants_compiled is None else self.wants_compiled:
            layout = Layout(loop.play_rounds, roots)
            if not (obstacle := _why_interpreted(layout.uncompiled())):
                from ..compiler.program import Program

                self.compiled, self._program = True, Program(layout)
                return self._program
            if self.wants_compiled:
                raise InputError(f"this match cannot be compiled: {obstacle}")
        sheet, self.compiled = self.sheet, False
        sides: tuple[Any, Any] = seating.player, seating.answerer
        if seating.plays == "draw" and not seating.announces:
            sides = seating.player, Blindfolded(seating.answerer)
        if any(tape.mutable for tape in (sheet.inputs, sheet.predictions, sheet.outcomes)):
            sides = seats.Apart(sides[0]), seats.Apart(sides[1])
        roots = (seating.referee, *sides, *roots[3:])
        return functools.partial(loop.play_rounds, *roots)

    def _play_chunk(self, play: Callable[[int, int], int], limit: int) -> None:
        start = self.t
        stop = min(limit, start + min(self._chunk, self._longest_chunk), self._preview())
        began = time.perf_counter()
        moves = (self.seating, self.sheet, self._curtain, start)
        # NaNs and overflows are reported as illegal moves, with their round.
        with np.errstate(all="ignore"):
            try:
                self.t = play(start, stop)
            except EndOfMatch as leaving:
                self.t, self.sheet.ended = int(self.sheet.clock[0]) // loop.STEPS, True
                if self.t == 0:
                    raise InputError(f"no round was played: {leaving}") from None
                self.seating.notes.append(f"The match ended early: {leaving}.")
            except BaseException as error:
                if is_signal(error):
                    raise
                clock = int(self.sheet.clock[0])
                faults.check_moves(*moves, clock)
                if isinstance(error, Divergence):
                    raise Divergence(
                        f"At round t={clock // loop.STEPS}, compiled code may differ from Python:"
                        f" {error}"
                    ) from None
                if isinstance(error, OlgameError):
                    raise
                raise faults.explain_exception(self.seating, clock, error) from error
            pace = (time.perf_counter() - began + 1e-6) / (stop - start)
            faults.check_moves(*moves, loop.STEPS * self.t)
        self._chunk = max(1, min(32 * self._chunk, int(_CHUNK_SECONDS / pace)))

    def _preview(self) -> int:
        """Show the player its next block if that is due, and give the round where it ends."""
        seating = self.seating
        if seating.player.block <= 0 or seating.pool is None:
            return self.horizon
        if self._previewed <= self.t:
            count = min(seating.player.block, self.horizon - self.t)
            rows = seating.adversary.shown_by().upcoming(self.t, count)
            if rows is None:
                return self.horizon
            with blame(f"{title(seating.player)}, in `preview`,"), np.errstate(all="ignore"):
                seating.player.preview(seating.pool[rows])
            self._previewed = self.t + len(rows)
        return self._previewed

    def _logged(self, played: int) -> tuple[Transcript, Floats, dict[str, Floats]]:
        return log_on(self.sheet, self._curtain, self.seating, played)


def log_on(
    sheet: loop.Sheet, curtain: Any, seating: Seating, played: int
) -> tuple[Transcript, Floats, dict[str, Floats]]:
    """The sheet's first moves, losses and counters."""

    def logged(tape: Any) -> Any:
        values = getattr(tape, "logged", None)
        return None if values is None else read_only(values[:played])

    pool, rows, signs = seating.pool, None, seating.signs
    if pool is None:
        pool = logged(sheet.inputs)
    elif sheet.pool_rows.in_order and not is_sparse(pool):
        pool = pool[:played]
    else:
        rows = sheet.pool_rows.shown(played)
    transcript = Transcript(
        outcomes=logged(sheet.outcomes),
        predictions=logged(sheet.predictions),
        pool=read_only(pool) if isinstance(pool, np.ndarray) else pool,
        rows=rows,
        signs=None if signs is None else read_only(signs[:played].copy()),
        distributions=logged(getattr(curtain, "tape", None)),
    )
    counters = zip(seating.counters, sheet.tally.table[:, :played], strict=True)
    return transcript, logged(sheet.losses), dict(counters)


def _why_interpreted(parts: list[object]) -> str | None:
    """Given the parts that lack the mark."""
    if not parts:
        import numba

        return "NUMBA_DISABLE_JIT is set" if numba.config.DISABLE_JIT else None
    users = [part for part in parts if not type(part).__module__.startswith("olgame.engine")]
    if users:
        return f"{type(users[0]).__name__} is not marked @olgame.compiled"
    if any(isinstance(part, seats.InterpretedView) for part in parts):
        return "the adversary watches a player that has no compiled `score(x)` on vectors"
    return "its moves are Python objects"

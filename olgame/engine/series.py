"""Many short repeats of one pairing, played onto one sheet and judged together."""

import contextlib
import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from ..base.blame import is_signal
from ..base.components import fresh_copy, overridden, same_state, state_of, with_state
from ..hindsight.stacks import Stack, judge_stack
from ..hindsight.verdicts import Verdict
from ..protocol.bounds import Bound
from ..protocol.offers import sums_suffice
from ..protocol.options import parts_of
from . import faults, loop
from .driver import Driver
from .match import Match, claims_of, with_conjectures
from .outside import Outside
from .pairing import Pairing, cells_per_round
from .rivals import rivals_in
from .seating import Seating, Streams, streams_of
from .wholes import all_parts

_MOST_ROUNDS, _MOST_CELLS = 2**18, 2**22
_FEWEST = 4
_LATE = ("guarantees", "bounds", "notes")


def series_length(pairing: Pairing) -> int:
    """How many repeats a series can hold, or 0 if they are better played one by one."""
    game = pairing.game
    # A user's game may keep state, and a player's parts are judged by playing them again.
    if not (type(game).__module__.startswith("olgame.") and sums_suffice(game)):
        return 0
    cells = cells_per_round(game, pairing.player, False) + getattr(game, "expert_count", 0)
    length = min(_MOST_ROUNDS, _MOST_CELLS // cells) // game.rounds
    has_parts = any(parts_of(pairing.player)) or rivals_in(pairing.adversary)
    return length if length >= _FEWEST and not has_parts else 0


class Series(Driver):
    """It stops before a repeat that fails or goes unlike the first, which is left to `play`."""

    def __init__(
        self,
        pairing: Pairing,
        seed: int,
        repeats: range,
        compiled: bool | None,
        conjectures: Sequence[Bound] = (),
    ) -> None:
        self._pairing, self._repeats, self.conjectures = pairing, repeats, conjectures
        self._streams = _streams(seed, repeats)
        super().__init__(self._next_seating(), compiled, 1)
        self._seatings: list[Seating] = []

    def play(self, go_on: Callable[[], bool]) -> Stack | None:
        """None if not even one repeat could be played in this way."""
        rounds, first = self.horizon, self.seating
        self.sheet, self._curtain = first.new_sheet(0, rounds * len(self._repeats))
        outside = Outside(_read_later(first, self.conjectures))
        make, seen = _make(first), set[bytes | None]()
        with _left_to_play():
            while _make(self.seating) == make and self._play_one():
                self._seatings.append(self.seating)
                played = len(self._seatings)
                # Bounds are read after the last repeat, so each must leave the same state outside.
                seen.add(outside.fingerprint())
                if len(seen) > 1 or None in seen:
                    return None
                early_fault = played.bit_count() == 1 and self._legal_repeats(first) < played
                if early_fault or played == len(self._repeats) or not go_on():
                    break
                self.seating = self._next_seating()
        self.seating = first
        with _left_to_play(), np.errstate(all="ignore"):
            if played := self._legal_repeats(first):
                del self._seatings[played:]
                if outside.fingerprint() in seen:
                    adversaries = [seating.adversary for seating in self._seatings]
                    return Stack(first.terms, rounds, *self._logged(played * rounds), adversaries)
        return None

    def _legal_repeats(self, first: Seating) -> int:
        """How many came before the first illegal move."""
        self.sheet.first, steps = 0, loop.STEPS * self.horizon
        end = steps * len(self._seatings)
        with np.errstate(all="ignore"):
            illegal = faults.illegal_moves(first, self.sheet, self._curtain, 0, end)
            return min([end, *(clock for clock, _ in illegal)]) // steps

    def match(self, stack: Stack, place: int) -> Match:
        """One repeat, as `play` gives it."""
        return Match(self._seatings[place], stack.matches[place], self.compiled)

    def notes(self, stack: Stack, place: int) -> list[str]:
        return self._seatings[place].notes_on(stack.last(place))

    def verdicts(self, stack: Stack) -> list[list[Verdict] | None]:
        """Each repeat's, or None where it has to be judged alone.

        The first repeat's bounds serve another if whatever they read of the two sides is equal.
        """
        watched, read = copy.copy(self.seating), (set[str](), set[str]())
        judged: list[list[Any]] = [[None] * stack.size]
        with _left_to_play():
            watched.player, watched.adversary = map(_watched, _sides(self.seating), read)
            claims = with_conjectures(claims_of(watched), self.conjectures)
            judged = [judge_stack(bound, stack) for bound in claims]

        def relevant(seating: Seating) -> list[Any]:
            states = zip(map(state_of, _sides(seating)), read, strict=True)
            return [
                value
                for state, names in states
                for value in ([state] if "__dict__" in names else map(state.get, names))
            ]

        first = relevant(self.seating)
        found: list[Any] = [[each[place] for each in judged] for place in range(stack.size)]
        return [
            verdicts if None not in verdicts and same_state(first, relevant(seating)) else None
            for verdicts, seating in zip(found, self._seatings, strict=True)
        ]

    def _next_seating(self) -> Seating:
        player, adversary = map(fresh_copy, _sides(self._pairing))
        pairing = Pairing(self._pairing.game, player, adversary, self._pairing.notes)
        return Seating(pairing, next(self._streams))

    def _play_one(self) -> bool:
        seating = self.seating
        if seating.player_was_cloned or seating.signs is not None or seating.held_out():
            return False
        if seating.announces:
            self._curtain = with_state(self._curtain, player=seating.player)
        self.sheet.tally = with_state(
            self.sheet.tally, player=seating.player, adversary=seating.adversary
        )
        self.sheet.first = -self.horizon * len(self._seatings)
        was_compiled, play = self.compiled, self._loop()
        if self._seatings and self.compiled != was_compiled:
            self.compiled = was_compiled
            return False
        with np.errstate(all="ignore"):
            play(0, self.horizon)
        return not self.sheet.ended


def _streams(seed: int, repeats: range) -> Iterator[Streams]:
    # Made some at a time, they take half as long.
    for start in range(0, len(repeats), 32):
        yield from [streams_of(seed, repeat) for repeat in repeats[start : start + 32]]


@contextlib.contextmanager
def _left_to_play() -> Iterator[None]:
    """A match of its own meets the fault again, and explains it."""
    try:
        yield
    except BaseException as error:
        if is_signal(error):
            raise


def _sides(holder: Pairing | Seating) -> Iterable[Any]:
    return holder.player, holder.adversary


def _read_later(seating: Seating, conjectures: Sequence[Bound]) -> list[Any]:
    """Every strategy of the match, if a user's code has a say in its verdicts or notes."""
    strategies = [*_sides(seating), *dict(all_parts(seating.adversary)).values()]
    asked = (overridden(s, name) for s in strategies for name in _LATE if hasattr(type(s), name))
    fields = (field for bound in conjectures for field in attrs.astuple(bound, recurse=False))
    own = (callable(f) and not getattr(f, "__module__", "").startswith("olgame.") for f in fields)
    return strategies if any(asked) or any(own) else []


def _make(seating: Seating) -> object:
    """What `start` may have set, and the sheet and the verdicts depend on."""
    return seating.plays, seating.announces, seating.counters, seating.oblivious, seating.starts


def _watched(strategy: Any, read: set[str]) -> Any:
    """A copy that adds to `read` the name of each attribute that is asked of it."""
    cls: Any = type(strategy)

    def noting(self: Any, name: str) -> Any:
        read.add(name)
        return cls.__getattribute__(self, name)

    twin: Any = object.__new__(
        type(cls)(cls.__name__, (cls,), {"__getattribute__": noting, "__module__": cls.__module__})
    )
    for name, value in state_of(strategy).items():
        object.__setattr__(twin, name, value)
    return twin

"""The worst case in a game with finitely many moves, by trying every move in every state."""

import functools
import itertools
import math
import pickle
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NoReturn, Self, cast

import numpy as np

from ..base.blame import blame, users_frames
from ..base.components import overridden
from ..base.errors import StrategyError
from ..base.limits import check_memory
from ..base.progress import Progress
from ..checking.entropy import unseeded_lines
from ..checking.shared_state import changed
from ..engine.match import Match
from ..engine.pairing import pair
from ..engine.seating import Seating
from ..engine.tapes import tape_for
from ..engine.wholes import with_parts
from ..games.experts import Experts
from ..games.matrix import Matrix
from ..minimax.shared import Shared
from ..protocol.options import title
from ..protocol.panel import PanelGame
from ..protocol.referees import takes_now
from ..protocol.strategies import Adversary, Player
from ..spaces import Choices, Labels, Nothing, Numbers, Space
from .machines import Freezer
from .paths import Reached, Table, moves_of
from .result import Group, OutOfReach, Worst, replayed
from .watching import outside

BUDGET = 1_000_000
"""Of steps, each one move in one state."""
_SPOT_CHECKS = 8


class _Drew(BaseException):
    pass


class _NoChance(Shared):
    """Stands in for the player's `rng`."""

    def spawn(self, count: int) -> list[Self]:
        return [self] * count

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else _Drew


class Tree:
    """Every state that a player can reach, with its loss under every move."""

    def __init__(
        self, game: PanelGame, player: Player, rounds: int, budget: int, progress: Progress
    ) -> None:
        pairing = pair(game, player, Adversary(), rounds)
        self.game = cast(PanelGame, pairing.game)
        self._player, self._budget, self._progress = player, budget, progress
        self._inputs = _listed(self.game.input_space())
        remembers = takes_now(game.charge) or takes_now(game.reveal)
        changed_rules = self.game.altered() or not self.game.keeps_comparator()
        if remembers or changed_rules or self.game.losses_follow_the_player:
            raise OutOfReach(f"{title(game)} changes the rules of a game against experts.")
        if isinstance(game, Experts):
            self._afford(rounds * 2**game.expert_count, "The game has too many moves")
        self._outcomes, self._covers, self.beyond = _outcomes_of(self.game)
        self._afford(rounds * len(self._inputs) * len(self._outcomes), "The game is too long")
        self._moves = list(itertools.product(self._inputs, self._outcomes))
        panel = self.game.panel()
        self._losses = [np.asarray(panel.losses(*move), float).tolist() for move in self._moves]
        everyone = with_parts(player)
        before = outside(classes := {type(each) for each in everyone})
        try:
            seating = Seating(pairing, (np.random.default_rng(0), _NoChance()))  # type: ignore[arg-type]
            self._states = _merged(list(self._explore(seating)))
        except _Drew as drew:
            where = "".join(users_frames(drew).format()[-1:]).rstrip()
            said = f"{title(player)} samples, so no one figure is its worst case.\n{where}"
            raise OutOfReach(said.rstrip()) from None
        if names := changed(before, outside(classes)):
            raise OutOfReach(f"{title(player)} changes {names[0]}, so its copies are not apart.")
        self._table = Table(self._losses, self._states)
        self.worst = self._worst()
        with unseeded_lines(*everyone) as unseeded:  # Too slow to watch the search with.
            replayed(self.game, player, rounds, self.worst.inputs, self.worst.outcomes)
        if unseeded:
            raise OutOfReach(f"{title(player)} samples, at {unseeded[0]}")
        self.limits = ["regret", "loss", *["mistakes"] * (not overridden(game, "mistakes"))]

    def groups(self, limited: str | None, read: set[str], last_only: bool) -> Iterator[Group]:
        """By length, and by the experts' totals if a bound has `read` them."""
        relative = limited == "regret" and not read & {"best", "expert_losses"}
        for t, reached in enumerate(self._walk(relative), 1):
            if last_only and t < self.game.rounds:
                continue
            ends = sorted(reached.items(), key=lambda end: end[1][0])
            most = {() if relative else totals: end for (_, totals), end in ends}
            for totals, (loss, path) in most.items():
                losses = np.array([total / self._table.scale for total in totals])
                known = {"expert_losses": losses, "best": losses.min()} if totals else {}
                upper = (loss - min(totals, default=0) * (limited == "regret")) / self._table.scale
                play = functools.partial(lambda path: self._played(moves_of(path)), path)
                yield Group({"rounds": t, **known}, lambda _, upper=upper: upper, play)  # type: ignore[misc]

    def inside_the_promises(self) -> Iterator[Group]:
        return iter(())

    def unlike(self) -> list[Match]:
        """Matches that leave the player otherwise than the worst does."""
        ends = (0, len(self._moves) // 2)
        return [self._played([move] * self.game.rounds) for move in ends]

    def _walk(self, relative: bool) -> Iterator[Reached]:
        spent, rounds = 0, self.game.rounds
        for t, reached in enumerate(self._table.walk(relative), 1):
            self._progress(f"following the experts' totals in round {t:,}", t / rounds)
            steps = len(reached) * len(self._moves)
            self._afford(spent + steps * (rounds - t), f"The totals take {len(reached):,} values")
            spent += steps
            yield reached

    def _played(self, moves: list[int], seed: int = 0) -> Match:
        return replayed(self.game, self._player, self.game.rounds, *self._sequence(moves), seed)

    def _sequence(self, moves: list[int]) -> tuple[Any, Any]:
        inputs, outcomes = zip(*(self._moves[move] for move in moves), strict=True)
        return None if inputs[0] is None else np.array(inputs), np.array(outcomes)

    def _worst(self) -> Worst:
        for reached in self._walk(relative=True):
            most, path = max(reached.values(), key=lambda end: end[0])
        rng, rounds = np.random.default_rng(0), self.game.rounds
        for seed in range(1, _SPOT_CHECKS + 1):
            self._regret_on(rng.integers(len(self._moves), size=rounds).tolist(), seed)
        lower, exact = self._regret_on(moves_of(path), 0), Fraction(most, self._table.scale)
        upper = float(exact) if float(exact) >= exact else math.nextafter(float(exact), math.inf)
        upper = max(upper, lower)  # A match's own sums are rounded.
        moves = [
            {"input": x, "outcome": np.asarray(outcome).tolist(), "losses": losses}
            for (x, outcome), losses in zip(self._moves, self._losses, strict=True)
        ]
        claim: dict[str, Any] = {"method": "exhaustive", "limits": "regret", "upper": upper}
        inputs, outcomes = self._sequence(moves_of(path))
        return Worst(
            **claim,
            lower=lower,
            game=self.game,
            inputs=inputs,
            outcomes=outcomes,
            certificate={"format": 1, **claim, "rounds": rounds}
            | {"moves": moves, "states": self._states},
            covers=self._covers,
            hypotheses=[
                "The player keeps all its state in its attributes.",
                "Each round's loss is as floating point gave it, and their sums are exact.",
            ],
        )

    def _explore(self, seating: Seating) -> Iterator[list[Any]]:
        """For each round, each state's losses and successors."""
        freezer, referee, space = Freezer(), seating.referee, seating.prediction_space
        name, rounds, spent = title(self._player), self.game.rounds, 0

        def frozen(player: object) -> bytes:
            try:
                return freezer.freeze(player)
            except (pickle.PicklingError, TypeError, ValueError, RecursionError) as error:
                raise OutOfReach(f"The state of {name} cannot be copied: {error}.") from None

        states = {frozen(seating.player): 0}
        for t in range(rounds):
            steps = len(states) * len(self._moves)
            many = f"{name} has {len(states):,} states after {t:,} rounds"
            self._afford(spent + steps * (rounds - t), many)
            check_memory(steps * max(map(len, states)) // 8, "The states", "Try fewer rounds.")
            tape = tape_for(space, len(states) * len(self._inputs))
            layer, following, place = [], dict[bytes, int](), itertools.count()
            with blame(f"{name}, in round {t:,},"):
                for state, number in states.items():
                    if not number % 500:
                        done = (t + number / len(states)) / rounds
                        self._progress(f"{len(states):,} states in round {t + 1:,}", done)
                    losses, successors = [], []
                    for x in self._inputs:
                        player = freezer.thaw(state)
                        prediction = tape.enter(next(place), player.predict(x))
                        prediction, asked = _alone(prediction), frozen(player)
                        for outcome in self._outcomes:
                            losses.append(float(referee.charge(x, prediction, outcome)))
                            if t + 1 < rounds:
                                player = freezer.thaw(asked)
                                player.update(x, prediction, referee.reveal(prediction, outcome))
                                successors.append(
                                    following.setdefault(frozen(player), len(following))
                                )
                    layer.append((tuple(losses), successors or [0] * len(losses)))
            if not (legal := space.admits(tape.logged)).all():
                wrong = tape.logged[legal.argmin()]
                raise StrategyError(f"{name} can predict {wrong} in round {t:,}, not {space}.")
            states, spent = following, spent + steps
            yield layer

    def _regret_on(self, moves: list[int], seed: int) -> float:
        """In a real match, whose losses must be the table's."""
        state, expected = 0, []
        for layer, move in zip(self._states, moves, strict=True):
            expected.append(layer[state][0][move])
            state = layer[state][1][move]
        match = self._played(moves, seed)
        if not np.allclose(match.losses, expected, 1e-12, 0):
            raise OutOfReach(
                f"{title(self._player)} plays a match otherwise than its copies do. It samples, or"
                " keeps state outside its attributes."
            )
        return match.regret

    def _afford(self, steps: int, why: str) -> None:
        if steps > self._budget:
            raise OutOfReach(
                f"{why}: {self.game.rounds:,} rounds would pass the budget of {self._budget:,}"
                " steps. Try fewer rounds, or raise `prove.budget`."
            )


def _listed(space: Space) -> list[Any]:
    if isinstance(space, Nothing):
        return [None]
    if isinstance(space, Choices):
        return list(range(space.count))
    if isinstance(space, Labels):
        return [-1.0, 1.0]
    raise OutOfReach(f"The game's moves are not finitely many, as one may be {space}.")


def _outcomes_of(game: Any) -> tuple[list[Any], str, str | None]:
    """Those to try, the sequences of them in words, and what else the game allows."""
    space = game.outcome_space()
    if isinstance(game, Experts):
        corners = itertools.product(game.loss_range, repeat=game.expert_count)
        said = "every sequence of {:g}/{:g} losses".format(*game.loss_range)
        return (
            [_alone(np.array(corner)) for corner in corners],
            said,
            "the game allows losses in between",
        )
    if isinstance(space, Numbers) and math.isfinite(space.high - space.low):
        said = f"every sequence whose outcomes are {space.low:g} or {space.high:g}"
        return [float(space.low), float(space.high)], said, "the game allows those in between"
    if isinstance(game, Matrix):
        columns = [*map(_alone, np.eye(game.values.shape[1]))] if game.mixed else _listed(space)
        beyond = "an adversary may mix them, unless the game has mixed = false"
        return columns, "every sequence of pure columns", None if game.mixed is False else beyond
    return _listed(space), "every sequence of the game's moves", None


def _alone(move: Any) -> Any:
    """Read-only, and no view of a tape, all of which would be state to a player that kept it."""
    if isinstance(move, np.ndarray):
        move = move.copy()
        move.flags.writeable = False
    return move


def _merged(layers: list[list[Any]]) -> list[list[Any]]:
    """States become one if they have the same losses on every sequence to come."""
    merged, renumbered = [], [0]
    for layer in reversed(layers):
        distinct: dict[Any, int] = {}
        rows = ((losses, tuple(renumbered[s] for s in following)) for losses, following in layer)
        renumbered = [distinct.setdefault(row, len(distinct)) for row in rows]
        merged.append(list(distinct))
    return merged[::-1]

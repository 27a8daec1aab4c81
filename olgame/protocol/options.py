"""What a strategy may say or do beyond the round itself. Each member has a default."""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from ..base.components import PLAIN, Component, overridden, owner_of, state_of
from ..base.vectors import each_row
from .game import Game, Plays

_NO_PARTS = PLAIN | {np.ndarray, np.random.Generator}


class Strategy(Component):
    """The engine hands it only games that meet its `needs`, so a subclass types `game` as that."""

    needs: ClassVar[tuple[type[Game], ...]] = ()
    """The offers, or the games, of which it needs one. Empty means that any game will do."""

    games: ClassVar[tuple[str, ...]] = ()
    """The `kind`s of game that it plays. Empty means any."""

    counters: tuple[str, ...] = ()
    """Names of numeric attributes to log after every round, for bounds to read."""

    def refusal(self, game: Any) -> str | None:
        """Why it cannot play a game that meets its `needs`, or None. Asked before `start`."""
        if self.games and game.kind not in self.games:
            return f"it plays only these games: {', '.join(self.games)}"
        return None

    def start(self, game: Any, rng: np.random.Generator) -> None:
        """Set up the state of one match. This always runs interpreted."""

    def effort(self, game: Any) -> float:
        """About how many steps of a Python loop a round takes, for the choice to compile."""
        return float(getattr(game, "expert_count", 0) or getattr(game, "dim", 0) or 1)


class PlayerOptions(Strategy):
    """A `draw` player may also define `distribution()`, which the adversary sees in its place."""

    sparse: bool = False
    """Whether it takes a `SparseRow` from a sparse data set, in place of a dense array."""

    widens_rows: ClassVar[bool] = False
    """Whether a built-in reads `x` only by olgame's vector functions, which sum in float64."""

    exact_points: bool = False
    """Whether it takes a `Point` in the thresholds game, in place of the array (x, 1)."""

    object_inputs: bool = False
    """Whether it takes inputs that are not vectors, such as strings, in a linear game."""

    uses_range: bool = True
    """Whether it may tune itself to the game's `loss_range`."""

    compile_from: int = 0
    """By default a match of fewer rounds is interpreted, as compiling would not repay its cost."""

    block: int = 0
    """If positive, `preview` gets the rows of a replayed sequence up to this many at a time."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # A built-in's short cuts know nothing of a subclass's own `predict`.
        if "predict" in vars(cls) and not cls.__module__.startswith("olgame."):
            for name in {"score", "evaluate"} - vars(cls).keys():
                if getattr(cls, name).__module__.startswith("olgame."):
                    setattr(cls, name, getattr(PlayerOptions, name))

    def stand_in(self, game: Game) -> Any:
        """The player that takes its place, where the rule has another form in this game."""
        return self

    def score(self, x: Any) -> Any:
        """What it would predict, without side effects. Define it to save this copy."""
        scratch: Any = copy.deepcopy(self)
        return scratch.predict(x)

    def preview(self, inputs: Any) -> None:
        """See the inputs, never the outcomes, of the next rounds. This runs interpreted."""

    def evaluate(self, inputs: Any) -> Any:
        """The predictions of its final hypothesis on the rows of a held-out matrix."""
        scratch: Any = copy.deepcopy(self)
        rule = scratch.predict if type(self).score is PlayerOptions.score else scratch.score
        return np.array([np.array(rule(row)) for row in each_row(inputs)])


class AdversaryOptions(Strategy):
    needs_prediction: bool = False
    """Whether `answer` reads the prediction, so that it cannot meet a player who hides it."""

    watches: bool | None = None
    """Whether `show` gets the view of the player. By default its signature decides."""

    oblivious: bool | None = None
    """Whether its moves ignore the player. By default, only if it has no way to see a draw."""

    signs: Any = None
    """The steps of a walk down the dyadic tree, as int8. They make the points shown exact."""

    notes: Sequence[str] = ()
    """Remarks for the result, such as how labels were mapped."""

    note_on_range: str = ""
    """One more, for a player that `uses_range`."""

    def settle(self, game: Any) -> Any:
        """The game with what this adversary knows filled in, such as `dim`. Asked first."""
        for _, part in parts_of(self):
            game = game if unmet_needs(part, game) else part.settle(game)
        return game

    def length(self, game: Any) -> int | None:
        """The most rounds that it can play, if there is a limit. It is the default horizon."""
        parts = [part for _, part in parts_of(self)]
        passed_on = len(parts) == 1 and owner_of(self, "settle") is AdversaryOptions
        return parts[0].length(game) if passed_on and not unmet_needs(parts[0], game) else None

    def meet(self, plays: Plays, clone: Callable[[], Any]) -> None:
        """Learn, once both sides have started, what sort of player this is.

        An adversary that searches the game tree may call `clone` for a private copy of it.
        """
        for _, part in parts_of(self):
            if not any(held is self for _, held in parts_of(part)):
                part.meet(plays, clone)

    def observe(self, t: int, played: Any) -> None:
        """Learn what the player did play, once the round is over."""

    def finished(self, t: int) -> bool:
        """Whether to end the match after round `t`, before the horizon."""
        return False

    def answered_by(self) -> Any:
        """The adversary whose outcomes these are, and so whose means."""
        return self

    def shown_by(self) -> Any:
        """The adversary whose `show` gives just what this one's does."""
        return self

    def held_out(self) -> tuple[Any, Any] | None:
        """Inputs and outcomes on which to test the player's final hypothesis."""
        return None


def parts_of(whole: Strategy) -> Iterator[tuple[str, Any]]:
    """The strategies of its own side that it holds, by such names as `base` and `bases[0]`."""
    side = PlayerOptions if isinstance(whole, PlayerOptions) else AdversaryOptions
    for name, held in state_of(whole).items():
        if type(held) in _NO_PARTS:
            continue
        if isinstance(held, side) and held is not whole:
            yield name, held
        elif isinstance(held, dict):
            yield from (
                (f"{name}[{key!r}]", part) for key, part in held.items() if isinstance(part, side)
            )
        elif isinstance(held, list | tuple) and held and isinstance(held[0], side):
            yield from (
                (f"{name}[{i}]", part) for i, part in enumerate(held) if isinstance(part, side)
            )


def unmet_needs(strategy: Strategy, game: Game) -> str | None:
    """Why the game is not of a sort that the strategy can even be asked about."""
    if strategy.games and game.kind not in strategy.games:
        return Strategy.refusal(strategy, game)
    reasons = [game.lacks(need) for need in strategy.needs]
    if not reasons or None in reasons:
        return None
    nearly = [
        reason
        for need, reason in zip(strategy.needs, reasons, strict=True)
        if isinstance(game, need)
    ]
    return "it needs " + " or ".join(filter(None, nearly or reasons))


def misfit(strategy: Strategy, game: Game) -> str | None:
    """Why it cannot play the game, by its own word."""
    # `games` is left to `refusal`, which a subclass may have given more to say.
    return (strategy.needs and unmet_needs(strategy, game)) or strategy.refusal(game)


def watches(adversary: Any) -> bool:
    """Whether its `show` is to get the view of the player."""
    # A built-in's word does not cover a subclass's own `show`.
    if adversary.watches is not None and (
        overridden(adversary, "watches") or not overridden(adversary, "show")
    ):
        return bool(adversary.watches)
    return bool(inspect.unwrap(type(adversary).show).__code__.co_argcount > 2)


def obliviousness(adversary: Any) -> bool | None:
    """Its word on that. A built-in's does not cover what a subclass has changed."""
    claimed = "oblivious" in state_of(adversary) or overridden(adversary, "oblivious")
    changed = any(overridden(adversary, method) for method in ("show", "answer", "observe"))
    return adversary.oblivious if claimed or not changed else None


def title(owner: object) -> str:
    """How a message names a strategy or a game."""
    role = "Player" if isinstance(owner, PlayerOptions) else "Adversary"
    return f"{role if isinstance(owner, Strategy) else 'Game'} {type(owner).__name__}"

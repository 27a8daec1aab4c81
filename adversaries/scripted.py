import re
from typing import Any, Literal

import attrs
import numpy as np

import olgame
from olgame import helpers, validators
from olgame.helpers import suggest
from olgame.spaces import Choices, Labels, Nothing, Numbers, Region, Vectors

from ._scripted_inputs import ChosenInputs, NoInputs, VectorInputs
from ._scripted_outcomes import Anywhere, Directions, Losses, Scalars, Standings, Sums
from ._scripted_sight import PastArms, PastDraws, Told, Unseeing

_READS = ("nothing", "score", "mean", "last-draw", "recalled-draw")
_PHASE = r"(?:([A-Z])|\(([A-Z](?:,[A-Z])*)\))(?:[×x*]([1-9][0-9]{0,17}))?"
_NUMERIC = Choices | Labels | Numbers | Vectors


@olgame.compiled
@attrs.define(eq=False, kw_only=True)
class Scripted(olgame.Adversary):
    """Plays a script of given or adaptive moves, as `olgame falsify` writes them.

    The match ends with the script, but the horizon that the player is told stays as it was.
    Each of the `moves` is one name for all rounds, or a list with one for each. With a `pattern`,
    such as "(A, B) × 250, then B × 43", the lists have an entry for each letter instead.
    """

    outcomes: Any
    inputs: Any = None
    outcome_moves: Any = "given"
    input_moves: Any = "given"
    separator: Any = None
    reads: Literal["nothing", "score", "mean", "last-draw", "recalled-draw"] = attrs.field(
        default="nothing", validator=validators.one_of(*_READS)
    )
    probes: bool = False
    pattern: str | None = None

    @property
    def needs_prediction(self) -> bool:  # type: ignore[override]
        return self.reads in ("score", "mean")

    @property
    def watches(self) -> bool:  # type: ignore[override]
        return self.probes

    @property
    def oblivious(self) -> bool:  # type: ignore[override]
        return self.reads == "nothing" and not self.probes

    @staticmethod
    def repertoire(game: olgame.Game) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The names of the moves that this game allows, for inputs and for outcomes."""
        shows, answers = _makers(game)
        unranked = () if isinstance(game, olgame.PanelGame) else ("contested", "greedy")
        return (
            tuple(move for move in shows.moves if move not in unranked),
            tuple(move for move in answers.moves if move not in unranked),
        )

    def refusal(self, game: olgame.Game) -> str | None:
        if not isinstance(game.input_space(), _NUMERIC | Nothing):
            return "its inputs must be numbers or vectors, as the game's `input_space` says"
        if not isinstance(game.outcome_space(), _NUMERIC):
            return "its outcomes must be numbers or vectors, as the game's `outcome_space` says"
        return None

    def settle(self, game: olgame.Game) -> olgame.Game:
        given = self.outcomes if self.inputs is None else self.inputs
        shape = (given if isinstance(given, np.ndarray) else np.array(given, object)).shape
        return game.with_defaults(dim=shape[1]) if len(shape) == 2 and shape[1] else game

    def start(self, game: olgame.Game, rng: np.random.Generator) -> None:
        outcomes = _rows("outcomes", self.outcomes, game.outcome_space(), None)
        order = _order(self.pattern, len(outcomes), game.rounds)
        self.ending = len(order) - 1
        self.standings: Any = (
            Standings(game.panel())
            if isinstance(game, olgame.PanelGame)
            else Sums(outcomes[0].size)
        )
        self.shows = self._shows(game, len(outcomes), order)
        self.answers = self._answers(game, outcomes, order)
        self.sight = self._sight(game, len(order))

    def show(self, t: int, player: Any = None) -> Any:
        self.shows.make(t, player)
        return self.shows.last()

    def answer(self, t: int, prediction: Any) -> Any:
        x = self.shows.last()
        outcome = self.answers.make(t, x, self.sight.guess(t, prediction), self.shows.side)
        self.shows.record(self.answers.label, self.answers.cost)
        self.standings.record(x, outcome)
        return outcome

    def observe(self, t: int, played: Any) -> None:
        self.sight.note(t, played)

    def finished(self, t: int) -> bool:
        return t == self.ending

    def mean_losses(self, played: olgame.Transcript) -> Any:
        """A script draws nothing, so each round's losses are their own means."""
        return played.outcomes if isinstance(self.answers, Losses) else None

    def _shows(self, game: olgame.Game, rounds: int, order: Any) -> Any:
        space, maker = game.input_space(), _makers(game)[0]
        if isinstance(space, Nothing):
            if self.inputs is not None:
                raise olgame.InputError(f"the {game.kind} game has no inputs")
            return NoInputs()
        given = _rows("inputs", self.inputs, space, rounds)[order]
        codes = _codes("input_moves", self.input_moves, self.repertoire(game)[0], rounds)[order]
        if maker is ChosenInputs:
            return ChosenInputs(given, codes, getattr(space, "count", 0), self.standings)
        separator = np.zeros(given.shape[1])
        if self.separator is not None:
            separator = _rows("separator", [self.separator], space, 1)[0]
        shows = VectorInputs(given, codes, separator, _in_a_cube(game), self.probes)
        shows.region = space if isinstance(space, Region) else Anywhere()
        return shows

    def _answers(self, game: olgame.Game, given: Any, order: Any) -> Any:
        space, maker = game.outcome_space(), _makers(game)[1]
        codes = _codes("outcome_moves", self.outcome_moves, self.repertoire(game)[1], len(given))
        given, codes = given[order], codes[order]
        if isinstance(game, olgame.Experts):
            return Losses(given, codes, game.loss_range, self.standings)
        if maker is Directions:
            region = space if isinstance(space, Region) else Anywhere()
            past = self.standings if isinstance(self.standings, Sums) else Sums(given.shape[1])
            return Directions(given, codes, _in_a_cube(game), past, region)
        if isinstance(space, Choices):
            options = np.tile(np.arange(space.count), (len(given), 1))
        elif isinstance(space, Numbers) and np.isfinite([space.low, space.high]).all():
            options = np.tile([float(space.low), float(space.high)], (len(given), 1))
        else:
            options = np.column_stack([-np.abs(given), np.abs(given)])
            options = options.clip(getattr(space, "low", None), getattr(space, "high", np.inf))
        plays: Any = self.reads if self.needs_prediction else "draw"
        referee = 0 if self.reads == "nothing" else game.referee(plays)
        return Scalars(given, codes, options, referee, self.standings)

    def _sight(self, game: olgame.Game, rounds: int) -> Any:
        if not self.reads.endswith("draw"):
            return Told() if self.needs_prediction else Unseeing()
        drawn, outcomes = game.prediction_space("draw"), game.outcome_space()
        recalls = self.reads == "recalled-draw"
        if isinstance(drawn, Choices) and isinstance(outcomes, Vectors):
            return PastArms(np.zeros((rounds, drawn.count)), self.standings, recalls)
        shape = (rounds, drawn.dim) if isinstance(drawn, Vectors) else (rounds,)
        draws = np.zeros(shape, np.int64 if isinstance(drawn, Choices) else float)
        return PastDraws(draws, self.standings, recalls)


def _makers(game: olgame.Game) -> tuple[Any, Any]:
    inputs = game.input_space()
    shows = VectorInputs if isinstance(inputs, Vectors) else ChosenInputs
    answers: Any = Scalars
    if isinstance(game.outcome_space(), Vectors):
        answers = Losses if isinstance(game, olgame.Experts) else Directions
    return NoInputs if isinstance(inputs, Nothing) else shows, answers


def _in_a_cube(game: olgame.Game) -> bool:
    """Against an l1 ball, sizes are measured by the largest coordinate."""
    return isinstance(game, olgame.VectorGame | olgame.Convex) and game.norm == "l1"


def _order(pattern: str | None, rows: int, horizon: int) -> Any:
    """The row that each round plays."""
    if pattern is None:
        return np.arange(rows)
    text, order = re.sub(r"\s|then", "", str(pattern)), list[int]()
    if not re.fullmatch(f"{_PHASE}(,{_PHASE})*", text):
        raise olgame.InputError(f'a pattern reads like "(A, B) × 9, then B × 4", not {pattern!r}')
    for letter, block, times in re.findall(_PHASE, text):
        places = [ord(each) - ord("A") for each in (letter or block).split(",")]
        if max(places) >= rows:
            raise olgame.InputError(f"the pattern {pattern!r} has more letters than `outcomes`")
        order += places * min(int(times or 1), horizon - len(order))
    return np.array(order)


def _rows(key: str, given: Any, space: Any, rounds: int | None) -> Any:
    """The entries as an array. Compiled code trusts their shape and their range."""
    shape = (space.dim,) if isinstance(space, Vectors) else ()
    try:
        rows = np.array(helpers.numbers(key, given), order="C")
        rows = rows[:, None] if shape == (1,) and rows.ndim == 1 else rows
        legal = rows.ndim and len(rows) and rows.shape[1:] == shape and space.admits(rows).all()
    except olgame.InputError:
        legal = False
    if not legal:
        raise olgame.InputError(f"the script's `{key}` must hold, for each round, {space}")
    if rounds not in (None, len(rows)):
        raise olgame.InputError(f"the script has {len(rows)} {key} but {rounds} outcomes")
    return rows.astype(np.int64) if isinstance(space, Choices) else rows


def _codes(key: str, given: Any, moves: tuple[str, ...], rounds: int) -> Any:
    names = np.asarray(given).ravel().tolist()
    if unknown := [str(name) for name in names if name not in moves]:
        raise olgame.InputError(
            f"{key}: this game has no move {unknown[0]!r}. {suggest(unknown[0], moves)}"
        )
    if len(names) not in (1, rounds):
        raise olgame.InputError(f"the script has {len(names)} {key} but {rounds} outcomes")
    return np.resize([moves.index(name) for name in names], rounds)
